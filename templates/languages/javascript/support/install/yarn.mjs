// Installs with Yarn 1 (classic) or a later one (Berry), from the registry that the user has set for npm.
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { capture, readText } from "../project.mjs";
import { dependenciesOf } from "../workspace.mjs";
import { doNotKeep } from "./cache.mjs";
import { fromLock, preserving } from "./locks.mjs";
import { runManager } from "./managers.mjs";
import { runInstallScripts } from "./npm.mjs";

const PUBLIC_REGISTRIES = /(?<=^ +resolved ")https?:\/\/registry\.(yarnpkg\.com|npmjs\.org)/gm;
const { HOME, TENON_SHARED } = process.env;

function npmSettings() {
  const settings = JSON.parse(capture("npm", ["config", "list", "--json"], { cwd: HOME }).stdout);
  return { ...settings, registry: settings.registry.replace(/\/$/, "") };
}

export const classic = {
  install(workspace, notes) {
    const { registry } = npmSettings();
    const lock = join(workspace.root, "yarn.lock");
    writeFileSync(join(HOME, ".yarnrc"), `registry ${JSON.stringify(registry)}\n`);
    const attempt = (isLocked) => {
      // Yarn 1 downloads from the addresses in its lock file, whichever registry is set.
      if (isLocked) writeFileSync(lock, readText(lock).replace(PUBLIC_REGISTRIES, () => registry));
      const cache = join(TENON_SHARED, "yarn");
      const places = ["--cache-folder", cache, "--mutex", `file:${cache}.lock`];
      const usual = ["--ignore-scripts", "--ignore-engines", "--prefer-offline", "--non-interactive", "--production=false"];
      return runManager("yarn", ["install", isLocked ? "--frozen-lockfile" : "--pure-lockfile", ...usual, ...places], workspace);
    };
    fromLock({ lock, outdated: /lockfile needs to be updated/, install: attempt }, notes);
    runInstallScripts(workspace, notes);
  },
};

/** Berry reads none of npm's settings. A file in the home folder yields to the project's own. */
function writeBerrySettings() {
  const { registry, proxy, "https-proxy": httpsProxy, cafile, ...rest } = npmSettings();
  const scopes = Object.entries(rest).flatMap(([key, url]) => (/^@.+:registry$/.test(key) ? [[key.slice(1, -":registry".length), url]] : []));
  const { HTTP_PROXY, HTTPS_PROXY, http_proxy, https_proxy } = process.env;
  const settings = {
    npmRegistryServer: registry,
    npmScopes: Object.fromEntries(scopes.map(([scope, url]) => [scope, { npmRegistryServer: url }])),
    unsafeHttpWhitelist: [registry, ...scopes.map(([, url]) => url)].filter((url) => url.startsWith("http:")).map((url) => new URL(url).hostname),
    httpProxy: proxy ?? HTTP_PROXY ?? http_proxy,
    httpsProxy: httpsProxy ?? HTTPS_PROXY ?? https_proxy,
  };
  const lines = Object.entries(settings).filter(([, value]) => value).map(([key, value]) => `${key}: ${JSON.stringify(value)}\n`);
  writeFileSync(join(HOME, ".yarnrc.yml"), lines.join(""));
  return cafile ? { NODE_EXTRA_CA_CERTS: cafile } : {};
}

export const berry = {
  install(workspace, notes) {
    const lock = join(workspace.root, "yarn.lock");
    const variables = { ...writeBerrySettings(), YARN_GLOBAL_FOLDER: join(TENON_SHARED, "berry") };
    // Berry makes an archive of a `file:` folder.
    const rules = [workspace.root, ...workspace.members].map(dependenciesOf).flatMap(Object.values);
    if (rules.some((rule) => rule.startsWith("file:"))) doNotKeep();
    const attempt = (isLocked) => {
      // Without one, Berry would take a folder further up for the project.
      if (!existsSync(lock)) writeFileSync(lock, "");
      const run = (...args) => runManager("yarn", ["install", ...args], workspace, { ...variables, YARN_ENABLE_IMMUTABLE_INSTALLS: String(isLocked) });
      // Berry cannot run the scripts of dependencies without the project's own.
      const ran = run();
      if (ran.status === 0 || !ran.output.includes("YN0009")) return ran;
      doNotKeep();
      notes.push("Some install scripts failed.");
      return run("--mode=skip-build");
    };
    // Berry lays out the manifests in its own way.
    const manifests = [workspace.root, ...workspace.members].map((folder) => join(folder, "package.json"));
    preserving(manifests, () => fromLock({ lock, outdated: /YN0028/, install: attempt }, notes));
  },
};
