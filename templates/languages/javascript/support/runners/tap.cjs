// node-tap. Its TAP nests each file's subtests, and those are the tests: their assertions have no names of their own.
const { existsSync } = require("node:fs");
const { add, remove } = require("./arguments.cjs");
const { Report, describe, readText, settings, unhook } = require("./report.cjs");

const POINT = /^( *)(not )?ok\b *\d*(?: -)? ?((?:\\.|[^#\\])*?)(?: *# *(.*?))?( \{)?$/;

/** The test points at the top of `text`. One that sums up a subtest has that one's as its `inner`. */
function parse(text) {
  const levels = [[]];
  let [last, inDetails] = [undefined, false];
  for (const line of text.split(/\r?\n/)) {
    if (inDetails || (last && line === `${last.indent}  ---`)) {
      inDetails = line !== `${last.indent}  ...`;
      last.details.push(line.slice(last.indent.length));
      continue;
    }
    const [, indent, not, name, directive = "", brace] = POINT.exec(line) ?? [];
    const plan = /^( +)1\.\.\d/.exec(line);
    if (plan) levels[plan[1].length / 4] ??= [];
    if (/^ *\}$/.test(line)) {
      // A buffered subtest follows its point, in braces.
      const depth = line.indexOf("}") / 4;
      const owner = levels[depth]?.at(-1);
      if (owner) owner.inner = levels.splice(depth + 1)[0] ?? [];
    }
    if (indent === undefined) continue;
    const depth = indent.length / 4;
    last = { indent, isOk: !not, name: name.replace(/\\(.)/g, "$1"), directive, details: [], inner: brace ? undefined : levels.splice(depth + 1)[0] };
    (levels[depth] ??= []).push(last);
  }
  return levels[0];
}

const faultsOf = (points) => points.filter((point) => !point.isOk && !/^(todo|skip)/i.test(point.directive));
const messageOf = (points) => describe(faultsOf(points).map(({ name, details }) => [name, ...details].join("\n")).join("\n"));

function record(report, file, parents, points) {
  for (const point of points) {
    const [titles, isSkipped] = [[...parents, point.name], /^(skip|todo)/i.test(point.directive)];
    if (!point.inner && !isSkipped) continue;
    const outcome = isSkipped ? "skipped" : point.isOk ? "passed" : "failed";
    report.test(file, titles, outcome, { message: messageOf(point.inner ?? []) });
    record(report, file, titles, point.inner ?? []);
  }
}

function recordFile(report, point) {
  const [file, inner] = [existsSync(point.name) ? point.name : undefined, point.inner ?? []];
  if (file && !point.isOk && inner.length === 0) return report.loadError(file, point.details.join("\n"));
  record(report, file, file ? [] : [point.name], inner);
  const loose = inner.filter((one) => !one.inner);
  const isBroken = faultsOf(loose).length > 0 || (!point.isOk && faultsOf(inner).length === 0);
  if (isBroken || loose.length > 0) report.test(file, [file ? "(the file)" : point.name], isBroken ? "failed" : "passed", { message: messageOf([...loose, point]) });
}

exports.attach = (folder) => {
  unhook();
  const major = Number.parseInt(JSON.parse(readText(`${folder}/package.json`)).version, 10);
  if (major >= 18 && ["build", "plugin", "config", "list", "report"].includes(process.argv[2])) return;
  const report = new Report("tap");
  remove(/^(-w|--(watch|100|cov|coverage|check-coverage))$/, /^(-R|--reporter|--coverage-report)$/);
  add("--reporter=tap", ...(major >= 18 ? ["--disable-coverage", "--allow-empty-coverage"] : ["--no-coverage"]));
  if (major >= 15 && major < 18) add("--no-check-coverage");
  if (settings.failFast) add("--bail");
  let text = "";
  const { write } = process.stdout;
  process.stdout.write = function (chunk, ...rest) {
    text += chunk;
    return write.call(this, chunk, ...rest);
  };
  process.on("exit", () => {
    for (const point of parse(text).sort((a, b) => (a.name < b.name ? -1 : 1))) recordFile(report, point);
    const bailed = /^Bail out! *(.*)/m.exec(text);
    if (bailed) report.test(undefined, [bailed[1] || "Bail out"], "failed");
    if (bailed || /^1\.\.\d/m.test(text)) report.emit("end");
  });
};
