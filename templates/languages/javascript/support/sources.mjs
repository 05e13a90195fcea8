// Has npm take each package from where the project says. Anybody may publish one of the same name in the registry.
import { existsSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve } from "node:path";
import { files, manifest, readJson } from "./project.mjs";

// Says that the install needs something from outside the project's folder.
const OUT_OF_REACH = 69;
const LISTS = ["dependencies", "devDependencies", "optionalDependencies", "peerDependencies"];
const LOCAL = /^(?:(?:file|link|portal):|(?:workspace:)?(?=\.\.?(?:\/|$))|(?=\/|~\/))(.*)/;

const isFromRegistry = (rule) => !/^(?!npm:).*[:/]/.test(rule);

function fail(status, message) {
  console.error(message);
  process.exit(status);
}

/** The folder of each package in the project, by name. Of two with one name, the one nearer the root counts. */
function packages() {
  const manifests = files().filter((path) => basename(path) === "package.json");
  const entry = (path) => {
    try {
      return [[JSON.parse(readFileSync(path, "utf8").replace(/^\uFEFF/, "")).name, dirname(path)]];
    } catch {
      // A test's fixture may be broken on purpose.
      return [];
    }
  };
  return new Map(manifests.sort((a, b) => b.split("/").length - a.split("/").length).flatMap(entry));
}

function isWorkspace(folder) {
  const patterns = [manifest.workspaces?.packages ?? manifest.workspaces ?? []].flat().filter((glob) => typeof glob === "string");
  const wildcard = (found) => (found === "**" ? ".*" : found === "*" ? "[^/]*" : `\\${found}`);
  const matches = (glob) => new RegExp(`^${glob.replace(/^!?(\.\/)?|\/$/g, "").replace(/\*\*?|[^\w/-]/g, wildcard)}$`).test(folder);
  return patterns.findLast(matches)?.startsWith("!") === false;
}

function checked(name, rule, path) {
  const inside = relative(".", path);
  if (/^\.\.($|[\\/])/.test(inside) || isAbsolute(inside) || rule.includes("~/")) {
    fail(OUT_OF_REACH, `${name} comes from ${rule}, which is outside the folder that Tenon was given. Put it inside that folder, or depend on it by a git URL.`);
  }
  if (!existsSync(path)) fail(1, `${name} comes from ${rule}, which is not among the project's files. Check the path, and .gitignore.`);
  return resolve(path);
}

/** The file or folder that a rule in `folder`'s manifest means, if it means one. */
function localPath(name, rule, folder, own) {
  const written = LOCAL.exec(rule);
  if (written) return checked(name, rule, resolve(folder, written[1]));
  if (rule.startsWith("workspace:")) {
    const member = own.get(/^workspace:(@?[^@]+)@/.exec(rule)?.[1] ?? name);
    if (!member) fail(OUT_OF_REACH, `${name} is a member of a workspace, but not of one in this folder. Give Tenon the workspace's root.`);
    return resolve(member);
  }
  // These tools link a package of the repository that is asked for by its version.
  const links = existsSync("pnpm-workspace.yaml") || existsSync("lerna.json");
  return links && isFromRegistry(rule) && own.has(name) && own.get(name) !== folder ? resolve(own.get(name)) : undefined;
}

/** What Yarn's and pnpm's own lists take from elsewhere than the registry. npm reads none of them. */
function replacements(own) {
  const yaml = existsSync("pnpm-workspace.yaml") ? readFileSync("pnpm-workspace.yaml", "utf8") : "";
  const block = /^overrides:.*\n((?:[ \t].*\n?|\r?\n)*)/m.exec(yaml.replaceAll("\r", ""))?.[1] ?? "";
  const listed = [...block.matchAll(/^\s+["']?([^\s"'#]+?)["']?: +["']?([^\s"']+)/gm)].map((found) => found.slice(1));
  const all = [...Object.entries({ ...manifest.resolutions, ...manifest.pnpm?.overrides }), ...listed];
  const replacement = ([selector, rule]) => {
    const name = /((?:@[^/@>]+\/)?[^/@>]+)(?:@[^/]*)?$/.exec(selector)[1];
    const path = localPath(name, rule, ".", own);
    return [name, path ? `file:${path}` : rule];
  };
  return Object.fromEntries(all.filter(([, rule]) => !isFromRegistry(rule) && !/^(patch|catalog):/.test(rule)).map(replacement));
}

/**
 * Rewrites the manifests in terms that npm knows, until this process ends.
 * Returns whether any package comes from a repository or a URL.
 */
export function followSources() {
  const own = packages();
  const replaced = replacements(own);
  const folders = new Set([".", ...[...own.values()].filter(isWorkspace)]);
  const originals = new Map();
  let isRemote = false;
  for (const folder of folders) {
    const path = join(folder, "package.json");
    const about = readJson(path);
    const before = JSON.stringify(about);
    for (const list of LISTS.map((key) => about[key] ?? {})) {
      for (const [name, written] of Object.entries(list)) {
        const rule = replaced[name] ?? String(written);
        const local = localPath(name, rule, folder, own);
        if (local && statSync(local).isDirectory()) folders.add(relative(".", local) || ".");
        isRemote ||= !local && !isFromRegistry(rule);
        if (name in replaced) list[name] = rule;
        else if (local && !/^(file:|\.)/.test(rule)) list[name] = `file:${local}`;
      }
    }
    if (folder === "." && Object.keys(replaced).length > 0) about.overrides = { ...about.overrides, ...replaced };
    if (JSON.stringify(about) !== before) {
      originals.set(path, readFileSync(path));
      writeFileSync(path, JSON.stringify(about));
    }
  }
  if (originals.size > 0) {
    // A lock file of the rewritten manifests would not fit the real ones.
    for (const lock of ["package-lock.json", "npm-shrinkwrap.json"]) originals.set(lock, existsSync(lock) && readFileSync(lock));
    process.on("exit", () => {
      for (const [path, bytes] of originals) bytes ? writeFileSync(path, bytes) : rmSync(path, { force: true });
    });
  }
  return isRemote || Object.values(replaced).some((rule) => !rule.startsWith("file:"));
}
