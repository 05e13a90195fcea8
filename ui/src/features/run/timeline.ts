import type { RunEvent, Stage, TestReport } from "../../backend/types";

export type Step = {
  seq: number;
  stage: Stage;
  round: number | null;
  began: number;
  ended?: number;
  /** The run stopped during it. */
  cut?: boolean;
  events: RunEvent[];
};

export type Timeline = {
  /** The number of the last stored event. */
  seq: number;
  steps: Step[];
  /** Notes from before the first stage. */
  opening: string[];
  /** The model call in progress, or the last one, with the end of its reply. */
  call?: { role: string; model: string; text: string; open: boolean };
  wait?: { until: number; reason: string };
  tests?: TestReport;
};

export const EMPTY: Timeline = { seq: 0, steps: [], opening: [] };

/** A reply can be far longer than anyone watches, and laying all of it out would stall the page. */
const SHOWN_TEXT = 4000;

/** Whether events before this one are missing, so that it has to wait for them. */
export function isAhead(timeline: Timeline, event: RunEvent): boolean {
  return event.seq > timeline.seq + (event.kind === "delta" ? 0 : 1);
}

/** The timeline after one more event. One that it has already, or that is ahead, changes nothing. */
export function advance(timeline: Timeline, event: RunEvent): Timeline {
  const { call } = timeline;
  if (event.kind === "delta") {
    if (!call?.open || event.seq !== timeline.seq) return timeline;
    return {
      ...timeline,
      wait: undefined,
      call: { ...call, text: (call.text + event.text).slice(-SHOWN_TEXT) },
    };
  }
  if (event.seq !== timeline.seq + 1) return timeline;

  const next: Timeline = { ...timeline, seq: event.seq, steps: [...timeline.steps], wait: undefined };
  const last = next.steps.pop();
  const closes = event.kind === "stage" || event.kind === "ended";
  // A run whose process died leaves no event, and begins the same round again when it is resumed.
  const again =
    event.kind === "stage" &&
    event.round !== null &&
    event.stage === last?.stage &&
    event.round === last.round;
  const cut = last?.cut || again || (event.kind === "ended" && event.state === "stopped");
  if (last)
    next.steps.push(
      closes ? { ...last, ended: last.ended ?? event.at, cut } : { ...last, events: [...last.events, event] },
    );
  else if (event.kind === "note") next.opening = [...next.opening, event.text];

  if (event.kind === "stage")
    next.steps.push({ seq: event.seq, stage: event.stage, round: event.round, began: event.at, events: [] });
  if (event.kind === "tests") next.tests = event.report;
  if (event.kind === "call_started")
    next.call = { role: event.role, model: event.model, text: "", open: true };
  if (call && (event.kind === "call_finished" || event.kind === "ended"))
    next.call = { ...call, open: false };
  if (event.kind === "waiting") {
    next.wait = { until: event.at + event.seconds * 1000, reason: event.reason };
    next.call = call && { ...call, text: "" };
  }
  return next;
}
