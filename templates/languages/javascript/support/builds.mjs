// Runs the project's own builds where its tests need them, and again whenever their source has changed.
import { cpSync, existsSync, lstatSync, readdirSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { readJson, readText, scratch } from "./project.mjs";
import { runStep } from "./scripts/run.mjs";
import { stepsOf } from "./scripts/steps.mjs";
import { dependenciesOf, filesBelow, isInside, layout, manifestOf, pathFrom, siblingsOf, upwards, withSiblings } from "./workspace.mjs";

const TEST_FILE = /(^|\/)(tests?|__tests__|spec)(\/.*)?\.[cm]?[jt]sx?$|\.(test|spec)\.[cm]?[jt]sx?$/;
const RUNNER_SETTINGS = /^(vite|vitest|jest)\.(config|workspace)\.|^package\.json$/;

// `unbuilt`: the packages whose entry points only a build makes. `needed`: those of them that the tests load. `last`: each build's record.
const state = { needed: [], last: {}, ...readJson(scratch("builds.json")) };
const save = () => writeFileSync(scratch("builds.json"), JSON.stringify(state));

const leaves = (value) => (typeof value === "string" ? [value] : Object.values(value ?? {}).flatMap(leaves));
const buildScript = (folder) => ["build", "compile", "prepare", "prepack"].find((name) => manifestOf(folder).scripts?.[name]);

/** The files that a package names as its code, and does not have. */
function missingEntries(folder) {
  const { main, exports, bin } = manifestOf(folder);
  const paths = leaves([main, exports, bin]).filter((path) => !/\.d\.[cm]?ts$/.test(path));
  const exists = (path) => ["", ".js", ".json"].some((ending) => existsSync(join(folder, path.replace(/[^/]*\*.*/, "") + ending)));
  return paths.filter((path) => !exists(path)).map((path) => path.replace(/^\.\//, ""));
}

/** Whether the runner may have been told to read packages from their source. */
function hasAliases(folder) {
  const settings = upwards(folder).flatMap((above) => readdirSync(above).filter((name) => RUNNER_SETTINGS.test(name)).map((name) => join(above, name)));
  return settings.some((path) => /\balias\b|moduleNameMapper|tsconfigPaths/.test(readText(path)));
}

function testsUseOwnBuild(folder) {
  const outputs = new Set(missingEntries(folder).map((path) => path.split("/")[0].replace(/\.[cm]?js$/, "")));
  const uses = (test, text) => {
    if (text === manifestOf(folder).name) return !hasAliases(folder);
    const path = text.startsWith(".") ? pathFrom(folder, resolve(dirname(test), text)) : text;
    return (path === "" && text.startsWith("..")) || (text.includes("/") && outputs.has(path.split("/")[0].replace(/\.[cm]?js$/, "")));
  };
  const tests = filesBelow(folder).filter((path) => TEST_FILE.test(pathFrom(folder, path)));
  return tests.some((test) => [...readText(test).matchAll(/["'`]([\w@./-]+)["'`]/g)].some(([, text]) => uses(test, text)));
}

/** Decides which builds the tests of `steps` need besides those among the steps. It must see the packages before any build. */
export function chooseBuilds(steps) {
  if (state.unbuilt) return;
  const tested = [...new Set(steps.filter(({ kind }) => kind === "test").map(({ folder }) => folder))];
  const { root, members } = layout();
  // A runner that starts at a workspace's root may run the tests of any member.
  if (tested.includes(root)) tested.push(...members.filter((member) => !tested.includes(member)));
  const isBuilt = (folder) => steps.some((step) => step.kind === "build" && step.folder === folder);
  state.unbuilt = withSiblings(tested).filter((folder) => buildScript(folder) && !isBuilt(folder) && missingEntries(folder).length > 0);
  const imported = withSiblings(tested.filter((folder) => !hasAliases(folder)).flatMap(siblingsOf));
  state.needed = state.unbuilt.filter((folder) => imported.includes(folder) || (tested.includes(folder) && testsUseOwnBuild(folder)));
  save();
}

export const isBuiltForTests = (folder) => state.needed.includes(folder);

/** Every file that a build in `folder` may read or write, with a mark that changes when it is written. */
function marks(folder) {
  const settings = upwards(folder).slice(1).flatMap((above) => readdirSync(above, { withFileTypes: true }).filter((entry) => entry.isFile()).map(({ name }) => join(above, name)));
  const mark = (path) => {
    const { size, ctimeMs } = lstatSync(path);
    return [path, `${size} ${ctimeMs}`];
  };
  return Object.fromEntries([...withSiblings([folder]).flatMap(filesBelow), ...settings].map(mark));
}

/** Runs steps of one package, unless nothing has changed since they last succeeded. Gives their status. */
export async function build(steps) {
  if (steps.length === 0) return 0;
  const { folder } = steps[0];
  const key = JSON.stringify(steps);
  const last = state.last[key] ?? { marks: {}, made: [] };
  const before = marks(folder);
  if (last.isDone && last.made.length > 0 && JSON.stringify(before) === JSON.stringify(last.marks)) return 0;
  // A compiler leaves the output of a source file that is gone.
  if (Object.keys(last.marks).some((path) => !(path in before) && !last.made.includes(path))) {
    for (const path of last.made) rmSync(path, { force: true });
  }
  let status = 0;
  for (const step of steps) status ||= (await runStep(step)).status;
  const after = marks(folder);
  const made = Object.keys(after).filter((path) => isInside(folder, path) && (!(path in before) || last.made.includes(path)));
  state.last[key] = { isDone: status === 0, marks: after, made };
  save();
  return status;
}

/** pnpm and Yarn 1 install a copy of a `file:` folder, which would not follow its source. */
function refreshCopies(folder) {
  for (const [name, rule] of Object.entries(dependenciesOf(folder)).filter(([, one]) => String(one).startsWith("file:"))) {
    const source = resolve(folder, rule.slice("file:".length));
    const installed = upwards(folder).map((above) => join(above, "node_modules", name)).find(existsSync);
    if (!installed || !existsSync(join(source, "package.json")) || realpathSync(installed) === source || isInside(source, folder)) continue;
    for (const path of filesBelow(source).filter((one) => basename(one) !== "package.json")) {
      // The copy may be a hard link to its source.
      const copy = join(realpathSync(installed), pathFrom(source, path));
      rmSync(copy, { force: true });
      cpSync(path, copy);
    }
  }
}

/** Brings up to date what the tests in `folders` load. Gives whether every build succeeded. */
export async function buildNeeded(folders) {
  const { root, members } = layout();
  const used = withSiblings(folders.includes(root) ? [...members, ...folders] : folders);
  let isBuilt = true;
  for (const folder of used) {
    refreshCopies(folder);
    if (!state.needed.includes(folder)) continue;
    const steps = stepsOf(folder, buildScript(folder)).filter(({ kind }) => kind !== "types");
    for (const group of grouped(steps)) isBuilt = (await build(group)) === 0 && isBuilt;
  }
  return isBuilt;
}

/** Joins the build steps of one package that follow each other. Any other step stands alone. */
export function grouped(steps) {
  const groups = [];
  for (const step of steps) {
    const last = groups.at(-1)?.[0];
    if (last?.folder === step.folder && last.kind === "build" && step.kind === "build") groups.at(-1).push(step);
    else groups.push([step]);
  }
  return groups;
}

/** For tests that did not load: calls `retry` with every package built, and keeps to that if it gives true. */
export async function tryAllBuilds(retry) {
  const { needed, unbuilt } = state;
  if (needed.length === unbuilt.length) return;
  state.needed = unbuilt;
  if (!(await retry())) {
    // Left in place, this output would go stale.
    for (const [key, { made }] of Object.entries(state.last)) {
      const { folder } = JSON.parse(key)[0];
      if (unbuilt.includes(folder) && !needed.includes(folder)) for (const path of made) rmSync(path, { force: true });
    }
    state.needed = needed;
  }
  save();
}
