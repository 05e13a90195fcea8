// Installs with npm.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { capture, readJson, readText } from "../project.mjs";
import { dependenciesOf, manifestOf, top, writtenPath } from "../workspace.mjs";
import { doNotKeep, needOwnCache } from "./cache.mjs";
import { fromLock, mustSucceed, noteScripts } from "./locks.mjs";
import { withInstallScripts } from "./packages.mjs";

// Any other setting of a project could name a registry, or a program for npm to run.
const HARMLESS = /^\s*($|[#;]|(legacy-peer-deps|strict-peer-deps|package-lock|lockfile-version|engine-strict|ignore-scripts|save(-\w+)?|fund|audit|loglevel|progress|message|allow-same-version|tag-version-prefix|access|provenance)\s*=)/;
const INSTALL = ["--ignore-scripts", "--include=dev"];

export function npm(folder, args) {
  const { TENON_SHARED, HOME } = process.env;
  const usual = ["--no-audit", "--no-fund", "--prefer-offline", "--omit-lockfile-registry-resolved", "--fetch-retries=1"];
  const places = ["--cache", join(TENON_SHARED, "npm"), "--userconfig", join(HOME, ".npmrc")];
  return capture("npm", [...args, ...usual, ...places], { cwd: folder });
}

/** Runs the install scripts of what npm or Yarn 1 has put in node_modules. */
export function runInstallScripts({ root, members }, notes) {
  const names = withInstallScripts([root, ...members]);
  if (names.length === 0) return;
  needOwnCache();
  noteScripts(names, npm(root, ["rebuild", ...names]), notes);
}

const leaves = (value) => (typeof value === "string" ? [value] : Object.values(value ?? {}).flatMap(leaves));

/** Whether npm would run code, or trust a registry, at the project's word. It builds a package from git whatever it is told. */
function isSteered({ root, members }, lock) {
  const seen = new Set([root, ...members]);
  const rules = leaves(manifestOf(root).overrides);
  for (const folder of seen) {
    for (const rule of Object.values(dependenciesOf(folder))) {
      const path = writtenPath(rule);
      if (path === undefined) rules.push(rule);
      else if (existsSync(join(folder, path, "package.json"))) seen.add(join(folder, path));
    }
  }
  const isRemote = rules.some((rule) => /^(?!npm:|file:|\$).*[:/]/.test(rule)) || lock.includes('"git+');
  return isRemote || readText(join(root, ".npmrc")).split(/[\r\n]/).some((line) => !HARMLESS.test(line));
}

export function install(workspace, notes) {
  const { root, members } = workspace;
  if (members.length === 0 && Object.keys({ ...dependenciesOf(root), ...manifestOf(root).peerDependencies }).length === 0) return;
  const lock = [join(root, "npm-shrinkwrap.json")].find(existsSync) ?? join(root, "package-lock.json");
  const locked = readText(lock);
  const entries = Object.entries(readJson(lock).packages ?? {});
  const hasScripts = entries.some(([path, about]) => path.includes("node_modules/") && about.hasInstallScript && !about.optional);
  if (hasScripts || isSteered(workspace, locked)) needOwnCache();

  // Tenon declares a library as `latest`, and leaves its version to the install.
  const wanted = manifestOf(root).dependencies ?? {};
  const unpinned = Object.keys(wanted).filter((name) => wanted[name] === "latest" && !locked.includes(`"${name}": "latest"`));
  const isBuns = !locked && ["bun.lock", "bun.lockb"].some((name) => existsSync(join(root, name)));
  if (isBuns) {
    notes.push("Tenon cannot install with Bun, so npm chose the versions.");
    mustSucceed(npm(root, ["install", ...INSTALL, "--no-package-lock", "--legacy-peer-deps"]));
  } else if (unpinned.length > 0 || (!existsSync(join(top, ".git")) && !locked.includes('"resolved": "http'))) {
    // The lock file of a project that Tenon made is Tenon's to keep up. It names no registry, and git does not track it.
    const ran = npm(root, ["install", ...INSTALL, ...unpinned.map((name) => `${name}@latest`)]);
    // A project with no library can be tested with no registry.
    if (ran.status !== 0 && members.length === 0 && Object.keys(dependenciesOf(root)).join() === "prettier") {
      doNotKeep();
      notes.push("Prettier could not be installed. The tests do not need it.");
    } else mustSucceed(ran);
  } else {
    const attempt = (isLocked) => {
      const args = [isLocked ? "ci" : "install", ...INSTALL];
      const ran = npm(root, args);
      if (ran.status === 0 || !ran.output.includes("ERESOLVE")) return ran;
      notes.push("Its peer dependencies conflict, so it was installed with --legacy-peer-deps.");
      return npm(root, [...args, "--legacy-peer-deps"]);
    };
    fromLock({ lock, outdated: /EUSAGE/, install: attempt }, notes);
  }
  runInstallScripts(workspace, notes);
}

export const addCompiler = (root) => mustSucceed(npm(root, ["install", ...INSTALL, "--no-save", "typescript", "@types/node@20"]));
