// Runs a project's tests with the runner that it uses: Vitest, Jest, Mocha, or else Node's own.
import { existsSync, writeFileSync } from "node:fs";
import { relative } from "node:path";
import { fileURLToPath } from "node:url";
import { stripVTControlCharacters } from "node:util";
import { build, checkSyntax, dependencies, files, manifest, node, nodeOptions, out, readJson, run, runnable, typed } from "./project.mjs";

const failFast = "TENON_FAIL_FAST" in process.env;
const script = manifest.scripts?.test ?? "";

function nodeTests() {
  const code = files().filter((path) => (typed ? /(?<!\.d)\.[cm]?ts$/ : /\.[cm]?js$/).test(path));
  const named = code.filter((path) => /(^|[./_-])(test|spec)\.\w+$|(^|\/)test[_-][^/]*$/.test(path));
  const tests = named.length > 0 ? named : code.filter((path) => /^tests?\/[^/]*$/.test(path));
  if (typed && build(tests) !== 0) {
    writeFileSync(out("build-failed"), "");
    return 1;
  }
  writeFileSync(out("all.events"), '{"event": "end"}\n');
  const options = [...nodeOptions, `--test-reporter=${new URL("events.mjs", import.meta.url)}`];
  let worst = 0;
  for (const [index, path] of tests.entries()) {
    const env = { ...process.env, TENON_EVENTS: out(`${String(index).padStart(5, "0")}.events`), TENON_TEST_FILE: path };
    writeFileSync(env.TENON_EVENTS, "");
    const status = node([...options, fileURLToPath(new URL("suite.mjs", import.meta.url)), runnable(path)], { env });
    // An import that fails to parse does not say where.
    if (status === 2 && worst < 2 && !typed) checkSyntax();
    worst = Math.max(worst, status);
    if (worst !== 0 && failFast) break;
  }
  return worst;
}

/** Jest and Vitest write the same JSON. */
function jestLike(program, args) {
  const status = run(program, [...args, `--outputFile=${out("results.json")}`], { env: { ...process.env, CI: "true" } });
  if (!existsSync(out("results.json"))) return status;
  const events = [];
  for (const file of readJson(out("results.json")).testResults) {
    const path = relative(".", file.name).replaceAll("\\", "/");
    if (file.status === "failed" && file.assertionResults.length === 0) {
      console.error(`${path} cannot be loaded.\n${stripVTControlCharacters(file.message)}`);
      events.push({ event: "load_error" });
    }
    for (const test of file.assertionResults) {
      const name = `${path}::${[...test.ancestorTitles.filter(Boolean), test.title].join(" > ")}`;
      const outcome = test.failing && test.status === "passed" ? "expected_failure" : ["passed", "failed"].includes(test.status) ? test.status : "skipped";
      const message = stripVTControlCharacters((test.failureMessages ?? []).join("\n")).replace(/\n\s+at .*(node_modules|node:).*/g, "");
      events.push({ event: "test", name, outcome, message, path, line: test.location?.line });
    }
  }
  writeFileSync(out("all.events"), [...events, { event: "end" }].map((event) => JSON.stringify(event)).join("\n"));
  return status;
}

const runners = {
  vitest: () => jestLike("vitest", ["run", "--reporter=json", "--includeTaskLocation", "--coverage.enabled=false", "--passWithNoTests"]),
  jest: () => {
    if (manifest.type === "module" || script.includes("vm-modules")) process.env.NODE_OPTIONS = "--experimental-vm-modules";
    return jestLike("jest", ["--json", "--ci", "--testLocationInResults", "--coverage=false", "--passWithNoTests"]);
  },
  mocha: () => {
    const own = /(?:^|[ &])_?mocha\b([^&|;]*)/.exec(script)?.[1].replace(/(--reporter|-R)[ =]\S+/, "") ?? "";
    return run(`mocha ${own} --reporter xunit --reporter-option "output=${out("report.xml")}"`, [], { shell: true });
  },
};
const available = Object.keys(runners).filter((name) => name in dependencies);
const chosen = available.find((name) => script.includes(name)) ?? (script.includes("--test") ? undefined : available[0]);
process.exit((runners[chosen] ?? nodeTests)());
