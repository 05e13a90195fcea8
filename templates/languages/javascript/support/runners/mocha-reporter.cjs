// A reporter for Mocha that writes Tenon's events.
const { inspect } = require("node:util");
const { Report, describe, isChosen, settings } = require("./report.cjs");

/** Every file is still loaded, since any may hold hooks for all. */
function keepChosen(suite) {
  suite.tests = suite.tests.filter((test) => !test.file || isChosen(test.file));
  // This overrules the project's settings, as Mocha before 6 has no --no-bail.
  suite.bail(Boolean(settings.failFast));
  suite.suites.forEach(keepChosen);
}

function titlesOf(test) {
  if (test.titlePath) return test.titlePath();
  return test.parent ? [...titlesOf(test.parent), test.title] : [];
}

function messageOf(error) {
  const values = error?.showDiff ? `\nactual: ${inspect(error.actual)}\nexpected: ${inspect(error.expected)}` : "";
  return describe(error) + values;
}

/** Tells coverage/watch.cjs whose lines ran. What runs between suites, as while the files load, is for every test. */
function followFiles(runner, flush) {
  for (const [start, end] of [["suite", "suite end"], ["test", "test end"]]) {
    runner.on(start, (item) => item.parent?.root && flush(null));
    runner.on(end, (item) => item.parent?.root && flush(item.file ?? null));
  }
}

module.exports = function reporter(runner, options = {}) {
  const report = new Report("mocha", process.env.TENON_EVENTS);
  const fileOf = (test) => test.file ?? test.parent?.file;
  const running = new Map();
  const record = (test, outcome, more) => {
    running.delete(titlesOf(test).join());
    report.test(fileOf(test), titlesOf(test), outcome, more);
  };
  keepChosen(runner.suite);
  const flush = process[Symbol.for("tenon.flush")];
  // In parallel mode the tests run in other processes.
  if (flush && !options.parallel) followFiles(runner, flush);
  runner.on("test", (test) => {
    // A test that is tried again starts again.
    if (!running.has(titlesOf(test).join())) report.start(fileOf(test), titlesOf(test));
    running.set(titlesOf(test).join(), test);
  });
  runner.on("pass", (test) => record(test, "passed"));
  runner.on("pending", (test) => record(test, "skipped"));
  runner.on("fail", (test, error) => record(test, "failed", { message: messageOf(error) }));
  runner.on("end", () => {
    for (const test of [...running.values()]) record(test, "failed", { message: "A hook failed before this test." });
    report.emit("end");
  });
};
