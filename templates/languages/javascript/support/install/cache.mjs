// Keeps what an install added as one archive, under a hash of all that decides it. The next install only unpacks that.
import { createHash, randomUUID } from "node:crypto";
import { existsSync, lstatSync, mkdirSync, readFileSync, readdirSync, renameSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { capture, readJson, readText, scratch, typed } from "../project.mjs";
import { filesBelow, here, pathFrom, top } from "../workspace.mjs";

// Asks to be run again with a cache that no other project uses.
const NEEDS_OWN_CACHE = 75;
const INPUTS = /(^|\/)(package\.json|package-lock\.json|npm-shrinkwrap\.json|pnpm-\w+\.yaml|yarn\.lock|bun\.lockb?|lerna\.json|\.npmrc|\.yarnrc(\.yml)?|\.pnpmfile\.\w+|\.yarn\/(plugins|releases)\/.*)$|\.(patch|tgz)$/;
const hasOwnCache = "TENON_OWN_CACHE" in process.env;
const relay = process.env.TENON_RELAY;
const KEPT = hasOwnCache ? 4 : 40;
const store = join(process.env.TENON_SHARED, "installs");

function inputsHash() {
  const hash = createHash("sha256");
  const { HOME, TENON_SUPPORT: support } = process.env;
  const variables = Object.entries(process.env).filter(([name]) => /^npm_config_/i.test(name));
  // The relay has a new address for each install.
  const settings = JSON.stringify([readText(join(HOME, ".npmrc")), variables.sort()]).replaceAll(HOME, "");
  const lasting = (text) => (relay ? text.replaceAll(relay, "") : text);
  // pnpm and Yarn write the project's place into what they install.
  hash.update(JSON.stringify([process.version, process.arch, typed, hasOwnCache && top, pathFrom(top, here), lasting(settings)]));
  const inputs = filesBelow(top).filter((path) => INPUTS.test(pathFrom(top, path)) && lstatSync(path).isFile());
  for (const path of inputs.sort()) hash.update(`\0${pathFrom(top, path)}\0${lasting(readFileSync(path, "latin1"))}`);
  for (const path of [join(support, "install.mjs"), ...filesBelow(join(support, "install")).sort()]) hash.update(readFileSync(path));
  return hash.digest("hex").slice(0, 32);
}

const entry = join(store, inputsHash());
let isKept = true;

/** Call before anything that runs somebody's code. */
export function needOwnCache() {
  if (hasOwnCache) return;
  // Finding this out can take a whole install, so it is remembered.
  mkdirSync(store, { recursive: true });
  writeFileSync(`${entry}.own`, "");
  process.exit(NEEDS_OWN_CACHE);
}

/** Call if another try may go better, or if the install depends on files that the hash does not cover. */
export function doNotKeep() {
  isKept = false;
}

/** The repository's paths, with the text of each manifest and lock file. The contents of node_modules are left out. */
function listing(folder = top, found = new Map()) {
  for (const item of readdirSync(folder, { withFileTypes: true })) {
    const path = join(folder, item.name);
    if (item.name === ".git") continue;
    found.set(pathFrom(top, path), item.isFile() && INPUTS.test(item.name) ? readFileSync(path, "latin1") : "");
    if (item.isDirectory() && item.name !== "node_modules") listing(path, found);
  }
  return found;
}

function keep(paths, result) {
  const draft = join(store, `${randomUUID()}.draft`);
  mkdirSync(draft, { recursive: true });
  writeFileSync(join(draft, "result.json"), JSON.stringify(result));
  const packed = capture("tar", ["-cf", join(draft, "files.tar"), "--no-recursion", "--null", "-T", "-"], { cwd: top, input: paths.join("\0") });
  try {
    if (packed.status === 0) renameSync(draft, entry);
  } catch {
    // Another install of the same files finished first.
  }
  rmSync(draft, { recursive: true, force: true });
  const age = (name) => statSync(join(store, name), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const entries = readdirSync(store).filter((name) => !name.includes("."));
  for (const name of entries.sort((a, b) => age(b) - age(a)).slice(KEPT)) rmSync(join(store, name), { recursive: true, force: true });
}

function everythingIn(path) {
  if (!lstatSync(join(top, path)).isDirectory()) return [path];
  return [path, ...readdirSync(join(top, path)).flatMap((name) => everythingIn(`${path}/${name}`))];
}

/** The result of `install`, and its files, from the cache if they are there. */
export function cached(install) {
  if (existsSync(`${entry}.own`)) needOwnCache();
  if (existsSync(entry) && capture("tar", ["-xf", join(entry, "files.tar"), "--no-same-owner"], { cwd: top }).status === 0) {
    utimesSync(entry, new Date(), new Date());
    return readJson(join(entry, "result.json"));
  }
  // An install that asks for its own cache halfway leaves files, which the second one must count as its own.
  const record = scratch("before-install.json");
  if (!existsSync(record)) writeFileSync(record, JSON.stringify([...listing()]));
  const before = new Map(readJson(record));
  const result = install();
  const changed = [...listing()].filter(([path, text]) => before.get(path) !== text);
  if (relay && changed.some(([, text]) => text.includes(relay))) doNotKeep();
  const paths = changed.flatMap(([path]) => (/(^|\/)node_modules$/.test(path) ? everythingIn(path) : path));
  if (isKept && paths.length > 0) keep(paths, result);
  rmSync(record);
  return result;
}
