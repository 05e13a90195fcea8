// tape, which any script may load. Its TAP has a line for each assertion, and no files, so this watches its tests instead.
const Module = require("node:module");
const { fileURLToPath } = require("node:url");
const { inspect } = require("node:util");
const { Report, describe, settings, unhook } = require("./report.cjs");

/** The place in the project that has called into tape. */
function caller() {
  const frames = [...new Error().stack.matchAll(/^\s+at (?:.*\()?(.+?):(\d+):\d+\)?$/gm)];
  const [, place, line] = frames.find(([, path]) => !/^node:|node_modules/.test(path) && !path.startsWith(__dirname)) ?? [];
  return { file: place?.startsWith("file:") ? fileURLToPath(place) : place, line: line && Number(line) };
}

function messageOf({ name, error, actual, expected, at }) {
  return [name, `actual: ${inspect(actual)}`, `expected: ${inspect(expected)}`, error?.stack ? describe(error) : at].join("\n");
}

function attach(Results) {
  unhook();
  const report = new Report("tape");
  const tests = new Map();
  let hasStarted = false;

  function follow(test, parents) {
    const state = { ...caller(), titles: [...parents, test.name], faults: [] };
    tests.set(test, state);
    test.once("prerun", () => {
      hasStarted = state.isStarted = true;
      report.start(state.file, state.titles);
    });
    test.on("test", (inner) => follow(inner, state.titles));
    test.on("result", (result) => {
      if (typeof result === "string" || result.ok || result.todo || result.skip) return;
      state.faults.push(messageOf(result));
      if (settings.failFast) process.exit(1);
    });
  }

  const { push } = Results.prototype;
  Results.prototype.push = function (test) {
    follow(test, []);
    return push.call(this, test);
  };
  let crash;
  process.on("uncaughtExceptionMonitor", (error) => {
    crash = error;
  });
  // tape fails a test that never ended when the process exits, so the results are read after its own listener.
  const { reallyExit } = process;
  const finish = () => {
    for (const [test, { file, line, titles, faults, isStarted }] of tests) {
      if (isStarted && crash && !test.ended) faults.push(describe(crash));
      const outcome = faults.length > 0 ? "failed" : test._skip || !isStarted ? "skipped" : test._todo ? "expected_failure" : "passed";
      if (isStarted || !settings.failFast) report.test(file, titles, outcome, { message: faults.join("\n"), line });
    }
    tests.clear();
    if (crash && !hasStarted) report.emit("load_error");
    report.emit("end");
  };
  process.reallyExit = (status) => {
    finish();
    reallyExit.call(process, status);
  };
  const { emit } = process;
  process.emit = function (name, ...args) {
    const result = emit.call(this, name, ...args);
    if (name === "exit") finish();
    return result;
  };
}

exports.attachWhenLoaded = () => {
  const { load } = Module.prototype;
  Module.prototype.load = function (file) {
    load.call(this, file);
    if (/node_modules[\\/]tape[\\/]lib[\\/]results\.js$/.test(file)) attach(this.exports);
  };
};
