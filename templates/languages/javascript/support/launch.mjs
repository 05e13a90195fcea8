// Builds or lints a project, imports its modules, or starts its entry point.
import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build, dependencies, emits, files, manifest, node, nodeOptions, run, runnable, typed } from "./project.mjs";

const [step, ...args] = process.argv.slice(3);
const start = (path, rest = []) => (typed && build([path])) || node([...nodeOptions, runnable(path), ...rest]);

function lint() {
  if ("@biomejs/biome" in dependencies) return run("biome", ["lint"]);
  return "eslint" in dependencies ? run("eslint", ["."]) : build();
}

function load() {
  // A program's entry point would start, and Node reads no JSX.
  const modules = args.filter((path) => !/(^|\/)(main|cli)\.\w+$|^bin\/|x$/.test(path));
  const script = "for (const path of process.argv.splice(1)) await import(`./${path}`); process.exit();";
  return (emits && build(modules)) || node([...nodeOptions, "--input-type=module", "--eval", script, "--", ...modules.map(runnable)]);
}

function entryPoint() {
  const script = manifest.scripts?.start;
  const plain = /^(?:tsc && )?node (?:dist\/)?(\S+?)(?:\.[cm]?js)?$/.exec(script ?? "");
  if (script && !plain) return run("npm", ["start", "--silent", "--", ...args]);

  const sources = files().filter((path) => (typed ? /\.[cm]?ts$/ : /\.[cm]?js$/).test(path) && !/(^|[./])(tests?|spec|config|d)[./]/.test(path));
  const stem = (path) => path.replace(/^(\.\/)?(dist\/)?|\.\w+$/g, "");
  const named = (names) => names.flatMap((name) => sources.filter((path) => [name, `src/${name}`].includes(stem(path))))[0];
  const commands = typeof manifest.bin === "string" ? [manifest.bin] : Object.values(manifest.bin ?? {});
  const page = ["index.html", "public/index.html", "src/index.html"].find(existsSync);
  const entry = page ? named(["server"]) : (named([plain?.[1], ...commands.map(stem), "main", "cli", "server", "index", "app"]) ?? (sources.length === 1 && sources[0]));
  if (entry) return start(entry, args);
  if (page) return (typed && build()) || node([fileURLToPath(new URL("pages.mjs", import.meta.url)), page]);
  console.error("This project has no entry point. Add src/main or a start script, or set run in .tenon/project.toml.");
  return 1;
}

const steps = { build, lint, load, run: entryPoint, snippet: () => start(typed ? "tenon_snippet.mts" : "tenon_snippet.mjs") };
process.exit(steps[step]());
