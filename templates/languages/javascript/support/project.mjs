// What the other scripts need to know about the project in the working folder. Their first argument is its language.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { constants } from "node:os";
import { join } from "node:path";

export const typed = process.argv[2] === "typescript";
export const out = (name) => join(process.env.TENON_OUT, name);
export const scratch = (name) => join(process.env.TENON_SCRATCH, name);
export const readText = (path) => (existsSync(path) ? readFileSync(path, "utf8").replace(/^\uFEFF/, "") : "");

/** The status which says that Tenon could not set the project up, through no fault of the project. */
export const NOT_SET_UP = 69;

export function fail(status, message) {
  console.error(message);
  process.exit(status);
}

export function readJson(path) {
  try {
    return existsSync(path) ? JSON.parse(readText(path)) : {};
  } catch (cause) {
    return fail(1, `${path} is not JSON: ${cause.message}`);
  }
}

export const manifest = readJson("package.json");
export const dependencies = { ...manifest.optionalDependencies, ...manifest.dependencies, ...manifest.devDependencies };

export function files(folder = "") {
  return readdirSync(folder || ".", { withFileTypes: true })
    .filter(({ name }) => !name.startsWith(".") && !["node_modules", "dist", "coverage"].includes(name))
    .flatMap((entry) => (entry.isDirectory() ? files(`${folder}${entry.name}/`) : [folder + entry.name]))
    .sort();
}

/** Runs a program to its end, and gives its status as a shell would. */
export function run(program, args, options = {}) {
  const shell = process.platform === "win32" && program !== process.execPath;
  const ran = spawnSync(program, args, { stdio: "inherit", shell, ...options });
  if (ran.error) console.error(`${program} cannot be started: ${ran.error.message}`);
  return ran.status ?? (ran.signal ? 128 + constants.signals[ran.signal] : 127);
}

/** Runs a program, and gives its `status`, its `stdout`, and all its `output`. */
export function capture(program, args, options = {}) {
  const ran = spawnSync(program, args, { encoding: "utf8", shell: process.platform === "win32", maxBuffer: 1 << 28, ...options });
  return { status: ran.status ?? 1, stdout: ran.stdout ?? "", output: ran.error?.message ?? ran.stdout + ran.stderr };
}

export const node = (args, options) => run(process.execPath, args, options);

export function checkSyntax() {
  const faulty = files().filter((path) => /\.[cm]?js$/.test(path) && node(["--check", `./${path}`]) !== 0);
  return Math.min(faulty.length, 1);
}

/** Compiles what tsconfig.json includes, and `more`, into dist/. */
export function compile(more = []) {
  const own = existsSync("tsconfig.json");
  const usual = { target: "es2023", module: "nodenext", types: ["node"], skipLibCheck: true, rewriteRelativeImportExtensions: true };
  const output = { noEmit: false, emitDeclarationOnly: false, incremental: false, composite: false, rootDir: ".", outDir: "dist", sourceMap: true };
  const settings = own ? { extends: "./tsconfig.json", compilerOptions: output } : { compilerOptions: { ...usual, ...output } };
  writeFileSync("tsconfig.tenon.json", JSON.stringify(more.length > 0 ? { ...settings, files: more } : settings));
  const status = run("tsc", ["-p", "tsconfig.tenon.json", "--pretty", "false"], { stdio: ["ignore", 2, 2] });
  rmSync("tsconfig.tenon.json");
  return status;
}

/** Whether tsc's output is what runs. Otherwise a bundler or a loader reads the source. */
export const emits = typed && !["tsx", "vite", "vitest"].some((name) => name in dependencies);
export const runnable = (path) => (emits ? `dist/${path.replace(/\.([cm]?)tsx?$/, ".$1js")}` : path);
export const nodeOptions = emits ? ["--enable-source-maps"] : "tsx" in dependencies ? ["--import", "tsx"] : [];

export function build(more) {
  if (!typed) return checkSyntax();
  if (emits) return compile(more);
  return existsSync("tsconfig.json") ? run("tsc", ["--noEmit", "--pretty", "false"], { stdio: ["ignore", 2, 2] }) : 0;
}
