// Measures which test files reach which lines, when the engine asks. coverage/watch.cjs records that in each process.
import { existsSync, mkdtempSync, readdirSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { out, readJson, readText, scratch } from "./project.mjs";
import { sourceOf } from "./runners/report.cjs";
import { filesBelow, here, pathFrom, top } from "./workspace.mjs";

const linesIn = (path) => readText(path).split("\n").filter(Boolean);

/** The variables that have a step measured. Undefined if nothing is to be. */
export function startMeasuring() {
  if (!existsSync(out("cover"))) return undefined;
  const folder = mkdtempSync(join(process.env.TMPDIR, "tenon-coverage-"));
  const wanted = linesIn(out("cover")).map((path) => resolve(path));
  const built = new Set(readJson(scratch("setup.json")).built);
  const written = [...filesBelow(top).filter((path) => !/(^|\/)dist\//.test(pathFrom(top, path)) && !built.has(path)), ...wanted];
  writeFileSync(join(folder, "settings.json"), JSON.stringify({ top, wanted, written }));
  const watcher = fileURLToPath(new URL("coverage/watch.cjs", import.meta.url));
  return { TENON_COVERAGE: folder, NODE_OPTIONS: `--require ${JSON.stringify(watcher)}` };
}

function add(lines, more) {
  for (const [source, numbers] of Object.entries(more)) lines.set(source, new Set([...(lines.get(source) ?? []), ...numbers]));
}

function asRanges(lines) {
  const ranges = (numbers) => {
    const found = [];
    for (const number of [...numbers].sort((a, b) => a - b)) {
      if (found.at(-1)?.[1] === number - 1) found.at(-1)[1] = number;
      else found.push([number, number]);
    }
    return found;
  };
  return Object.fromEntries([...lines].map(([source, numbers]) => [pathFrom(here, source), ranges(numbers)]));
}

/** Writes what was recorded. `testFiles` are the paths in the report. */
export function finishMeasuring({ TENON_COVERAGE: folder }, testFiles) {
  const names = readdirSync(folder).filter((name) => name.endsWith(".records"));
  const records = names.flatMap((name) => linesIn(join(folder, name))).map((line) => JSON.parse(line));
  const asTest = (path) => pathFrom(here, sourceOf(path));
  // Test files that share a process also share its modules, so what one of them loaded ran for all.
  const tests = new Map(records.map((record) => [record.process, new Set()]));
  for (const record of records.filter(({ owner }) => owner === undefined)) {
    for (const path of record.scripts.map(asTest).filter((one) => testFiles.has(one))) tests.get(record.process).add(path);
  }

  const [code, reached, unseen] = [new Map(), new Map(), new Set(testFiles)];
  for (const record of records) add(code, record.code);
  const reach = (select, lines) => add(reached.get(select) ?? reached.set(select, new Map()).get(select), lines);
  for (const { owner, process: id, ran, isOpaque } of records) {
    const owners = owner === undefined ? [...tests.get(id)] : owner === null ? [] : [asTest(owner)];
    for (const path of owners) unseen.delete(path);
    // A runner's own process starts workers, and they have records of their own.
    const isRunner = owner === undefined && owners.length === 0;
    reach(owners.length === 1 ? owners[0] : null, isOpaque && !isRunner ? Object.fromEntries(code) : ran);
  }
  // Tests of types run nothing.
  for (const path of [...unseen].filter((one) => !/\.(test|spec)-d\./.test(one))) reach(path, Object.fromEntries(code));
  const entries = [...reached].map(([select, lines]) => ({ select, lines: asRanges(lines) }));
  writeFileSync(out("v8.coverage"), [...entries, { code: asRanges(code) }].map((entry) => `${JSON.stringify(entry)}\n`).join(""));
}
