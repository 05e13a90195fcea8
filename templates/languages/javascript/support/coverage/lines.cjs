// From V8's ranges in one script to the lines of its source files.
const { existsSync, readFileSync } = require("node:fs");
const { findSourceMap } = require("node:module");
const { dirname, resolve } = require("node:path");
const { fileURLToPath } = require("node:url");

const DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
const read = (path) => readFileSync(path, "utf8");

/** For each character of the script, whether it ran. Inner ranges come after outer ones. */
function marksOf(functions, length, text) {
  const marks = new Uint8Array(length);
  for (const { functionName, ranges } of functions) {
    for (const [index, { startOffset, endOffset, count }] of ranges.entries()) {
      // The range of a class's fields spans other code too. A mutant of `&&` or `?:` can run the operand that did not.
      const isOperand = index > 0 && (text === undefined || /^\s*[&|?:]/.test(text.slice(startOffset, startOffset + 200)));
      if (count > 0 || !(functionName.startsWith("<") || isOperand)) marks.fill(Number(count > 0), startOffset, endOffset);
    }
  }
  return marks;
}

function startsOf(lengths) {
  const starts = [0];
  for (const length of lengths) starts.push(starts.at(-1) + length + 1);
  return starts;
}

/** Each mapping of a source map, as `[line, column, source, sourceLine, sourceColumn]`, counted from 0. */
function* mappingsOf({ mappings }) {
  const fields = [0, 0, 0, 0, 0];
  for (const [line, group] of mappings.split(";").entries()) {
    fields[0] = 0;
    for (const segment of group.split(",")) {
      let [field, value, shift] = [0, 0, 0];
      for (const letter of segment) {
        const digit = DIGITS.indexOf(letter);
        value |= (digit & 31) << shift;
        shift += 5;
        if (digit & 32) continue;
        fields[field++] += value & 1 ? -(value >>> 1) : value >>> 1;
        [value, shift] = [0, 0];
      }
      if (field >= 4) yield [line, ...fields.slice(0, 4)];
    }
  }
}

/** The source map that `text` names, with its sources as paths. */
function mapIn(text, path) {
  const address = [...text.matchAll(/\/\/[#@] sourceMappingURL=(\S+)/g)].at(-1)?.[1];
  if (address?.startsWith("data:")) return located(JSON.parse(Buffer.from(address.split("base64,")[1], "base64")), path);
  const file = address && resolve(dirname(path), address);
  return file && existsSync(file) ? located(JSON.parse(read(file)), file) : undefined;
}

function located(map, path) {
  const place = (source) => (source.startsWith("file:") ? fileURLToPath(source) : resolve(dirname(path), map.sourceRoot ?? "", source));
  const sources = map.sources.map(place);
  // Vite names a file by its path from the project's root.
  return { ...map, sources: sources.length === 1 && !existsSync(sources[0]) ? [path] : sources };
}

function throughMap(map, marks, starts, text, wanted) {
  const files = map.sources.map((source) => wanted.has(source) && { source, lines: read(source).split("\n"), ran: new Set(), code: new Set() });
  let [words, agreed] = [0, 0];
  for (const [line, column, source, sourceLine, sourceColumn] of mappingsOf(map)) {
    const [file, offset] = [files[source], starts[line] + column];
    if (!file) continue;
    file.code.add(sourceLine + 1);
    // A runner's wrapper shifts the first line.
    if (marks[offset] !== 0 || (line === 0 && text !== undefined)) file.ran.add(sourceLine + 1);
    const word = /^[A-Za-z_]\w{2,}/.exec(file.lines[sourceLine]?.slice(sourceColumn, sourceColumn + 40) ?? "")?.[0];
    words += Number(Boolean(word));
    agreed += Number(Boolean(word) && (text?.startsWith(word, offset) ?? true));
  }
  // A map that is for other text than V8 was given would put the marks on the wrong lines.
  if (agreed * 2 < words) return files.filter(Boolean).map(({ source }) => whole(source));
  return files.filter(Boolean).map(({ source, ran, code }) => ({ source, ran: [...ran], code: [...code] }));
}

/** For a file of which only this is known: that it was loaded. */
function whole(source) {
  const lines = read(source).split("\n").map((_, index) => index + 1);
  return { source, ran: lines, code: lines };
}

function directly(source, marks, text) {
  const lines = text.split("\n");
  const starts = startsOf(lines.map((line) => line.length));
  const code = [...lines.keys()].filter((index) => lines[index].trim() !== "");
  const ran = code.filter((index) => marks.subarray(starts[index] + lines[index].search(/\S/), starts[index] + lines[index].trimEnd().length).includes(1));
  return { source, ran: ran.map((index) => index + 1), code: code.map((index) => index + 1) };
}

// The length of each script, which V8 gives only with its first ranges.
const lengths = new Map();

/**
 * For each `wanted` file that the script holds: the `source`, its lines with `code`, and those that `ran`. Undefined if that
 * cannot be known. `text` is what V8 was given, if that was seen, and `isWritten` says that no build made the file.
 */
exports.linesOf = ({ path, url, functions, text: seen, isWritten }, wanted) => {
  if (isWritten && !wanted.has(path)) return [];
  if (!existsSync(path)) return [];
  const [first] = functions[0].ranges;
  if (first.startOffset === 0) lengths.set(url, Math.max(first.endOffset, lengths.get(url) ?? 0));
  const onDisk = read(path);
  const text = seen ?? (lengths.get(url) === onDisk.length ? onDisk : undefined);
  if (text === onDisk && isWritten) return [directly(path, marksOf(functions, text.length, text), text)];

  // A loader of ES modules compiles on another thread, and only its map and its lines' lengths get here.
  const loaded = text === undefined ? findSourceMap(url) : undefined;
  const map = text === undefined ? loaded?.lineLengths && located(loaded.payload, path) : mapIn(text, path);
  if (!map || (!isWritten && map.sources.includes(path))) {
    if (isWritten) return [whole(path)];
    return mapIn(onDisk, path)?.sources.filter((source) => wanted.has(source)).map(whole);
  }
  const starts = startsOf(loaded?.lineLengths ?? text.split("\n").map((line) => line.length));
  return throughMap(map, marksOf(functions, starts.at(-1), text), starts, text, wanted);
};
