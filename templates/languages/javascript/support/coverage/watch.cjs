// Loaded into every Node process and thread of a measured run. Records which lines of the wanted files V8 ran in it.
const childProcess = require("node:child_process");
const { appendFileSync, readFileSync } = require("node:fs");
const { Session } = require("node:inspector");
const Module = require("node:module");
const { isAbsolute, join, sep } = require("node:path");
const { fileURLToPath } = require("node:url");
const vm = require("node:vm");
const threads = require("node:worker_threads");
const { linesOf } = require("./lines.cjs");

const folder = process.env.TENON_COVERAGE;
const settings = JSON.parse(readFileSync(join(folder, "settings.json"), "utf8"));
const [wanted, written] = [new Set(settings.wanted), new Set(settings.written)];
const session = new Session();
// The text that V8 was given for each file, where a runner or a compiler came between.
const compiled = new Map();
let isOpaque = false;

/** The path of a script, if it is in the repository. */
function projectPath(url = "") {
  const path = url.startsWith("file:") ? fileURLToPath(url) : url.replace(/\?.*/, "");
  return isAbsolute(path) && path.startsWith(settings.top + sep) && !/[\\/](node_modules|\.yarn|\.pnp\.[\w.]+)($|[\\/])/.test(path) ? path : undefined;
}

/** Has `look` see the arguments of each call of `owner[name]`. */
function observe(owner, name, look) {
  const seen = (act) => (target, first, second) => {
    look(...(act === "apply" ? second : first));
    return Reflect[act](target, first, second);
  };
  owner[name] = new Proxy(owner[name], { apply: seen("apply"), construct: seen("construct") });
}

function remember(text, options) {
  const path = projectPath(typeof options === "string" ? options : options?.filename);
  if (path) compiled.set(path, text);
}

// What runners start to compile, to list files and to count cores.
const CHORES = /esbuild|^(watchman|find)$|^cat \/proc\/cpuinfo /;

/** Any other process or thread may run any line, and be killed before it can tell. */
function noteChild(program) {
  isOpaque ||= !CHORES.test(String(program?.file ?? program));
}

/** Records what has run since the last call. `owner` is its test file, or null for none; if absent, the scripts will tell. */
function flush(owner) {
  session.post("Profiler.takePreciseCoverage", (error, { result } = {}) => {
    const record = { owner, process: `${process.pid} ${threads.threadId}`, scripts: [], ran: {}, code: {}, isOpaque: isOpaque || Boolean(error) };
    for (const { url, functions } of result ?? []) {
      const path = projectPath(url);
      if (!path) continue;
      record.scripts.push(path);
      try {
        const found = linesOf({ path, url, functions, text: compiled.get(path), isWritten: written.has(path) }, wanted);
        // What a build made without a source map may hold any of the source.
        record.isOpaque ||= !found;
        for (const { source, ran, code } of found ?? []) {
          record.ran[source] = [...(record.ran[source] ?? []), ...ran];
          record.code[source] = [...(record.code[source] ?? []), ...code];
        }
      } catch {
        record.isOpaque = true;
      }
    }
    if (record.scripts.length > 0 || owner) appendFileSync(join(folder, `${process.pid}-${threads.threadId}.records`), `${JSON.stringify(record)}\n`);
    isOpaque = false;
  });
}

/** Jest gives each test file a runtime, and so modules, of its own. */
function followJest(Runtime) {
  const { teardown } = Runtime.prototype;
  Runtime.prototype.teardown = function (...args) {
    flush(this._testPath);
    return teardown?.apply(this, args);
  };
}

function watch() {
  session.connect();
  session.post("Profiler.enable");
  session.post("Profiler.startPreciseCoverage", { callCount: true, detailed: true });
  observe(vm, "Script", remember);
  observe(vm, "runInThisContext", remember);
  observe(vm, "compileFunction", (text, _, options) => remember(text, options));
  observe(Module.prototype, "_compile", remember);
  observe(childProcess.ChildProcess.prototype, "spawn", noteChild);
  for (const name of ["spawnSync", "execSync", "execFileSync"]) observe(childProcess, name, noteChild);
  observe(threads, "Worker", noteChild);
  Module.syncBuiltinESMExports();

  const { load } = Module.prototype;
  Module.prototype.load = function (file) {
    load.call(this, file);
    if (/[\\/]jest-runtime[\\/]build[\\/]index\.js$/.test(file)) followJest(this.exports.default ?? this.exports);
  };
  process.on("exit", () => flush());
  // Not a global, since Mocha can fail a run that leaks one.
  process[Symbol.for("tenon.flush")] = flush;
}

// These run none of the project's code, and counting would slow them down. `node --test` itself has no inspector.
if (!process.execArgv.includes("--test") && !/[\\/](tsc|vue-tsc|npm|npm-cli|npx|pnpm|yarn[\w.-]*)(\.c?js)?$/.test(process.argv[1] ?? "")) watch();
