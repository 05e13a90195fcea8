// Formats or lints the given files with the tools that the project has chosen, as it has them installed.
import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { capture, fail, out } from "./project.mjs";
import { dependenciesOf, here, manifestOf, pathFrom, upwards } from "./workspace.mjs";

const [step, ...paths] = process.argv.slice(3);
const code = paths.filter((path) => /\.([cm]?[jt]sx?|vue|svelte)$/.test(path));
const folders = upwards(here);

const dependsOn = (name) => folders.some((folder) => name in dependenciesOf(folder));
const hasFile = (pattern) => folders.some((folder) => readdirSync(folder).some((name) => pattern.test(name)));
const hasKey = (key) => folders.some((folder) => key in manifestOf(folder));

const usesBiome = hasFile(/^biome\.jsonc?$/) || dependsOn("@biomejs/biome");
const usesPrettier = dependsOn("prettier") || hasKey("prettier") || hasFile(/^(\.prettierrc|prettier\.config\.)/);
// ESLint does nothing without settings.
const usesEslint = hasKey("eslintConfig") || hasFile(/^(\.eslintrc|eslint\.config\.)/);

/** Gives what the tool printed. A status among `usual` is no crash. */
function call(name, args, usual = [0]) {
  const program = folders.map((folder) => join(folder, "node_modules/.bin", name)).find(existsSync);
  if (!program) fail(1, `${name} is not installed in node_modules.`);
  const ran = capture(program, args);
  if (!usual.includes(ran.status)) fail(1, `${ran.output}\n${name} ended with status ${ran.status}.`);
  return ran;
}

function format() {
  if (usesPrettier) call("prettier", ["--write", "--ignore-unknown", ...paths]);
  else if (usesBiome) call("biome", ["format", "--write", "--no-errors-on-unmatched", "--files-ignore-unknown=true", ...paths]);
}

function eslint() {
  const { stdout, output } = call("eslint", ["--format", "json", ...code], [0, 1]);
  const report = stdout.split("\n").findLast((line) => line.startsWith("[")) ?? fail(1, output);
  // A message with no line only says that the file is ignored.
  const placed = ({ filePath, messages }) => messages.filter(({ line }) => line).map((one) => ({ ...one, path: pathFrom(here, filePath) }));
  return JSON.parse(report).flatMap(placed).map(({ path, line, ruleId, message }) => `${path}:${line}: ${ruleId ?? "error"} ${message}`);
}

function biome() {
  const { status, output } = call("biome", ["lint", "--reporter=github", "--max-diagnostics=1000", "--no-errors-on-unmatched", ...code], [0, 1]);
  const found = [...output.matchAll(/^::(?:error|warning) title=(.*?),file=(.*?),line=(\d+).*?::(.*)/gm)];
  if (status !== 0 && found.length === 0) fail(1, output);
  return found.map(([, rule, path, line, message]) => `${path}:${line}: ${rule} ${message}`);
}

function lint() {
  if (code.length > 0) writeFileSync(out("complaints"), [...(usesEslint ? eslint() : []), ...(usesBiome ? biome() : [])].join("\n"));
}

({ format, lint })[step]();
