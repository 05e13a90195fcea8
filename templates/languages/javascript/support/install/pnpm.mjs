// Installs with pnpm.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { fromLock, mustSucceed, noteScripts } from "./locks.mjs";
import { runManager } from "./managers.mjs";
import { withInstallScripts } from "./packages.mjs";

function pnpm(args, workspace) {
  const cache = join(process.env.TENON_SHARED, "pnpm");
  const settings = { store_dir: join(cache, "store"), cache_dir: join(cache, "cache"), fetch_retries: "1" };
  // The prefix changed with pnpm 11.
  const variables = ["npm", "pnpm"].flatMap((prefix) => Object.entries(settings).map(([name, value]) => [`${prefix}_config_${name}`, value]));
  const alone = existsSync(join(workspace.root, "pnpm-workspace.yaml")) ? [] : ["--ignore-workspace"];
  return runManager("pnpm", [...args, ...alone], workspace, Object.fromEntries(variables));
}

export function members(root, tools) {
  const ran = pnpm(["list", "--recursive", "--depth=-1", "--parseable"], { root, tools });
  mustSucceed(ran);
  return ran.stdout.split(/\r?\n/).filter((line) => line !== root && existsSync(join(line, "package.json")) && line !== "");
}

export function install(workspace, notes) {
  const attempt = (isLocked) => pnpm(["install", "--ignore-scripts", "--prefer-offline", isLocked ? "--frozen-lockfile" : "--no-frozen-lockfile"], workspace);
  fromLock({ lock: join(workspace.root, "pnpm-lock.yaml"), outdated: /ERR_PNPM_\w*LOCKFILE/, install: attempt }, notes);
  const names = withInstallScripts([workspace.root]);
  const everywhere = workspace.members.length > 0 ? ["--recursive"] : [];
  if (names.length > 0) noteScripts(names, pnpm(["rebuild", ...everywhere, ...names], workspace), notes);
}
