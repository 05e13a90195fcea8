// Turns the JSON that Jest and Vitest both write into a report.
const { rmSync } = require("node:fs");
const { join } = require("node:path");
const { Report, describe, readText } = require("./report.cjs");

function outcomeOf({ status, failing }) {
  if (status === "passed") return failing ? "expected_failure" : "passed";
  return status === "failed" ? "failed" : "skipped";
}

/** Gives the path to which the runner must write. It is read when this process ends. */
exports.collect = (runner) => {
  const report = new Report(runner);
  const path = join(process.env.TMPDIR, `tenon-${runner}-${process.pid}.json`);
  process.on("exit", () => {
    const text = readText(path);
    if (!text) return;
    rmSync(path);
    for (const file of JSON.parse(text).testResults.sort((a, b) => (a.name < b.name ? -1 : Number(a.name > b.name)))) {
      const tests = file.assertionResults;
      for (const test of tests) {
        const message = describe((test.failureMessages ?? []).join("\n"));
        report.test(file.name, [...test.ancestorTitles.filter(Boolean), test.title], outcomeOf(test), { message, line: test.location?.line });
      }
      if (file.status !== "failed" || tests.some(({ status }) => status === "failed")) continue;
      if (tests.length === 0) report.loadError(file.name, file.message);
      else report.test(file.name, ["(the file)"], "failed", { message: describe(file.message || "A hook failed.") });
    }
    report.emit("end");
  });
  return path;
};
