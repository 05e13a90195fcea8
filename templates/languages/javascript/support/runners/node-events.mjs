// A reporter for one file of node:test tests, which writes each result before the next line of a test can run.
import { fileURLToPath } from "node:url";
import adapter from "./node.cjs";
import { describe, settings, sourceOf } from "./report.cjs";

function outcomeOf(type, { skip, todo, details }) {
  if (skip) return ["skipped", skip === true ? null : skip];
  if (todo) return ["expected_failure", todo === true ? null : todo];
  return type === "test:pass" ? ["passed"] : ["failed", describe(details.error.cause ?? details.error)];
}

export default async function* reporter(source) {
  const { file, report, progress } = adapter.current;
  const titles = [];
  for await (const { type, data } of source) {
    if (type === "test:start") titles.splice(data.nesting, Infinity, data.name);
    if (type === "test:diagnostic" && /^(Error|Warning)/.test(data.message)) yield `${data.message}\n`;
    if (type !== "test:pass" && type !== "test:fail") continue;

    progress.hasTests = true;
    const [outcome, message] = outcomeOf(type, data);
    // A suite says nothing that its tests do not, unless it was skipped or broke by itself.
    if (data.details.type === "suite" && (outcome === "passed" || data.details.error?.failureType === "subtestsFailed")) continue;
    const place = data.file?.startsWith("file:") ? fileURLToPath(data.file) : data.file;
    report.test(file, [...titles.slice(0, data.nesting), data.name], outcome, { message, line: place === sourceOf(file) ? data.line : null });
    if (outcome === "failed" && settings.failFast) {
      report.emit("stopped");
      process.exit(1);
    }
  }
  report.emit("end");
}
