// Of the files that Jest would run, keeps those that were chosen.
const { isChosen } = require("./report.cjs");

module.exports = class {
  sort(tests) {
    return tests.filter(({ path }) => isChosen(path));
  }

  cacheResults() {}
};
