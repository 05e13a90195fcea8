// Changes the arguments of the program that this process is about to run.
const { statSync } = require("node:fs");
const { relative } = require("node:path");
const { settings } = require("./report.cjs");

/** Removes the options that match `flags`, and those that match `valued` with their values. */
exports.remove = (flags, valued = /^$/) => {
  for (let index = 2; index < process.argv.length && process.argv[index] !== "--"; ) {
    const [name, value] = process.argv[index].split("=");
    if (valued.test(name)) process.argv.splice(index, value === undefined ? 2 : 1);
    else if (flags.test(name)) process.argv.splice(index, /^(true|false)$/.test(process.argv[index + 1]) ? 2 : 1);
    else index++;
  }
};

exports.add = (...args) => {
  const end = process.argv.indexOf("--", 2);
  process.argv.splice(end < 0 ? process.argv.length : end, 0, ...args);
};

/**
 * The chosen test files below the working folder, for a runner that takes files as filters. Undefined if all must run:
 * filters of the project's own would add up with these. `isSetting` tells a word that is no filter.
 */
exports.filters = (isSetting) => {
  const args = process.argv.slice(2);
  if (!settings.chosen || args.some((arg, index) => !arg.startsWith("-") && !isSetting(arg, args[index - 1]))) return undefined;
  const below = settings.chosen.filter((path) => statSync(path).isFile()).map((path) => relative(".", path));
  return below.some((path) => path.startsWith("..")) ? undefined : below;
};

/** Has Jest or Vitest skip the tests that were not chosen, unless the project has such a filter of its own. */
exports.keepToTitles = () => {
  if (!settings.titles || process.argv.some((arg) => /^(-t|--testNamePattern|--test-name-pattern)\b/.test(arg))) return;
  const patterns = settings.titles.map((title) => title.trim().replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  exports.add(`--testNamePattern=(${patterns.join("|")})\\s*$`);
};
