// Installs a project's dependencies with its own package manager. Its own scripts wait for setup.mjs, which has no network.
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { cached } from "./install/cache.mjs";
import { linkedFolders } from "./install/local.mjs";
import { fetchManager, managerOf } from "./install/managers.mjs";
import * as npm from "./install/npm.mjs";
import { installedPackages, nodeDoubts } from "./install/packages.mjs";
import * as pnpm from "./install/pnpm.mjs";
import { berry, classic } from "./install/yarn.mjs";
import { NOT_SET_UP, fail, manifest, out, scratch, typed } from "./project.mjs";
import { declaredMembers, declaredRoot, dependenciesOf, here, pathFrom, top, upwards } from "./workspace.mjs";

const INSTALLERS = { npm, pnpm, yarn: classic, berry };
const notes = [];
const packages = new Set();
const done = new Set();

/** Where the package in `folder` is installed from, with which tool, and what else is installed with it. */
function workspaceOf(folder) {
  const pnpmRoot = upwards(folder).find((above) => existsSync(join(above, "pnpm-workspace.yaml")));
  if (pnpmRoot) {
    const manager = managerOf(pnpmRoot);
    const members = manager.name === "pnpm" ? pnpm.members(pnpmRoot, fetchManager(manager)) : declaredMembers(pnpmRoot);
    if (folder === pnpmRoot || members.includes(folder)) return { root: pnpmRoot, members, manager };
  }
  const root = declaredRoot(folder);
  const members = declaredMembers(root);
  if (members.length === 0 && existsSync(join(root, "lerna.json"))) {
    fail(NOT_SET_UP, "Tenon cannot run `lerna bootstrap`. List the packages under `workspaces`, or set install in .tenon/project.toml.");
  }
  return { root, members, manager: managerOf(root, members) };
}

/** Installs the package in `folder`, and then those that it links to, whose dependencies no manager installs for it. */
function install(folder) {
  const { root, members, manager } = workspaceOf(folder);
  const folders = [root, ...members];
  for (const member of folders) done.add(member);
  const linked = linkedFolders({ root, members });
  const workspace = { root, members, manager: manager.name, tools: manager.name === "npm" ? undefined : fetchManager(manager) };
  INSTALLERS[workspace.manager].install(workspace, notes);
  for (const { name, version } of installedPackages(folders)) packages.add(`${name} ${version}`);
  for (const other of linked) {
    const hasNeeds = Object.keys(dependenciesOf(other)).length > 0;
    if (hasNeeds && !done.has(other) && !existsSync(join(other, "node_modules"))) install(other);
  }
  return workspace;
}

function installAll() {
  const { root, members, manager, tools } = install(here);
  if (typed && manager === "npm" && !upwards(here).some((folder) => existsSync(join(folder, "node_modules/typescript")))) {
    // With no test script, Tenon compiles the project itself.
    if (!manifest.scripts?.test || Object.keys(dependenciesOf(here)).length === 0) npm.addCompiler(root);
    for (const { name, version } of installedPackages([root])) packages.add(`${name} ${version}`);
  }
  const layout = {
    manager,
    tools: tools && pathFrom(process.env.TENON_SHARED, tools),
    root: pathFrom(top, root),
    members: members.map((member) => pathFrom(top, member)),
    doubts: nodeDoubts(root),
  };
  return { layout, notes, packages: [...packages] };
}

const result = cached(installAll);
writeFileSync(scratch("layout.json"), JSON.stringify(result.layout));
writeFileSync(out("packages"), result.packages.join("\n"));
writeFileSync(out("notes"), result.notes.join("\n"));
