// What an install has put in place.
import { existsSync, readdirSync, realpathSync } from "node:fs";
import { createRequire } from "node:module";
import { delimiter, dirname, join } from "node:path";
import { readText } from "../project.mjs";
import { dependenciesOf, here, manifestOf } from "../workspace.mjs";

const foldersIn = (folder) => (existsSync(folder) ? readdirSync(folder, { withFileTypes: true }).filter((entry) => entry.isDirectory()) : []);

/** The folders of the packages in `folder`'s node_modules, at any depth. Links are not followed. */
function packageFolders(folder) {
  const inside = (parent) => foldersIn(parent).map(({ name }) => [name, join(parent, name)]);
  return inside(join(folder, "node_modules")).flatMap(([name, path]) => {
    if (name === ".pnpm" || name === ".store") return inside(path).flatMap(([, holder]) => packageFolders(holder));
    const found = name.startsWith("@") ? inside(path).map(([, scoped]) => scoped) : name.startsWith(".") ? [] : [path];
    return found.flatMap((one) => [one, ...packageFolders(one)]);
  });
}

/** Plug'n'Play leaves no folders, so the lock file has to tell. */
function fromYarnLock(root) {
  const found = readText(join(root, "yarn.lock")).matchAll(/^ {2}resolution: "(.+)@npm:([^":]+)/gm);
  return [...found].map(([, name, version]) => ({ name, version }));
}

/** The manifests of the packages that were installed for `folders`, each with its `folder`. */
export function installedPackages(folders) {
  if (existsSync(join(folders[0], ".pnp.cjs"))) return fromYarnLock(folders[0]);
  return folders.flatMap(packageFolders).map((folder) => ({ ...manifestOf(folder), folder })).filter(({ name }) => name);
}

export function withInstallScripts(folders) {
  const hasScript = ({ scripts, folder }) => scripts?.preinstall || scripts?.install || scripts?.postinstall || existsSync(join(folder, "binding.gyp"));
  return [...new Set(installedPackages(folders).filter(hasScript).map(({ name }) => name))];
}

/** npm's own reader of version ranges, if it can be found. */
function semver() {
  const programs = process.env.PATH.split(delimiter).map((folder) => join(folder, "npm")).filter(existsSync);
  const places = [...programs.map((path) => realpathSync(path)), join(dirname(process.execPath), "node_modules/npm/index.js")];
  for (const place of places) {
    try {
      return createRequire(place)("semver");
    } catch {
      // It is a version manager's stand-in for npm.
    }
  }
  return undefined;
}

/** Says where the project, or a tool that its scripts name, wants another Node.js. */
export function nodeDoubts(root) {
  const folders = [...new Set([here, root])];
  const words = new Set(folders.flatMap((folder) => Object.values(manifestOf(folder).scripts ?? {}).join(" ").split(/\s+/)));
  const tools = folders.flatMap((folder) => Object.keys(dependenciesOf(folder)).filter((name) => words.has(name)).map((name) => join(folder, "node_modules", name)));
  const demanding = [...folders, ...tools].map(manifestOf).filter((about) => typeof about.engines?.node === "string");
  const ranges = demanding.length > 0 ? semver() : undefined;
  const unmet = demanding.filter((about) => ranges?.satisfies(process.versions.node, about.engines.node) === false);
  return unmet.map((about) => `${about.name ?? "The project"} needs Node.js ${about.engines.node}, and this is ${process.versions.node}. Put such a version first on PATH.`);
}
