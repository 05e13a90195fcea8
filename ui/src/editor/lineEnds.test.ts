import { expect, test } from "vitest";
import { restoreLineEnds } from "./lineEnds";

test.each([
  ["a\nb\n", "a\nx\nb\n", "a\nx\nb\n"],
  ["a\r\nb\r\n", "a\nx\nb\n", "a\r\nx\r\nb\r\n"],
  ["a\r\nb", "a\nb\nc", "a\r\nb\r\nc"],
  ["a\r\nb\nc\r\nd\n", "a\nb\nC\nd\n", "a\r\nb\nC\r\nd\n"],
  ["a\rb\r", "a\n", "a\r"],
  ["a\r\n", "", ""],
])("%j edited to %j is saved as %j", (original, edited, saved) => {
  expect(restoreLineEnds(original, edited)).toBe(saved);
});
