// What the runners' adapters share: the step's settings, and the file of events that the engine reads.
const { appendFileSync, existsSync, readFileSync, readdirSync } = require("node:fs");
const { basename, dirname, join, relative, resolve } = require("node:path");
const { inspect, stripVTControlCharacters } = require("node:util");

/** The option that loads the hook. */
const HOOK = `--require ${JSON.stringify(join(__dirname, "hook.cjs"))}`;
const settings = JSON.parse(process.env.TENON_HOOK ?? "{}");
const readText = (path) => (existsSync(path) ? readFileSync(path, "utf8") : "");

/** Keeps the hook out of the processes that the tests themselves start. */
function unhook() {
  const rest = (process.env.NODE_OPTIONS ?? "").replaceAll(HOOK, "").trim();
  if (rest) process.env.NODE_OPTIONS = rest;
  else delete process.env.NODE_OPTIONS;
}

/** The TypeScript file that a compiled test came from, or else the file itself. */
function sourceOf(file) {
  if (!/\.[cm]?js$/.test(file)) return file;
  const { sources = [], sourceRoot = "" } = JSON.parse(readText(`${file}.map`) || "{}");
  if (sources.length === 1) return resolve(dirname(file), sourceRoot, sources[0]);
  // With no map, the compiler has put a folder for its output before the path, or in place of its first folder.
  const parts = relative(".", file).replace(/\.([cm]?)js$/, ".$1ts").split(/[\\/]/);
  const guesses = [parts, parts.slice(1), ["src", ...parts.slice(1)], ["test", ...parts.slice(1)]];
  const isOutput = /^(dist|build|lib|out|\.?(tmp|test-?build|build-?test))/.test(parts[0]);
  return guesses.slice(0, isOutput ? undefined : 1).map((guess) => resolve(...guess)).find(existsSync) ?? file;
}

const paths = new Map();

/** A test file's path in the report. */
function pathOf(file) {
  if (!paths.has(file)) paths.set(file, relative(settings.base, sourceOf(resolve(file))).replaceAll("\\", "/"));
  return paths.get(file);
}

const isChosen = (file) => settings.chosen?.includes(resolve(settings.base, pathOf(file))) ?? true;

/** An error, without the frames of Node, of packages and of these scripts. */
function describe(error) {
  const text = typeof error === "string" ? error : typeof error?.stack === "string" ? error.stack : inspect(error);
  const isForeign = (line) => /^\s+at .*(node:|node_modules|<anonymous>\)$)/.test(line) || line.includes(__dirname);
  const own = stripVTControlCharacters(text).split("\n").filter((line) => !isForeign(line));
  return own.join("\n").replaceAll(`file://${settings.base}/`, "").replaceAll(`${settings.base}/`, "");
}

class Report {
  /** One that is never ended shows that its runner crashed. Reports are read in the order of their labels. `file` continues one. */
  constructor(label, file) {
    this.file = file ?? `${settings.prefix}-${label.replace(/[^\w.-]/g, "_").slice(-150)}-${process.pid}.events`;
    appendFileSync(this.file, "");
  }

  emit(event, fields) {
    appendFileSync(this.file, `${JSON.stringify({ event, ...fields })}\n`);
  }

  /** `titles` are those of the test's suites, and its own. */
  start(file, titles) {
    this.emit("start", identity(file, titles));
  }

  test(file, titles, outcome, more = {}) {
    this.emit("test", { ...identity(file, titles), outcome, ...more });
  }

  loadError(file, error) {
    const message = `${pathOf(file)} cannot be loaded.\n${describe(error)}`;
    console.error(message);
    this.test(file, ["(the file)"], "failed", { message });
    this.emit("load_error");
  }
}

function identity(file, titles) {
  const [title, path] = [titles.join(" > "), file ? pathOf(file) : undefined];
  return { name: path ? `${path}::${title}` : title, path };
}

/** Whether a test of this step has failed, in any process. */
function hasFailure() {
  const folder = dirname(settings.prefix);
  const own = readdirSync(folder).filter((name) => name.startsWith(basename(settings.prefix)));
  return own.some((name) => readText(join(folder, name)).includes('"outcome":"failed"'));
}

module.exports = { HOOK, Report, describe, hasFailure, isChosen, pathOf, readText, settings, sourceOf, unhook };
