// The steps that test the project in the working folder.
import { dependencies, manifest } from "./project.mjs";
import { quoted } from "./scripts/shell.mjs";
import { stepsOf, stepsOfLine } from "./scripts/steps.mjs";
import { dependenciesOf, here, isInside, layout, manifestOf, pathFrom, withSiblings } from "./workspace.mjs";

const RUNNERS = ["vitest", "jest", "mocha", "ava", "tap"];

const isTest = ({ kind }) => kind === "test";

/** The steps of the first of a package's usual scripts that runs anything but checks. `npm init` writes one that only fails. */
function ownSteps(folder) {
  const scripts = manifestOf(folder).scripts ?? {};
  const names = ["test", "test:unit", "tests", "unit"].filter((name) => scripts[name] && !/no test specified/.test(scripts[name]));
  const steps = names.map((name) => stepsOf(folder, name)).find((some) => some.some(isTest));
  // No test can need what is built after it.
  return steps?.map((step, index) => (index > steps.findLastIndex(isTest) ? { ...step, kind: "types" } : step));
}

/** Undefined if the project names no way to test it. */
export function testSteps() {
  const own = ownSteps(here);
  if (own) return own;
  const { root, members } = layout();
  const below = withSiblings(members).filter((member) => members.includes(member) && member !== here && isInside(here, member));
  const theirs = below.flatMap((member) => ownSteps(member) ?? []);
  if (theirs.length > 0) return theirs;

  const context = { folder: here, env: {}, script: "test" };
  const runner = RUNNERS.find((name) => name in dependencies);
  if (runner) return stepsOfLine(runner === "jest" && manifest.type === "module" ? "NODE_OPTIONS=--experimental-vm-modules jest" : runner, context);
  // These two find their settings at the workspace's root, and take a folder to keep to.
  const shared = root !== here && ["vitest", "jest"].find((name) => name in dependenciesOf(root));
  return shared ? stepsOfLine(`${shared} ${quoted(`${pathFrom(root, here)}/`)}`, { ...context, folder: root }) : undefined;
}
