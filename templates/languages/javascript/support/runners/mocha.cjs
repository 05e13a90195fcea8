// Mocha. Its command may start a second process, with options for Node, and the reporter is then in that one.
const { join } = require("node:path");
const { add, remove } = require("./arguments.cjs");
const { Report, readText, settings, unhook } = require("./report.cjs");

exports.attach = () => {
  unhook();
  const report = new Report("mocha");
  process.env.TENON_EVENTS = report.file;
  remove(/^(-w|--watch|-b|--bail)$/, /^(-R|--reporter|-O|--reporter-options?)$/);
  add(`--reporter=${join(__dirname, "mocha-reporter.cjs")}`, ...(settings.failFast ? ["--bail"] : []));
  // Mocha loads every file before it starts the reporter, and has printed why one did not load.
  process.on("exit", (status) => {
    if (status !== 0 && readText(report.file) === "") report.emit("load_error");
  });
};
