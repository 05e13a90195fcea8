// A reporter that ends Jest at the first file with a failure, once that file's results are written.
const { writeFileSync } = require("node:fs");

module.exports = class {
  constructor({ outputFile }) {
    this.outputFile = outputFile;
  }

  onTestResult(_test, { testFilePath, testResults, numFailingTests, testExecError, failureMessage }) {
    if (numFailingTests === 0 && !testExecError) return;
    const file = { name: testFilePath, status: "failed", message: failureMessage, assertionResults: testResults };
    writeFileSync(this.outputFile, JSON.stringify({ testResults: [file] }, (key, value) => (key === "failureDetails" ? undefined : value)));
    process.exit(1);
  }
};
