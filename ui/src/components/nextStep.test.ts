import { expect, test } from "vitest";
import { nextStep } from "./nextStep";

const step = (code: string, hint: string) =>
  nextStep({ kind: "input", code, message: "", hint, findings: [] });

test("only a hint for the command line is reworded, and none is lost", () => {
  expect(step("no_key", "Store one with `tenon key set openai`.")).toBe("Add one in Settings, under Models.");
  expect(step("no_key", "Set OPENAI_API_KEY; no keyring is available.")).toContain("OPENAI_API_KEY");
  expect(step("new_code", "Run `tenon doctor`.")).toBe("Run `tenon doctor`.");
});
