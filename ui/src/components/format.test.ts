import { expect, test } from "vitest";
import { ago, bytes, count, duration, money } from "./format";

test("a price that is unknown or small never reads as free", () => {
  expect([null, 0, 0.00002, 0.0031, 1.5].map(money)).toEqual([
    "unknown",
    "$0.00",
    "under $0.0001",
    "$0.0031",
    "$1.50",
  ]);
});

test("amounts carry into the next unit", () => {
  expect([999, 1000, 999_999, 4.2e9].map(bytes)).toEqual(["999 B", "1 kB", "1.0 MB", "4.2 GB"]);
  expect([-5, 59_600, 3_725_000].map(duration)).toEqual(["0 s", "1 min 0 s", "1 h 2 min"]);
  expect([count(1, "test"), count(10_000, "project")]).toEqual(["1 test", "10,000 projects"]);
});

test("a time ahead of the clock is just now", () => {
  expect([ago(5000, 0), ago(0, 90_000), ago(0, 86_400_000)]).toEqual(["just now", "1 min ago", "1 day ago"]);
});
