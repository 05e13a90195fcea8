import { expect, test } from "vitest";
import { nextStep } from "./nextStep";

test("an action is put in the window's words", () => {
  const hint = "Store one with `tenon key set openai`.";
  expect(nextStep({ action: "add_key", hint })).toBe("Add one in Settings, under Models.");
});

test("a hint with no action is shown as it is", () => {
  const hint = "Set OPENAI_API_KEY; no keyring is available.";
  expect(nextStep({ hint })).toBe(hint);
});
