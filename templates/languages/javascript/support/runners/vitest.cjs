// Vitest.
const { copyFileSync } = require("node:fs");
const { join } = require("node:path");
const { add, filters, keepToTitles, remove } = require("./arguments.cjs");
const { readText, settings, unhook } = require("./report.cjs");
const { collect } = require("./results.cjs");

/** For tests in a DOM, Vite loads no file from outside the project and Vitest's own folder. */
function provider(folder) {
  const [original, copy] = [join(__dirname, "../coverage/vitest-provider.mjs"), join(folder, "tenon-coverage.mjs")];
  try {
    copyFileSync(original, copy);
    return copy;
  } catch {
    // Yarn keeps packages in archives, which cannot be written.
    return original;
  }
}

exports.attach = (folder) => {
  if (["bench", "list", "init"].includes(process.argv[2])) return;
  unhook();
  const major = Number.parseInt(JSON.parse(readText(`${folder}/package.json`)).version, 10);
  if (["watch", "dev"].includes(process.argv[2])) process.argv[2] = "run";
  remove(/^(-w|--(watch|run|ui|coverage(\.enabled)?|passWithNoTests|includeTaskLocation))$/, /^--(reporter|outputFile(\.\w+)?)$/);
  const files = filters((word, before) => word === "run" || /^(-c|--(config|project|environment|pool|mode))$/.test(before));
  // A word after an option with no value would be taken for its value.
  if (files) process.argv.splice(process.argv[2] === "run" ? 3 : 2, 0, ...files);
  add("--run", "--reporter=json", `--outputFile.json=${collect("vitest")}`, "--passWithNoTests");
  if ("TENON_COVERAGE" in process.env && major >= 1) {
    remove(/^$/, /^--coverage\.provider$/);
    add("--coverage.enabled=true", "--coverage.provider=custom", `--coverage.customProviderModule=${provider(folder)}`);
  } else add("--coverage.enabled=false");
  if (major >= 3) add("--includeTaskLocation");
  // Only this one shows an error that belongs to no test.
  if (!settings.failFast) return add("--reporter=dot");
  keepToTitles();
  if (major < 1) return;
  remove(/^--typecheck(\.enabled)?$/, /^--bail$/);
  // A mutant that only a type check notices has not been noticed by a test.
  add("--bail=1", "--typecheck.enabled=false");
};
