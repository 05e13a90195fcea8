// node:test. `node --test` finds the files and starts a process for each, and that process writes its own report.
const { ChildProcess, spawnSync } = require("node:child_process");
const { existsSync, readdirSync } = require("node:fs");
const { join, resolve } = require("node:path");
const { pathToFileURL } = require("node:url");
const { Report, describe, hasFailure, isChosen, pathOf, readText, settings, sourceOf, unhook } = require("./report.cjs");

const REPORTER = `--test-reporter=${pathToFileURL(join(__dirname, "node-events.mjs"))}`;
const REPORTER_OPTIONS = /--test-reporter(-destination)?[= ]\S+/g;

const withoutReporter = () => (process.env.NODE_OPTIONS ?? "").replace(REPORTER_OPTIONS, "");
const usesNodeTest = (file) => /["']node:test["']/.test(readText(file));

exports.isRunner = () => process.execArgv.includes("--test") && !process.execArgv.some((option) => option.endsWith("isolation=none"));

exports.isTestFile = (file) => "NODE_TEST_CONTEXT" in process.env || (/\.[cm]?[jt]s$/.test(file) && /^(import|const|let|var|\}).*["']node:test["']/m.test(readText(file)));

/** Node 20 reads no globs, and a shell passes on one that matches nothing. */
function expandGlobs() {
  const [given, isGlob] = [process.argv.slice(1), (arg) => arg.includes("*") && !existsSync(arg)];
  if (!process.version.startsWith("v20.") || !given.some(isGlob)) return;
  const { matches } = require("../glob.cjs");
  const below = (folder) =>
    readdirSync(folder, { withFileTypes: true })
      .filter(({ name }) => name !== "node_modules" && !name.startsWith("."))
      .flatMap((entry) => (entry.isDirectory() ? below(join(folder, entry.name)) : join(folder, entry.name)));
  const all = below(process.cwd());
  const found = given.flatMap((arg) => (isGlob(arg) ? all.filter((path) => matches(resolve(arg), path)) : arg));
  if (found.length === 0) process.exit(0);
  process.argv.splice(1, Infinity, ...found);
}

exports.attachToRunner = () => {
  const report = new Report("");
  process.on("exit", () => report.emit("end"));
  expandGlobs();
  process.env.NODE_OPTIONS = `${withoutReporter()} ${REPORTER}`;
  const { spawn } = ChildProcess.prototype;
  ChildProcess.prototype.spawn = function (options) {
    const file = options.args.at(-1);
    const isTest = options.envPairs.some((pair) => pair.startsWith("NODE_TEST_CONTEXT="));
    // A compiler leaves the output of a test that has been deleted.
    const isLeftOut = isTest && (!isChosen(file) || !existsSync(sourceOf(resolve(file))) || (settings.failFast && hasFailure()));
    const nothing = process.platform === "win32" ? { file: "cmd", args: ["cmd", "/c"] } : { file: "true", args: ["true"] };
    return spawn.call(this, isLeftOut ? { ...options, ...nothing } : options);
  };
};

/** Only an option can name a reporter, so a process that was started without it starts again. */
function restart() {
  const env = { ...process.env, NODE_OPTIONS: `${withoutReporter()} ${REPORTER}` };
  const isReporter = (option = "") => /^--test-reporter(-destination)?$/.test(option);
  const options = process.execArgv.filter((option, index) => !option.startsWith("--test-reporter") && !isReporter(process.execArgv[index - 1]));
  process.exit(spawnSync(process.execPath, [...options, ...process.argv.slice(1)], { env, stdio: "inherit" }).status ?? 1);
}

/** An import that does not parse is reported without its place. */
function printSyntaxErrors(error) {
  if (error instanceof SyntaxError && !settings.failFast) {
    spawnSync(process.execPath, [join(__dirname, "../launch.mjs"), "javascript", "build"], { stdio: "inherit" });
  }
}

exports.attachToFile = (file) => {
  if (!process.env.NODE_OPTIONS.includes(REPORTER)) restart();
  process.env.NODE_OPTIONS = withoutReporter();
  delete process.env.NODE_TEST_CONTEXT;
  unhook();

  const report = new Report(pathOf(file));
  const progress = { hasTests: false };
  exports.current = { file, report, progress };
  // The reporter hears of a test only once it is over, which a test that hangs never is.
  require("node:test").beforeEach((test) => {
    progress.hasTests = true;
    report.start(file, [test.fullName]);
  });
  // To Node, a file with no tests is itself a test.
  const isScript = () => !progress.hasTests && !usesNodeTest(file);
  process.on("uncaughtExceptionMonitor", (error) => {
    if (progress.hasTests) return;
    if (isScript() && error?.code === "ERR_ASSERTION") report.test(file, ["(the file)"], "failed", { message: describe(error) });
    else report.loadError(file, error);
    printSyntaxErrors(error);
    process.exit(1);
  });
  process.on("exit", (status) => {
    if (!isScript()) return;
    if (status === 0 && /\bassert\b/.test(readText(file)) && !/\bexports?\b/.test(readText(file))) report.test(file, ["(the file)"], "passed");
    report.emit("end");
  });
};
