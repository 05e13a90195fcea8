// Installs a project's dependencies with npm. The project's own scripts are never run.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { dependencies, manifest, out, readJson, run, typed } from "./project.mjs";
import { followSources } from "./sources.mjs";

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

const read = (path) => (existsSync(path) ? readFileSync(path, "utf8") : "");
// A scope's packages come from the project's registry for it, unless the user names one.
const isUsers = (scope) => read(userSettings).includes(`${scope}:registry`) || `npm_config_${scope}:registry` in process.env;
const scopes = [...read(".npmrc").matchAll(/^ *(@[\w.-]+):registry *=.*/gm)].filter(([, scope]) => !isUsers(scope)).map(([line]) => line);
// The rest of a project's settings could name a program for npm to run.
const harmless = read(".npmrc").match(/^(legacy-peer-deps|package-lock) *= *\w+/gm) ?? [];
if (existsSync(".npmrc")) writeFileSync(".npmrc", [...harmless, ...scopes].join("\n"));
// npm builds a package from a repository whatever it is told.
const lock = read("package-lock.json");
const fromElsewhere = followSources() || lock.includes('"git+') || scopes.length > 0;
if (fromElsewhere && !ownCache) process.exit(NEEDS_OWN_CACHE);

const wanted = readJson("package.json").dependencies ?? {};
const unpinned = Object.keys(wanted).filter((name) => wanted[name] === "latest" && !lock.includes(`"${name}": "latest"`));
if (unpinned.length > 0) install(...unpinned.map((name) => `${name}@latest`));
else if (Object.keys(dependencies).length > 0 || manifest.workspaces) install();
if (typed && !existsSync("node_modules/typescript")) install("--no-save", "typescript", "@types/node@20");

const scripted = [...new Set(installed().filter((found) => found.hasInstallScript).map((found) => found.name))];
if (scripted.length > 0) {
  if (!ownCache) process.exit(NEEDS_OWN_CACHE);
  const outcome = npm("rebuild", ...scripted) === 0 ? "were run" : "failed";
  writeFileSync(out("notes"), `The install scripts of ${scripted.join(", ")} ${outcome}.`);
}
writeFileSync(out("packages"), [...new Set(installed().map((found) => `${found.name} ${found.version}`))].join("\n"));
