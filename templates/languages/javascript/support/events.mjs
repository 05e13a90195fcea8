// A reporter for node:test that writes Tenon's events, each before the next line of a test can run.
import { appendFileSync } from "node:fs";
import { relative } from "node:path";
import { fileURLToPath } from "node:url";
import { inspect } from "node:util";

const { TENON_EVENTS: report, TENON_TEST_FILE: path } = process.env;

export const emit = (event, fields) => appendFileSync(report, `${JSON.stringify({ event, ...fields })}\n`);

/** An error, without the frames of Node and of these scripts. */
export function describe(error) {
  const text = error instanceof Error ? (error.stack ?? error.message) : typeof error === "string" ? error : inspect(error);
  const own = text.split("\n").filter((line) => !/^\s+at .*(node:|<anonymous>\)$|\/support\/suite\.mjs)/.test(line));
  return own.join("\n").replaceAll(`file://${process.cwd()}/`, "").replaceAll(`${process.cwd()}/`, "");
}

function outcomeOf(type, { skip, todo, details }) {
  if (skip) return { outcome: "skipped", message: skip === true ? null : skip };
  if (todo) return { outcome: "expected_failure", message: todo === true ? null : todo };
  if (type === "test:pass") return { outcome: "passed" };
  return { outcome: "failed", message: describe(details.error.cause ?? details.error) };
}

export default async function* reporter(source) {
  const titles = [];
  for await (const { type, data } of source) {
    if (type === "test:start") titles.splice(data.nesting, Infinity, data.name);
    if (type === "test:diagnostic" && /^(Error|Warning)/.test(data.message)) yield `${data.message}\n`;
    if (type !== "test:pass" && type !== "test:fail") continue;

    const result = outcomeOf(type, data);
    // A suite says nothing that its tests do not, unless it was skipped or broke by itself.
    if (data.details.type === "suite" && (result.outcome === "passed" || data.details.error?.failureType === "subtestsFailed")) continue;
    const file = data.file?.startsWith("file:") ? fileURLToPath(data.file) : data.file;
    const line = file && relative(".", file).replaceAll("\\", "/") === path ? data.line : null;
    emit("test", { name: `${path}::${[...titles.slice(0, data.nesting), data.name].join(" > ")}`, path, line, ...result });
    if (result.outcome === "failed" && "TENON_FAIL_FAST" in process.env) {
      emit("stopped");
      process.exit(1);
    }
  }
  emit("end");
}
