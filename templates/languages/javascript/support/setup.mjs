// Runs, with no network, the scripts that a package manager runs after an install, and the builds that the tests need.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { build, buildNeeded, chooseBuilds, grouped, isBuiltForTests } from "./builds.mjs";
import { testSteps } from "./plan.mjs";
import { readText, scratch } from "./project.mjs";
import { runStep } from "./scripts/run.mjs";
import { stepsOf } from "./scripts/steps.mjs";
import { filesBelow, here, layout, pathFrom, top, withSiblings } from "./workspace.mjs";

const { manager, root, members } = layout();
const steps = testSteps() ?? [];
chooseBuilds(steps);

const before = new Set(filesBelow(top));
const doubts = [];
// Berry's install has run them.
const isIgnored = manager === "berry" || /^ignore-scripts *= *true/m.test(readText(join(root, ".npmrc")));
for (const folder of isIgnored ? [] : withSiblings(here === root ? [...members, root] : [root, here])) {
  for (const name of ["install", "prepare"]) {
    // What the tests need, or their script runs, comes below and is kept up to date.
    const wanted = stepsOf(folder, name).filter(({ kind }) => kind === "test" || (kind === "build" && !isBuiltForTests(folder)));
    let failed;
    for (const step of wanted.filter(({ line }) => !steps.some((other) => other.folder === folder && other.line === line))) {
      if (step.script === failed || (await runStep(step)).status === 0 || step.mayFail) continue;
      // Many only set up git's hooks, so this counts only if the tests then do not load.
      const place = pathFrom(top, join(folder, "package.json"));
      doubts.push(`The script ${step.script} of ${place} failed in the sandbox, where it has no network. If the tests need it, set install in .tenon/project.toml.`);
      failed = step.script;
    }
  }
}

// What is built now stays for every run. A build that fails is tried again, and reported, with the tests.
await buildNeeded(steps.map(({ folder }) => folder));
for (const group of grouped(steps)) if (group[0].kind !== "types" && (group[0].kind !== "build" || (await build(group)) !== 0)) break;
writeFileSync(scratch("setup.json"), JSON.stringify({ doubts, built: filesBelow(top).filter((path) => !before.has(path)) }));
