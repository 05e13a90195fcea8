// Loaded into every Node process of a test step. If the process is a test runner, its adapter makes it write a report.
const { realpathSync } = require("node:fs");
const { isMainThread } = require("node:worker_threads");
const { kindOf } = require("../scripts/kinds.cjs");
const { settings } = require("./report.cjs");

const ADAPTERS = [
  [/^vitest\/(vitest\.mjs|dist\/cli\.m?js)$/, "vitest"],
  [/^(jest(-cli)?\/bin\/jest|react-scripts\/scripts\/test)\.js$/, "jest"],
  [/^mocha\/bin\/_?mocha(\.c?js)?$/, "mocha"],
  [/^ava\/(entrypoints\/)?cli\.m?js$/, "ava"],
  [/^tap\/(bin\/run\.js|dist\/esm\/run\.mjs)$/, "tap"],
  [/^(c8\/bin\/c8|nyc\/bin\/nyc)\.js$/, "coverage-gate"],
];

function mainFile() {
  try {
    return realpathSync(process.argv[1]).replaceAll("\\", "/");
  } catch {
    // It is inside an archive of Yarn's, or was named without its ending.
    return process.argv[1] ?? "";
  }
}

function attach() {
  const node = require("./node.cjs");
  if (node.isRunner()) return node.attachToRunner();
  const main = mainFile();
  const packaged = /.*\/node_modules\/(.*)/.exec(main)?.[1];
  if (!packaged && node.isTestFile(main)) return node.attachToFile(main);

  const adapter = ADAPTERS.find(([pattern]) => pattern.test(packaged))?.[1];
  if (adapter) return require(`./${adapter}.cjs`).attach(main.slice(0, -packaged.length) + packaged.split("/")[0]);
  // A tool that the script starts may run a linter itself. The project's own code may be testing one.
  if (packaged && !settings.keepsGates && kindOf([process.argv[1], ...process.argv.slice(2)]) === "gate") process.exit(0);
  if (!packaged) process.env.TENON_HOOK = JSON.stringify({ ...settings, keepsGates: true });
  return require("./tape.cjs").attachWhenLoaded();
}

if (isMainThread && settings.prefix) attach();
