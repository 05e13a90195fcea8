// What every manager's install does about its lock file, and about the scripts of dependencies.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { NOT_SET_UP, fail } from "../project.mjs";
import { doNotKeep } from "./cache.mjs";

const WRONG_MACHINE = /EBADENGINE|EBADDEVENGINES|EBADPLATFORM|ERR_PNPM_UNSUPPORTED_(ENGINE|PLATFORM)|is incompatible with this module/;

export function mustSucceed({ status, output }) {
  if (status === 0) return;
  if (!WRONG_MACHINE.test(output)) fail(1, output);
  fail(NOT_SET_UP, `${output}\nThe project does not install on this system with Node.js ${process.versions.node}. Put the version that it needs first on PATH.`);
}

/** Gives the result of `action`, and leaves the files at `paths` as they were. */
export function preserving(paths, action) {
  const kept = paths.filter((path) => existsSync(path)).map((path) => [path, readFileSync(path)]);
  try {
    return action();
  } finally {
    for (const [path, bytes] of kept) writeFileSync(path, bytes);
  }
}

/**
 * Calls `install` with whether it must keep to the lock file. If its output then matches `outdated`, the manifests have
 * moved on, and it is called again with leave to choose versions.
 */
export function fromLock({ lock, outdated, install }, notes) {
  const isLocked = existsSync(lock);
  const result = preserving([lock], () => {
    const ran = install(isLocked);
    if (ran.status === 0 || !isLocked || !outdated.test(ran.output)) return ran;
    notes.push(`${basename(lock)} does not match package.json, so some versions were chosen afresh. Update it.`);
    return install(false);
  });
  mustSucceed(result);
}

/** A script that fails here often only downloads what the tests never use, such as a browser. */
export function noteScripts(names, { status }, notes) {
  if (status !== 0) doNotKeep();
  notes.push(`The install scripts of ${names.join(", ")} ${status === 0 ? "were run" : "failed"}.`);
}
