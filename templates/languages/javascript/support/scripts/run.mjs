// Runs one step of a script, with what its package manager would give it.
import { spawn } from "node:child_process";
import { existsSync, realpathSync } from "node:fs";
import { constants } from "node:os";
import { delimiter, join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { here, layout, manifestOf } from "../workspace.mjs";
import { programFolders } from "./steps.mjs";

function packageVariables(value, name = "npm_package") {
  if (value === null || typeof value !== "object") return value === undefined ? [] : [[name, String(value ?? "")]];
  return Object.entries(value).flatMap(([key, inner]) => packageVariables(inner, `${name}_${key.replace(/\W/g, "_")}`));
}

function environment({ folder, script, env }) {
  const { manager, tools } = layout();
  const { name, version, main, config, engines } = manifestOf(folder);
  const program = manager === "berry" ? "yarn" : manager;
  const path = [...(tools ? [tools] : []), ...process.env.PATH.split(delimiter)];
  const found = path.map((one) => join(one, program)).find(existsSync);
  return {
    ...process.env,
    ...Object.fromEntries(packageVariables({ name, version, main, config, engines, json: join(folder, "package.json") })),
    npm_lifecycle_event: script,
    npm_execpath: found && realpathSync(found),
    npm_node_execpath: process.execPath,
    npm_config_offline: "true",
    INIT_CWD: here,
    PWD: folder,
    // Runners then neither watch for changes nor write snapshots.
    CI: "true",
    // The sandbox's own values would fail the tests of code that prints in colour.
    NO_COLOR: undefined,
    TERM: undefined,
    YARN_GLOBAL_FOLDER: manager === "berry" ? join(process.env.TENON_SHARED, "berry") : undefined,
    PATH: [...programFolders(folder), ...path].join(delimiter),
    ...env,
  };
}

/** Gives the step's `status` and `stdout`. `variables` are added to its own, and so are their NODE_OPTIONS. */
export function runStep(step, variables = {}) {
  const env = { ...environment(step), ...variables };
  env.NODE_OPTIONS = [step.env.NODE_OPTIONS, variables.NODE_OPTIONS].filter(Boolean).join(" ") || undefined;
  const line = variables.NODE_OPTIONS ? step.line.replace(/(?<=^|[\s;&(])NODE_OPTIONS=/g, () => 'NODE_OPTIONS="$NODE_OPTIONS "') : step.line;
  const options = { cwd: step.folder, env, stdio: ["ignore", "pipe", "pipe"] };
  // Berry has its own shell, and with Plug'n'Play only it can find a package's programs.
  const child = layout().manager === "berry" ? spawn("yarn", ["exec", line], options) : spawn(line, { ...options, shell: true });
  let stdout = "";
  child.stdout.setEncoding("utf8").on("data", (text) => {
    stdout += text;
    process.stdout.write(stripVTControlCharacters(text));
  });
  child.stderr.setEncoding("utf8").on("data", (text) => process.stderr.write(stripVTControlCharacters(text)));
  return new Promise((resolve) => {
    const finish = (status) => {
      child.stdout.destroy();
      child.stderr.destroy();
      resolve({ status, stdout });
    };
    const statusOf = (code, signal) => code ?? 128 + constants.signals[signal];
    child.on("error", () => finish(127));
    child.on("close", (code, signal) => finish(statusOf(code, signal)));
    // A server that the step left running keeps the pipe open.
    child.on("exit", (code, signal) => setTimeout(finish, 500, statusOf(code, signal)).unref());
  });
}
