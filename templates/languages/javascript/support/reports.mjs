// Runs a step with runners/hook.cjs in each of its Node processes, so that any runner that it starts writes a report.
import { readdirSync, rmSync, writeFileSync } from "node:fs";
import { out, readText } from "./project.mjs";
import { HOOK } from "./runners/report.cjs";
import { runStep } from "./scripts/run.mjs";
import { here } from "./workspace.mjs";

let count = 0;

const reports = (prefix = "step-") => readdirSync(process.env.TENON_OUT).filter((name) => name.startsWith(prefix));
const events = () => reports().filter((name) => name.endsWith(".events")).map((name) => readText(out(name)));

export const hasEvent = (name) => events().some((text) => text.includes(`{"event":"${name}"`));
/** Whether a runner never started, or did not finish. */
export const isCutShort = () => reports().length === 0 || events().some((text) => !/^\{"event":"(end|stopped)"/m.test(text));

export function clearReports() {
  for (const name of [...reports(), "build-failed"]) rmSync(out(name), { force: true });
}

/** The files of the tests in the reports. Undefined if that of any is not known. */
export function testFiles() {
  const tests = events().flatMap((text) => text.split("\n")).filter(Boolean).map((line) => JSON.parse(line)).filter(({ event }) => event === "test");
  return tests.every(({ path }) => path) && !reports().some((name) => name.endsWith(".tap")) ? new Set(tests.map(({ path }) => path)) : undefined;
}

/**
 * Gives the step's `status`, and whether it `isReported`. `chosen` are the test files to keep to, and `titles` the
 * tests in them. `isAlone` says that no other step has any. `measure` are the variables for coverage.
 */
export async function runReported(step, { chosen, titles, isAlone, measure, keepsGates = false }) {
  const prefix = `step-${String(count++).padStart(4, "0")}`;
  const settings = { base: here, prefix: out(prefix), failFast: "TENON_FAIL_FAST" in process.env, chosen, titles, isAlone, keepsGates };
  const NODE_OPTIONS = measure ? `${measure.NODE_OPTIONS} ${HOOK}` : HOOK;
  const { status, stdout } = await runStep(step, { ...measure, NODE_OPTIONS, TENON_HOOK: JSON.stringify(settings) });
  if (reports(prefix).length === 0 && /^1\.\.\d+/m.test(stdout) && /^(not )?ok\b/m.test(stdout)) writeFileSync(out(`${prefix}.tap`), stdout);
  const isReported = reports(prefix).length > 0;
  // Mocha's status is its number of failures, which could be taken for a signal.
  return { status: isReported && status !== 0 && !isCutShort() ? 1 : status, isReported };
}
