// Finds what a project's npm package would lack: files that it leaves out or names in vain, and packages that only the tests install.
import { spawnSync } from "node:child_process";
import { cpSync, existsSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { files, manifest, out, readJson, run } from "./project.mjs";

function packed() {
  const args = ["pack", "--dry-run", "--json", "--ignore-scripts", "--offline", "--cache", join(process.env.TMPDIR, "npm")];
  const ran = spawnSync("npm", args, { encoding: "utf8", shell: process.platform === "win32", maxBuffer: 1 << 28 });
  if (ran.status !== 0) {
    console.error(ran.stderr);
    process.exit(1);
  }
  return new Set(Object.values(JSON.parse(ran.stdout))[0].files.map((file) => file.path));
}

/** Moves into a copy of the project, and runs its own build there. */
function build(script) {
  const copy = join(process.env.TMPDIR, "package");
  cpSync(".", copy, { recursive: true, filter: (path) => !["node_modules", "dist"].includes(path) });
  if (existsSync("node_modules")) symlinkSync(resolve("node_modules"), join(copy, "node_modules"), "junction");
  process.chdir(copy);
  if (run("npm", ["run", script]) !== 0) process.exit(1);
}

const leaves = (value) => (typeof value === "string" ? [value] : Object.values(value ?? {}).flatMap(leaves));

function gaps() {
  const script = ["build", "prepack", "prepublishOnly", "prepare"].find((name) => /^(?!husky)./.test(manifest.scripts?.[name] ?? ""));
  const chooses = manifest.files !== undefined || existsSync(".npmignore");
  if (!manifest.name || !manifest.version || (manifest.private && !chooses)) return {};
  const { source, data } = readJson(out("files.json"));
  const before = new Set(files());
  if (script) build(script);
  const shipped = chooses ? packed() : new Set([...source, ...data]);
  // What a build makes is shipped in place of the source, with its imports bundled.
  const isRun = (path) => (source.includes(path) || (script && !before.has(path) && !/\b(tests?|spec|config)\b/.test(path))) && /\.[cm]?jsx?$/.test(path);
  const code = [...shipped].filter(isRun).map((path) => [path, readFileSync(path, "utf8")]);

  // A file that nothing shipped names, such as a helper of the test runner, is not missed.
  const entries = JSON.stringify([manifest.main, manifest.exports, manifest.bin, manifest.scripts?.start]);
  const words = new Set([entries, ...code.map(([, text]) => text)].flatMap((text) => text.match(/(?<=["'`/])[\w.-]+(?=["'`/])/g) ?? []));
  const isNamed = (path) => code.length === 0 || [...path.split("/"), basename(path).replace(/\.\w+$/, "")].some((part) => words.has(part));
  const runtime = { ...manifest.dependencies, ...manifest.peerDependencies, ...manifest.optionalDependencies };
  const imports = /^(?:(?:import|export|\})[^"'\n]*?\bfrom|import|(?:const|let|var)\b.*\brequire\()\s*["']((?:@[^/"']+\/)?[^/"']+)/gm;
  const undeclared = code.flatMap(([path, text]) =>
    [...text.matchAll(imports)].filter(([, name]) => name in (manifest.devDependencies ?? {}) && !(name in runtime)).map(([, name]) => `${path} imports ${name}, which is not among its dependencies`),
  );
  // Patterns, types and output that no script here made cannot be judged.
  const exists = (path) => /\*|\.d\.[cm]?ts$/.test(path) || (!script && /^(\.\/)?(dist|build)\//.test(path)) || ["", ".js", ".json"].some((ending) => existsSync(path + ending));
  // `npm init` gives every program a main file, and Node does not look for it unless the package is imported.
  const isImported = !manifest.exports && !manifest.bin && !manifest.scripts?.start;
  const absent = leaves([isImported ? manifest.main : null, manifest.exports, manifest.bin]).filter((path) => !exists(path));
  const faults = [...new Set([...undeclared, ...absent.map((path) => `package.json names ${path}, which does not exist`)])];
  const lost = (paths) => paths.filter((path) => !shipped.has(path) && isNamed(path));
  if (!script) return { left_out: lost([...source, ...data]), faults };
  // The build may have copied or bundled it.
  const names = new Set([...shipped].map((path) => basename(path)));
  return { outside: lost(data).filter((path) => words.has(basename(path)) && !names.has(basename(path))), faults };
}

writeFileSync(out("package.json"), JSON.stringify(gaps()));
