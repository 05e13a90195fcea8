// Checks the dependencies that a project takes from its own files, so that a fault in one gets a plain message.
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { NOT_SET_UP, fail } from "../project.mjs";
import { dependenciesOf, isInside, manifestOf, top, writtenPath } from "../workspace.mjs";

/** The packages that a workspace takes from folders that are not its members. */
export function linkedFolders({ root, members }) {
  const own = [root, ...members];
  const names = own.map((folder) => manifestOf(folder).name);
  const { resolutions, pnpm } = manifestOf(root);
  const linked = [];
  for (const folder of own) {
    const rules = { ...dependenciesOf(folder), ...(folder === root && { ...resolutions, ...pnpm?.overrides }) };
    for (const [name, rule] of Object.entries(rules)) {
      const written = writtenPath(rule);
      if (written === undefined) {
        if (/^workspace:[^@]*$/.test(rule) && members.length === 0 && !names.includes(name)) {
          fail(NOT_SET_UP, `${name} is a member of a workspace, but not of one in this folder. Give Tenon the workspace's root.`);
        }
        continue;
      }
      const path = resolve(folder, written);
      if (!isInside(top, path) || written.startsWith("~/")) {
        fail(NOT_SET_UP, `${name} comes from ${rule}, which is outside the repository. Put it inside, or depend on it by a git URL.`);
      }
      if (!existsSync(path)) fail(1, `${name} comes from ${rule}, which is not among the project's files. Check the path, and .gitignore.`);
      if (existsSync(join(path, "package.json")) && !own.includes(path)) linked.push(path);
    }
  }
  return linked;
}
