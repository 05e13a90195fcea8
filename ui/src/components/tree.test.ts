import { expect, test } from "vitest";
import { firstFile, treeRows, visibleRows } from "./tree";

const rows = treeRows([
  "README.md",
  ".tenon/report.md",
  "src/a10.py",
  "src/a2.py",
  "src/__init__.py",
  "src2/b.py",
]);

test("folders come first, hidden ones last, and numbers sort by value", () => {
  expect(rows.map((row) => `${" ".repeat(row.depth)}${row.name}`)).toEqual([
    "src",
    " __init__.py",
    " a2.py",
    " a10.py",
    "src2",
    " b.py",
    ".tenon",
    " report.md",
    "README.md",
  ]);
  expect(firstFile(rows)).toBe("src/a2.py");
  expect(firstFile(treeRows(["tests/test_x.py", "pyproject.toml", "x.py"]))).toBe("x.py");
});

test("closing a folder hides only what is inside it", () => {
  expect(visibleRows(rows, ["src", ".tenon"]).map((row) => row.path)).toEqual([
    "src",
    "src2",
    "src2/b.py",
    ".tenon",
    "README.md",
  ]);
});
