// Installs a project's dependencies with npm. The project's own scripts are never run.
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { dependencies, manifest, out, readJson, run, typed } from "./project.mjs";

// Asks to be run again with a cache that no other project uses.
const NEEDS_OWN_CACHE = 75;
const ownCache = "TENON_OWN_CACHE" in process.env;
const userSettings = join(process.env.HOME, ".npmrc");

function npm(...args) {
  const usual = ["--no-audit", "--no-fund", "--prefer-offline", "--omit-lockfile-registry-resolved", "--fetch-retries=1"];
  return run("npm", [...args, ...usual, "--cache", join(process.env.TENON_SHARED, "npm"), "--userconfig", userSettings]);
}

function install(...args) {
  if (npm("install", "--ignore-scripts", "--include=dev", ...args) !== 0) process.exit(1);
}

function installed() {
  const entries = Object.entries(readJson("node_modules/.package-lock.json").packages ?? {});
  const fetched = entries.filter(([path, about]) => path.includes("node_modules/") && !about.link);
  return fetched.map(([path, about]) => ({ ...about, name: path.split("node_modules/").at(-1) }));
}

// The rest of a project's settings could name a program for npm to run, or a host to send the user's token to.
if (existsSync(".npmrc")) {
  writeFileSync(".npmrc", (readFileSync(".npmrc", "utf8").match(/^(legacy-peer-deps|package-lock) *= *\w+/gm) ?? []).join("\n"));
}
// npm builds a package from a repository whatever it is told.
const lock = existsSync("package-lock.json") ? readFileSync("package-lock.json", "utf8") : "";
const fromSource = lock.includes('"git+') || Object.values(dependencies).some((rule) => /^(?!npm:|file:).*[:/]/.test(rule));
if (fromSource && !ownCache) process.exit(NEEDS_OWN_CACHE);

const unpinned = Object.keys(manifest.dependencies ?? {}).filter((name) => dependencies[name] === "latest" && !lock.includes(`"${name}": "latest"`));
if (unpinned.length > 0) install(...unpinned.map((name) => `${name}@latest`));
else if (Object.keys(dependencies).length > 0 || manifest.workspaces) install();
if (typed && !existsSync("node_modules/typescript")) install("--no-save", "typescript", "@types/node@20");

const scripted = [...new Set(installed().filter((found) => found.hasInstallScript).map((found) => found.name))];
if (scripted.length > 0) {
  if (!ownCache) process.exit(NEEDS_OWN_CACHE);
  rmSync(userSettings, { force: true });
  const outcome = npm("rebuild", ...scripted) === 0 ? "were run" : "failed";
  writeFileSync(out("notes"), `The install scripts of ${scripted.join(", ")} ${outcome}.`);
}
writeFileSync(out("packages"), [...new Set(installed().map((found) => `${found.name} ${found.version}`))].join("\n"));
