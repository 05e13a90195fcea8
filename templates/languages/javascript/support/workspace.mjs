// The packages around the working folder: its workspace, and the folders that they depend on. Paths are absolute.
import { existsSync, readdirSync, realpathSync } from "node:fs";
import { dirname, isAbsolute, join, relative, resolve } from "node:path";
import { matches } from "./glob.cjs";
import { readJson, scratch } from "./project.mjs";

const LISTS = ["dependencies", "devDependencies", "optionalDependencies"];

export const here = process.cwd();
/** The top of the repository. */
export const top = realpathSync(process.env.TENON_ROOT ?? ".");

export const pathFrom = (folder, path) => relative(folder, path).replaceAll("\\", "/");
export const isInside = (folder, path) => !/^\.\.($|\/)/.test(pathFrom(folder, path)) && !isAbsolute(relative(folder, path));
export const manifestOf = (folder) => readJson(join(folder, "package.json"));
export const dependenciesOf = (folder) => Object.assign({}, ...LISTS.map((list) => manifestOf(folder)[list]));

/** `folder` and those above it, up to the top. */
export const upwards = (folder) => (folder === top || !isInside(top, folder) ? [folder] : [folder, ...upwards(dirname(folder))]);

/** The files and links below `folder`, but for installed packages and git's own. */
export function filesBelow(folder) {
  const entries = readdirSync(folder, { withFileTypes: true }).filter(({ name }) => name !== "node_modules" && name !== ".git");
  return entries.flatMap((entry) => (entry.isDirectory() ? filesBelow(join(folder, entry.name)) : join(folder, entry.name)));
}

/** The members that `workspaces` names in the manifest of `root`. */
export function declaredMembers(root) {
  const { workspaces } = manifestOf(root);
  const globs = [workspaces?.packages ?? workspaces ?? []].flat().filter((glob) => typeof glob === "string");
  if (globs.length === 0) return [];
  const folders = filesBelow(root).filter((path) => /[\\/]package\.json$/.test(path)).map(dirname);
  const isMember = (folder) => globs.findLast((glob) => matches(glob.replace(/^!/, ""), pathFrom(root, folder)))?.startsWith("!") === false;
  return folders.filter((folder) => folder !== root && isMember(folder));
}

/** The root of the npm or Yarn workspace that has `folder` as a member, or else `folder`. */
export const declaredRoot = (folder) => upwards(folder).slice(1).find((above) => declaredMembers(above).includes(folder)) ?? folder;

/** The path that a dependency's rule gives, if it gives one. */
export const writtenPath = (rule) => /^(?:(?:file|link|portal):|(?:workspace:)?(?=\.\.?(?:\/|$))|(?=\/|~\/))(.*)/.exec(rule)?.[1];

let remembered;

/**
 * What the install found: the `manager`, the folder of its program (`tools`), the workspace's `root` and `members`, and
 * `doubts` about this machine. A project's own install command leaves no such record.
 */
export function layout() {
  if (remembered) return remembered;
  const found = readJson(scratch("layout.json"));
  const root = found.root === undefined ? declaredRoot(here) : resolve(top, found.root);
  const members = found.members?.map((member) => resolve(top, member)) ?? declaredMembers(root);
  const tools = found.tools && join(process.env.TENON_SHARED, found.tools);
  remembered = { manager: "npm", doubts: [], ...found, root, members, tools };
  return remembered;
}

/** The repository's own packages that the one in `folder` depends on directly. */
export function siblingsOf(folder) {
  const sibling = ([name, rule]) => {
    const path = writtenPath(rule);
    return path === undefined ? layout().members.filter((member) => manifestOf(member).name === name) : resolve(folder, path);
  };
  return Object.entries(dependenciesOf(folder)).flatMap(sibling).filter((found) => existsSync(join(found, "package.json")));
}

/** `folders` with all their siblings, each after those that it depends on. */
export function withSiblings(folders) {
  const [seen, ordered] = [new Set(), []];
  const visit = (folder) => {
    if (seen.has(folder)) return;
    seen.add(folder);
    siblingsOf(folder).forEach(visit);
    ordered.push(folder);
  };
  folders.forEach(visit);
  return ordered;
}
