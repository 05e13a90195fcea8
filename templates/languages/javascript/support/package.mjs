// Finds what a project's npm package would lack: files that it leaves out, and packages that only the tests install.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { manifest, out, readJson } from "./project.mjs";

function packed() {
  const args = ["pack", "--dry-run", "--json", "--ignore-scripts", "--offline", "--cache", join(process.env.TMPDIR, "npm")];
  const ran = spawnSync("npm", args, { encoding: "utf8", shell: process.platform === "win32", maxBuffer: 1 << 28 });
  if (ran.status !== 0) {
    console.error(ran.stderr);
    process.exit(1);
  }
  return new Set(Object.values(JSON.parse(ran.stdout))[0].files.map((file) => file.path));
}

function gaps() {
  // What a build step makes is shipped in place of the source, with its imports bundled.
  const isBuilt = ["build", "prepare", "prepack", "prepublishOnly"].some((name) => manifest.scripts?.[name]);
  const chooses = manifest.files !== undefined || existsSync(".npmignore");
  if (isBuilt || !manifest.name || !manifest.version || (manifest.private && !chooses)) return {};
  const { source, data } = readJson(out("files.json"));
  const shipped = chooses ? packed() : new Set([...source, ...data]);
  const code = source.filter((path) => shipped.has(path)).map((path) => [path, readFileSync(path, "utf8")]);

  // A file that nothing shipped names, such as a helper of the test runner, is not missed.
  const entries = JSON.stringify([manifest.main, manifest.exports, manifest.bin, manifest.scripts?.start]);
  const words = new Set([entries, ...code.map(([, text]) => text)].flatMap((text) => text.match(/(?<=["'`/])[\w.-]+(?=["'`/])/g) ?? []));
  const isNamed = (path) => code.length === 0 || [...path.split("/"), basename(path).replace(/\.\w+$/, "")].some((part) => words.has(part));
  const runtime = { ...manifest.dependencies, ...manifest.peerDependencies, ...manifest.optionalDependencies };
  const imports = /^(?:(?:import|export|\})[^"'\n]*?\bfrom|import|(?:const|let|var)\b.*\brequire\()\s*["']((?:@[^/"']+\/)?[^/"']+)/gm;
  const undeclared = code.flatMap(([path, text]) =>
    [...text.matchAll(imports)].filter(([, name]) => name in (manifest.devDependencies ?? {}) && !(name in runtime)).map(([, name]) => `${path} imports ${name}`),
  );
  return { left_out: [...source, ...data].filter((path) => !shipped.has(path) && isNamed(path)), undeclared: [...new Set(undeclared)] };
}

writeFileSync(out("package.json"), JSON.stringify(gaps()));
