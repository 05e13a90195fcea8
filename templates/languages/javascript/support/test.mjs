// Runs a project's tests as its own script does. The arguments after the language choose tests.
import { existsSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { build, buildNeeded, chooseBuilds, grouped, tryAllBuilds } from "./builds.mjs";
import { finishMeasuring, startMeasuring } from "./coverage.mjs";
import { testSteps } from "./plan.mjs";
import { build as compile, files, nodeOptions, out, readJson, runnable, scratch, typed } from "./project.mjs";
import { clearReports, hasEvent, isCutShort, runReported, testFiles } from "./reports.mjs";
import { namesRunner } from "./scripts/kinds.cjs";
import { runStep } from "./scripts/run.mjs";
import { quoted } from "./scripts/shell.mjs";
import { stepsOfLine } from "./scripts/steps.mjs";
import { here, isInside, layout } from "./workspace.mjs";

const NOT_FOUND = 127;
const failFast = "TENON_FAIL_FAST" in process.env;
const named = process.argv.slice(3).map((name) => resolve(name.split("::")[0]));
// A test whose file is not known could be anywhere.
const chosen = named.length > 0 && named.every((path) => path !== here && existsSync(path)) ? [...new Set(named)] : undefined;
// The tests' own titles, without their suites' and without the number that Tenon gives to a name that comes twice.
const own = process.argv.slice(3).map((name) => /::(?:.* > )?(.+?)(?: #\d+)?$/.exec(name)?.[1]);
const titles = failFast && chosen && own.every((title) => title && title !== "(the file)") ? own : undefined;
const isWhole = !failFast && named.length === 0;

function buildFailed() {
  writeFileSync(out("build-failed"), "");
  return 1;
}

/** Leaves out the steps of the workspace's members that have none of the tests that were asked for. */
function wanted(steps) {
  const affected = process.env.TENON_MEMBERS?.split("\n").filter(Boolean).map((member) => resolve(member));
  const isMember = (folder) => folder !== here && layout().members.includes(folder);
  const holds = (folder, path) => isMember(folder) && isInside(folder, path);
  const isEachHeld = chosen?.every((path) => steps.some(({ folder }) => holds(folder, path)));
  const isWanted = (folder) => (affected?.includes(folder) ?? true) && (!isEachHeld || chosen.some((path) => holds(folder, path)));
  return steps.filter(({ folder, kind }) => kind === "build" || !isMember(folder) || isWanted(folder));
}

async function runSteps(steps, measure) {
  const isBuilt = await buildNeeded(steps.map(({ folder }) => folder));
  const isAlone = steps.filter(({ kind }) => kind === "test").length === 1;
  let worst = 0;
  for (const group of grouped(steps.filter(({ kind }) => kind !== "types"))) {
    const [step] = group;
    const { status, isReported } = step.kind === "build" ? { status: await build(group) } : await runReported(step, { chosen, titles, isAlone, measure });
    if (step.mayFail && !isReported) continue;
    if (status === NOT_FOUND && !isReported) {
      writeFileSync(out("not-set-up"), `The script ${step.script} runs a program that the sandbox lacks: ${step.line}\nInstall it on this machine, or add it to devDependencies.`);
    }
    // What prints no report and comes before a runner prepares for it.
    const prepares = !isReported && steps.slice(steps.indexOf(step) + 1).some(({ line }) => namesRunner(line));
    if (status !== 0 && (step.kind === "build" || prepares)) return buildFailed();
    worst ||= status;
    // The script would stop at any failure. Going on after a runner's makes the report whole.
    if (status !== 0 && (failFast || !isReported)) break;
  }
  if (worst !== 0) return isBuilt ? worst : buildFailed();
  // A mutant that only a type check notices has not been noticed by a test.
  for (const step of steps.filter(({ kind }) => kind === "types" && isWhole)) if ((await runStep(step)).status !== 0 && !step.mayFail) return buildFailed();
  return 0;
}

/** For a project with no script and no runner: each file that is named like a test, under node:test. */
async function runLooseFiles(measure) {
  const code = files().filter((path) => (typed ? /(?<!\.d)\.[cm]?ts$/ : /\.[cm]?js$/).test(path));
  const byName = code.filter((path) => /(^|[./_-])(test|spec)\.\w+$|(^|\/)test[_-][^/]*$/.test(path));
  const tests = byName.length > 0 ? byName : code.filter((path) => /^tests?\/[^/]*$/.test(path));
  if (typed && compile(tests) !== 0) return buildFailed();
  if (tests.length === 0) {
    writeFileSync(out("none.events"), '{"event": "end"}\n');
    return 0;
  }
  const line = ["node", ...nodeOptions, "--test", "--test-concurrency=1", ...tests.map((path) => `./${runnable(path)}`)].map(quoted).join(" ");
  return runSteps(stepsOfLine(line, { folder: here, env: {}, script: "test" }), measure);
}

const steps = testSteps();
chooseBuilds(steps ?? []);

function runAll(measure) {
  clearReports();
  return steps ? runSteps(wanted(steps), measure) : runLooseFiles(measure);
}

const measure = startMeasuring();
let status = await runAll(measure);
if (measure && !isCutShort() && !hasEvent("load_error") && testFiles()) finishMeasuring(measure, testFiles());
if (hasEvent("load_error")) {
  await tryAllBuilds(async () => {
    status = await runAll();
    return !hasEvent("load_error");
  });
}
if (status !== 0 && isWhole && (hasEvent("load_error") || isCutShort() || existsSync(out("build-failed")))) {
  const doubts = [...layout().doubts, ...(readJson(scratch("setup.json")).doubts ?? [])];
  if (doubts.length > 0 && !existsSync(out("not-set-up"))) writeFileSync(out("not-set-up"), `The tests did not run to their end. ${doubts.join(" ")}`);
}
process.exitCode = status;
