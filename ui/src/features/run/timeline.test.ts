import { expect, test } from "vitest";
import type { RunEvent } from "../../backend/types";
import { advance, EMPTY, isAhead } from "./timeline";

const at = (seq: number) => ({ run: "r", seq, at: seq * 1000 });
const plan: RunEvent = { ...at(1), kind: "stage", stage: "plan", round: null };
const asked: RunEvent = { ...at(2), kind: "call_started", role: "analyzer", model: "m" };
const delta = (seq: number, text: string): RunEvent => ({ ...at(seq), kind: "delta", text });

test("an event that arrives both live and stored counts once", () => {
  const timeline = [plan, asked, plan, asked].reduce(advance, EMPTY);
  expect(timeline.steps.map((step) => step.events)).toEqual([[asked]]);
});

test("an event after a gap waits for those before it", () => {
  expect([isAhead(EMPTY, plan), isAhead(EMPTY, asked), isAhead(EMPTY, delta(1, "a"))]).toEqual([
    false,
    true,
    true,
  ]);
  expect(advance(EMPTY, asked)).toBe(EMPTY);
});

test("a retry voids the text so far, and its wait ends with the next text", () => {
  const waiting: RunEvent = { ...at(3), kind: "waiting", seconds: 5, reason: "Overloaded." };
  const paused = [plan, asked, delta(2, "void"), waiting].reduce(advance, EMPTY);
  expect([paused.call?.text, paused.wait]).toEqual(["", { until: 8000, reason: "Overloaded." }]);
  const resumed = [delta(2, "late"), delta(3, "kept")].reduce(advance, paused);
  expect([resumed.call?.text, resumed.wait]).toEqual(["kept", undefined]);
});

test("the time while a run is stopped belongs to no stage", () => {
  const ended: RunEvent = { ...at(2), kind: "ended", state: "stopped", verdict: null, error: null };
  const timeline = [plan, ended, { ...plan, seq: 3, at: 99_000 }].reduce(advance, EMPTY);
  expect(timeline.steps.map((step) => step.ended)).toEqual([2000, undefined]);
  expect(timeline.steps.map((step) => step.cut)).toEqual([true, undefined]);
});
