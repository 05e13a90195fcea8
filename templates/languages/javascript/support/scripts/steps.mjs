// Turns a package's script into the commands that it comes down to, through every script that it calls.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { readText } from "../project.mjs";
import { layout, manifestOf, upwards } from "../workspace.mjs";
import { callsOf } from "./calls.mjs";
import { kindOf, kindOfScript, namesRunner, runsTestFile } from "./kinds.cjs";
import { commandsOf, isAssignment, lineOf, wordOf } from "./shell.mjs";

const LAUNCHERS = /^(npx( --no(-install)?| -y| --yes)?|(npm|pnpm|yarn) exec|pnpm|yarn( run)?)( --)? (?!-)/;
const NYC_SETTINGS = [".nycrc", ".nycrc.json", ".nycrc.yml", ".nycrc.yaml", "nyc.config.js", "nyc.config.cjs"];

export const programFolders = (folder) => upwards(folder).map((above) => join(above, "node_modules/.bin"));
const isProgram = (name, folders) => !name.includes("/") && folders.some((folder) => existsSync(join(folder, name)));

/** The command that c8 or nyc measures, unless nyc also loads something that the tests need. */
function measured(words, folder) {
  const settings = [JSON.stringify(manifestOf(folder).nyc), ...NYC_SETTINGS.map((name) => readText(join(folder, name)))];
  const path = [...programFolders(folder), ...process.env.PATH.split(delimiter)];
  // An option's value may be the name of a program, as in `--exclude test`.
  const isCommand = ({ text }, index) => namesRunner(text) || /^(node|npm|pnpm|yarn)$/.test(text) || (!/^-[^=]*$/.test(words[index - 1].text) && isProgram(text, path));
  const start = words.findIndex((word, index) => index > 0 && isCommand(word, index));
  const loads = words[0].text === "nyc" && /require|extends|\s-i\b/.test(settings.join() + lineOf(words.slice(0, start)));
  return start > 0 && !loads ? words.slice(start) : undefined;
}

/** Takes a command out of what only starts it. Its variables go into `env`. */
function unwrapped(words, folder, env) {
  const [first, ...rest] = words;
  if (rest.length === 0) return words;
  if (isAssignment(first) && !/[$~]/.test(lineOf(words))) {
    const [, name, value] = /^(\w+)=(.*)/s.exec(first.text);
    env[name] = value;
    return unwrapped(rest, folder, env);
  }
  if (["cross-env", "env"].includes(first.text) && isAssignment(rest[0]) && !/[$~]/.test(lineOf(words))) return unwrapped(rest, folder, env);
  const inner = ["c8", "nyc"].includes(first.text) && measured(words, folder);
  return inner ? unwrapped(inner, folder, env) : words;
}

/** The program and arguments that `npx` and its like would start. */
function launched(words) {
  const launcher = LAUNCHERS.exec(words.map(({ text }) => text).join(" "))?.[0];
  return launcher ? words.slice(launcher.trim().split(" ").length) : words;
}

/** `node --test` with no gate on coverage, and printing only what the tests print: their results go into the report. */
function quietNodeTest(words) {
  if (words[0].text !== "node" || !words.some(({ text }) => text === "--test")) return words;
  const kept = words.filter(({ text }) => !/^--(experimental-test-coverage$|test-coverage-[\w-]+=)/.test(text));
  if (words.some(({ text, isOperator }) => isOperator || /^--(test-reporter|.*test-isolation)/.test(text))) return kept;
  return kept.toSpliced(1, 0, wordOf(`--test-reporter=${new URL("../runners/node-output.mjs", import.meta.url)}`));
}

function emitsNothing([program, ...args], folder) {
  if (program !== "tsc" || args.some((arg) => /^(-b|--build|--noEmit)$/.test(arg))) return false;
  const project = args.find((_, index) => /^(-p|--project)$/.test(args[index - 1])) ?? ".";
  return /^\s*"noEmit":\s*true/m.test(readText(join(folder, project, project.endsWith(".json") ? "" : "tsconfig.json")));
}

function stepsOfCommand(written, context) {
  const { folder } = context;
  const env = { ...context.env };
  const words = unwrapped(written, folder, env);
  const inner = launched(words);
  const isSimple = !words.some(({ isOperator, raw }) => isOperator || raw.includes("$"));
  const calls = isSimple && (callsOf(words, folder) ?? callsOf(inner, folder));
  if (calls) return calls.flatMap((call) => stepsOf(call.folder, call.name, { ...context, env, args: call.args }));

  const command = isProgram(inner[0].text, programFolders(folder)) ? inner : words;
  const line = lineOf(quietNodeTest(command));
  const argv = inner.slice(Math.max(inner.findIndex((word) => !isAssignment(word)), 0)).map(({ text }) => text);
  return [stepOf(line, { ...context, env }, emitsNothing(argv, folder) ? "types" : kindOf(argv))];
}

function stepOf(line, { folder, env, script, kind, mayFail }, own = "test") {
  const step = { folder, env, script, line, mayFail };
  if (own === "test" && (namesRunner(line) || runsTestFile(line))) return { ...step, kind: "test" };
  return { ...step, kind: own === "test" || kind === "gate" ? (kind ?? own) : own };
}

/** The steps of a line of the shell, as if it were one of the scripts of the package in `context.folder`. */
export function stepsOfLine(line, context) {
  const expand = ({ words, mayFail }) => stepsOfCommand(words, { ...context, mayFail: context.mayFail || mayFail });
  const steps = commandsOf(line)?.flatMap(expand) ?? [stepOf(line, context)];
  return steps.filter(({ kind }) => kind !== "gate");
}

/**
 * The steps of a script, with those before and after it. Each has a `folder`, a `line`, variables in `env`, the name of
 * its `script`, whether it `mayFail`, and a `kind`: `build`, `types` or `test`. Linters and the like are left out.
 */
export function stepsOf(folder, name, { args = [], env = {}, kind, mayFail, callers = [] } = {}) {
  const scripts = manifestOf(folder).scripts ?? {};
  const key = `${folder}#${name}`;
  if (callers.includes(key)) return [];
  // Berry runs nothing before or after a script.
  const names = layout().manager === "berry" ? [name] : [`pre${name}`, name, `post${name}`];
  return names.filter((script) => scripts[script]).flatMap((script) => {
    const line = script === name ? [scripts[script], ...args.map(({ raw }) => raw)].join(" ") : scripts[script];
    return stepsOfLine(line, { folder, env, script, kind: kindOfScript(script) ?? kind, mayFail, callers: [...callers, key] });
  });
}
