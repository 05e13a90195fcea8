// Which package manager a project uses, and how one that Node does not bring gets into the cache.
import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { NOT_SET_UP, capture, fail, readText } from "../project.mjs";
import { dependenciesOf, manifestOf } from "../workspace.mjs";
import { needOwnCache } from "./cache.mjs";
import { npm } from "./npm.mjs";

const PACKAGES = { pnpm: "pnpm", yarn: "yarn", berry: "@yarnpkg/cli-dist" };
const PNPM_FOR_LOCK = { 5.3: "6", 5.4: "7", 6: "8", 6.1: "8" };

/** The manager that `packageManager` or `devEngines` names, as a name and a version. */
function named(about) {
  const [, name, version] = /^(npm|pnpm|yarn)@([\w.^~-]+)/.exec(about.packageManager ?? "") ?? [];
  const wanted = name ? { name, version } : [about.devEngines?.packageManager].flat()[0];
  if (!["npm", "pnpm", "yarn"].includes(wanted?.name)) return undefined;
  const exact = /^[\^~]?\d[\w.-]*$/.test(wanted.version) ? wanted.version : undefined;
  return { name: wanted.name === "yarn" && exact && !/^\D?[01]\b/.test(exact) ? "berry" : wanted.name, version: exact };
}

/** With no lock file, what the manifests say that npm would not understand. */
function implied(root, members) {
  const about = manifestOf(root);
  const rules = [...[root, ...members].map(dependenciesOf), about.resolutions ?? {}].flatMap(Object.values);
  const uses = (protocols) => rules.some((rule) => protocols.test(rule));
  if (about.pnpm?.overrides || about.pnpm?.patchedDependencies) return "pnpm";
  if (existsSync(join(root, ".yarnrc.yml")) || uses(/^(portal|patch|workspace):/)) return "berry";
  return uses(/^link:/) || (about.resolutions && !about.overrides) ? "yarn" : "npm";
}

/** The `name` (npm, pnpm, yarn or berry) and the `version` of the manager of the workspace at `root`. */
export function managerOf(root, members = []) {
  const has = (name) => existsSync(join(root, name));
  const pnpmLock = /^lockfileVersion: '?([\d.]+)/m.exec(readText(join(root, "pnpm-lock.yaml")))?.[1];
  const berryLock = /^__metadata:\s+version: (\d+)/m.exec(readText(join(root, "yarn.lock")))?.[1];
  const locked = [
    [has("pnpm-lock.yaml") || has("pnpm-workspace.yaml"), "pnpm"],
    [berryLock, "berry"],
    [has("package-lock.json") || has("npm-shrinkwrap.json"), "npm"],
    [has("yarn.lock") && !has(".yarnrc.yml"), "yarn"],
  ];
  const wanted = named(manifestOf(root));
  const name = wanted?.name ?? locked.find(([isThere]) => isThere)?.[1] ?? implied(root, members);
  const usual = { pnpm: PNPM_FOR_LOCK[Number(pnpmLock)] ?? "10", yarn: "1", berry: berryLock <= 4 ? "2" : berryLock <= 6 ? "3" : "4" };
  return { name, version: wanted?.version ?? usual[name] };
}

/** Installs a manager into the cache, unless it is there. Gives the folder of its program. */
export function fetchManager({ name, version }) {
  // The settings of pnpm and Yarn can name code for them to run.
  needOwnCache();
  const folder = join(process.env.TENON_SHARED, "managers", `${name}-${version}`);
  const tools = join(folder, "node_modules/.bin");
  if (existsSync(tools)) return tools;

  const draft = `${folder}.${randomUUID()}`;
  mkdirSync(draft, { recursive: true });
  writeFileSync(join(draft, "package.json"), "{}");
  const attempt = (range) => npm(draft, ["install", "--engine-strict", `${PACKAGES[name]}@${range}`]);
  let ran = attempt(version);
  // Some releases of Yarn were never published on npm.
  if (name === "berry" && ran.output.includes("ETARGET")) ran = attempt(/\d+/.exec(version)[0]);
  try {
    if (ran.status === 0) renameSync(draft, folder);
  } catch {
    // Another install fetched it meanwhile.
  }
  rmSync(draft, { recursive: true, force: true });
  if (ran.status !== 0) {
    const advice = `Check that your registry has it, and that it runs on Node.js ${process.versions.node}.`;
    fail(NOT_SET_UP, `${ran.output}\nThis project needs ${PACKAGES[name]} ${version}, which could not be installed. ${advice}`);
  }
  return tools;
}

/** Runs pnpm or Yarn at a workspace's root. */
export function runManager(program, args, { root, tools }, variables = {}) {
  // Both refuse settings that name a variable which is not set, and the install has none of the user's tokens.
  const settings = [".npmrc", ".yarnrc.yml"].map((name) => readText(join(root, name))).join("\n");
  const unset = Object.fromEntries([...settings.matchAll(/\$\{(\w+)\}/g)].map(([, name]) => [name, ""]));
  const env = { ...unset, ...process.env, ...variables, CI: "true", PATH: tools + delimiter + process.env.PATH };
  return capture(program, args, { cwd: root, env });
}
