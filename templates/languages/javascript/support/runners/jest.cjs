// Jest.
const { join } = require("node:path");
const { add, keepToTitles, remove } = require("./arguments.cjs");
const { settings, unhook } = require("./report.cjs");
const { collect } = require("./results.cjs");

exports.attach = () => {
  unhook();
  remove(/^--(watch|watchAll|coverage|collectCoverage|json|ci|passWithNoTests)$/, /^--outputFile$/);
  add("--json", `--outputFile=${collect("jest")}`, "--ci", "--testLocationInResults", "--coverage=false", "--passWithNoTests");
  if (settings.chosen) add(`--testSequencer=${join(__dirname, "jest-sequencer.cjs")}`);
  if (!settings.failFast) return;
  keepToTitles();
  // With --bail, Jest exits before it writes its results. A reporter can stop it in time.
  remove(/^(-b|--bail)$/);
  add(`--reporters=${join(__dirname, "jest-bail.cjs")}`);
};
