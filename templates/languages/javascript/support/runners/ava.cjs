// AVA. Its TAP does not say which file a test is in, so this listens to what each file's worker tells AVA itself.
const childProcess = require("node:child_process");
const { syncBuiltinESMExports } = require("node:module");
const { fileURLToPath } = require("node:url");
const threads = require("node:worker_threads");
const { add, filters, remove } = require("./arguments.cjs");
const { Report, describe, pathOf, settings, unhook } = require("./report.cjs");

function messageOf(error = {}) {
  const details = (error.formattedDetails ?? error.values ?? []).map(({ label, formatted }) => `${label}\n${formatted}`);
  return describe([error.message, ...details, error.formattedError, error.stack].filter(Boolean).join("\n"));
}

function listen(worker, given) {
  const file = String(given).startsWith("file:") ? fileURLToPath(given) : given;
  const report = new Report(pathOf(file));
  const waiting = new Set();
  let hasTests = false;
  worker.on("message", ({ ava: { type, title, skip, todo, knownFailing, err } = {} }) => {
    if (type === "selected-test") {
      hasTests = true;
      if (skip || todo) report.test(file, [title], "skipped");
      else waiting.add(title);
    } else if (type === "test-passed") {
      waiting.delete(title);
      report.test(file, [title], knownFailing ? "expected_failure" : "passed");
    } else if (type === "test-failed" || type === "hook-failed") {
      waiting.delete(title);
      report.test(file, [title], "failed", { message: messageOf(err) });
    } else if (type === "uncaught-exception" && !hasTests) {
      report.loadError(file, messageOf(err));
    }
  });
  process.on("exit", () => {
    if (!settings.failFast) for (const title of waiting) report.test(file, [title], "failed", { message: "This test did not finish." });
    report.emit("end");
  });
}

exports.attach = () => {
  unhook();
  remove(/^(-w|--watch|--fail-fast)$/);
  // A compiled test has another path than its source, and a filter is a glob.
  const files = filters((_, before) => /^(--config|-T|--timeout|-c|--concurrency)$/.test(before));
  if (files?.every((path) => /^[\w./-]+\.[cm]?js$/.test(path)) && settings.isAlone) process.argv.splice(2, 0, ...files);
  if (settings.failFast) add("--fail-fast");

  threads.Worker = class extends threads.Worker {
    constructor(path, options) {
      super(path, options);
      if (options?.workerData?.options?.file) listen(this, options.workerData.options.file);
    }
  };
  const { fork } = childProcess;
  childProcess.fork = (...args) => {
    const child = fork(...args);
    const { send } = child;
    child.send = (message, ...rest) => {
      if (message?.ava?.type === "options") listen(child, message.ava.options.file);
      return send.call(child, message, ...rest);
    };
    return child;
  };
  syncBuiltinESMExports();
};
