// Reads a command that runs other scripts: `npm run`, `pnpm -r`, `yarn workspaces foreach`, `run-s`, `turbo run` and so on.
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { matches } from "../glob.cjs";
import { readText } from "../project.mjs";
import { layout, manifestOf, pathFrom, withSiblings } from "../workspace.mjs";

// Options that change only how output looks, or how much runs at once. Tenon runs one script at a time.
const IDLE = /^(-[sqlncpvitAW]+|--(silent|quiet|verbose|(no-)?color|stream|parallel|sequential|serial|aggregate-output|if-present|(no-)?bail|continue(-on-error)?|print-(label|name)|interlaced|topological(-dev)?|all|force|no-cache|no-daemon|(no-)?sort|(workspace-)?concurrency=.*|loglevel=.*|log-order=.*|reporter=.*|jobs=.*))$/;
const VALUED = /^(-w|-F|-C|--(workspace|filter|scope|ignore|include|exclude|prefix|dir|cwd|(workspace-)?concurrency|loglevel|jobs))$/;
const EVERY_MEMBER = /^(-r|-ws|--ws|--recursive|--workspaces)$/;
const OWN_COMMANDS = new Set("add audit config dedupe dlx exec install link list node pack publish rebuild remove version why".split(" "));

const scriptsOf = (folder) => manifestOf(folder).scripts ?? {};

/** Splits words into options, names, and the `rest` that go to the script. Those start after `--`, or after `most` names. */
function split(words, most = Infinity, valued = VALUED) {
  const [options, names] = [[], []];
  let index = 0;
  for (; index < words.length && words[index].text !== "--" && names.length < most; index++) {
    const { text } = words[index];
    if (valued.test(text)) options.push(`${text}=${words[++index]?.text}`);
    else if (text.startsWith("-")) options.push(text);
    else if (names.length > 0 || !["run", "run-script"].includes(text)) names.push(text);
  }
  return { options, names, rest: words.slice(index + (words[index]?.text === "--" ? 1 : 0)) };
}

/** The folders that `options` choose, dependencies first. Undefined if one of them is not understood. */
function chosenFolders(options, folder, isEverywhere) {
  const { root, members } = layout();
  const [wanted, unwanted] = [[], []];
  let [everywhere, start, withRoot] = [isEverywhere, folder, false];
  for (const option of options) {
    const [, key, value] = /^([^=]*)=?(.*)/.exec(option);
    if (EVERY_MEMBER.test(option)) everywhere = true;
    else if (option === "--include-workspace-root") withRoot = true;
    else if (/\.\.\.|[[{^]/.test(value)) return undefined;
    else if (/^(--ignore|--exclude)$/.test(key) || (/^(-F|--filter)$/.test(key) && value.startsWith("!"))) unwanted.push(value.replace(/^!/, ""));
    else if (value && /^(-w|-F|--workspace|--filter|--scope|--include)$/.test(key)) wanted.push(value);
    else if (/^(-C|--prefix|--dir|--cwd)$/.test(key)) start = resolve(folder, value);
    else if (!IDLE.test(option)) return undefined;
  }
  if (!everywhere && wanted.length + unwanted.length === 0) return { folders: [start], isOptional: options.includes("--if-present") };
  const isNamed = (member, glob) => {
    const name = manifestOf(member).name ?? "";
    return [name, name.replace(/^@.*\//, ""), pathFrom(root, member), pathFrom(root, join(member, ".."))].some((one) => matches(glob, one));
  };
  const isChosen = (member) => (wanted.length === 0 || wanted.some((glob) => isNamed(member, glob))) && !unwanted.some((glob) => isNamed(member, glob));
  const folders = withSiblings(members).filter((member) => members.includes(member) && isChosen(member));
  return folders.length === 0 ? undefined : { folders: withRoot ? [root, ...folders] : folders, isOptional: true };
}

function callsFor({ options, names, rest }, folder, isEverywhere = false) {
  const chosen = chosenFolders(options, folder, isEverywhere);
  if (!chosen || names.length === 0) return undefined;
  const calls = names.flatMap((name) => chosen.folders.map((member) => ({ folder: member, name, args: rest })));
  const present = calls.filter((call) => call.name in scriptsOf(call.folder));
  return chosen.isOptional || present.length === calls.length ? present : undefined;
}

function npm(words, folder) {
  const { options, names, rest } = split(words);
  const isRun = words.some(({ text }) => text === "run" || text === "run-script");
  const name = isRun ? names[0] : { t: "test", test: "test" }[names[0]];
  const more = words.filter(({ text }) => names.slice(1).includes(text) && !rest.some((word) => word.text === text));
  return name && callsFor({ options, names: [name], rest: [...more, ...rest] }, folder);
}

function pnpm(words, folder) {
  const call = split(words, 1, new RegExp(`(?!-w$)${VALUED.source}`));
  return OWN_COMMANDS.has(call.names[0]) ? undefined : callsFor(call, folder);
}

function yarn(words, folder) {
  const [first, second] = words.map(({ text }) => text);
  if (first === "workspaces") return callsFor(split(words.slice(second === "foreach" ? 2 : 1), 1), folder, true);
  if (first !== "workspace") return pnpm(words, folder);
  const member = layout().members.find((one) => manifestOf(one).name === second);
  return member && pnpm(words.slice(2), member);
}

/** npm-run-all, whose patterns treat `:` as globs treat `/`. */
function runAll(words, folder) {
  const { options, names, rest } = split(words);
  const slashed = (name) => name.replaceAll(":", "/");
  const found = names.map((glob) => Object.keys(scriptsOf(folder)).filter((name) => matches(slashed(glob), slashed(name))));
  // A script that runs beside the tests may be a server, which never ends.
  const isParallel = options.some((option) => /^(-\w*p|--parallel)/.test(option));
  if (isParallel || found.some((some) => some.length === 0) || rest.length > 0) return undefined;
  return callsFor({ options, names: [...new Set(found.flat())], rest }, folder);
}

/** Turborepo runs first the tasks that one depends on. Its cache would replay a result, with no report. */
function turbo(words, folder) {
  const path = join(layout().root, "turbo.json");
  let settings;
  try {
    settings = existsSync(path) ? JSON.parse(readText(path)) : undefined;
  } catch {
    // It has comments, so Turborepo reads it itself.
  }
  if (!settings) return undefined;
  const tasks = settings.tasks ?? settings.pipeline ?? {};
  const call = split(words);
  const calls = new Map();
  const add = (member, name, args = []) => {
    const key = `${member}#${name}`;
    if (calls.has(key)) return;
    calls.set(key, undefined);
    for (const need of (tasks[`${manifestOf(member).name}#${name}`] ?? tasks[name])?.dependsOn ?? []) {
      const [task, owner] = need.replace("^", "").split("#").reverse();
      const named = owner === "//" ? [layout().root] : layout().members.filter((one) => manifestOf(one).name === owner);
      const owners = owner ? named : need.startsWith("^") ? withSiblings([member]).slice(0, -1) : [member];
      for (const other of owners) add(other, task);
    }
    calls.delete(key);
    calls.set(key, name in scriptsOf(member) ? { folder: member, name, args } : undefined);
  };
  const asked = callsFor(call, folder, true);
  for (const { folder: member, name, args } of asked ?? []) add(member, name, args);
  for (const name of call.names.filter((one) => `//#${one}` in tasks)) add(layout().root, name);
  return asked && [...calls.values()].filter(Boolean);
}

const lerna = (words, folder) => (words[0]?.text === "run" ? callsFor(split(words), folder, true) : undefined);
const node = ([option, ...words], folder) => (option?.text === "--run" ? callsFor(split(words, 1), folder) : undefined);
const READERS = new Map(Object.entries({ npm, pnpm, yarn, turbo, lerna, node, "run-s": runAll, "npm-run-all": runAll, "npm-run-all2": runAll }));

/** The scripts that a command runs, each as a `folder`, a `name` and `args`. Undefined if it does anything else. */
export const callsOf = ([program, ...words], folder) => READERS.get(program.text)?.(words, folder);
