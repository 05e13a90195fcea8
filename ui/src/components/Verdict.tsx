import type { RunState, Verdict } from "../backend/types";
import { type Fit, Joint, type Tone } from "./Joint";

type Look = { name: string; tone: Tone; fit: Fit };

export const VERDICTS: Record<Verdict, Look> = {
  verified: { name: "Verified", tone: "good", fit: "tight" },
  validated: { name: "Validated", tone: "good", fit: "tight" },
  unproven: { name: "Unproven", tone: "warn", fit: "gap" },
  failing: { name: "Failing", tone: "bad", fit: "askew" },
  stopped: { name: "Stopped", tone: "plain", fit: "half" },
  unchecked: { name: "Unchecked", tone: "plain", fit: "drawn" },
};

const ACTIVE: Partial<Record<RunState, Look>> = {
  running: { name: "Running", tone: "plain", fit: "working" },
  waiting: { name: "To review", tone: "warn", fit: "half" },
};

/** A run that is under way is shown in place of the verdict that it will replace. */
export function lookOf(verdict: Verdict, state?: RunState | null): Look {
  return (state && ACTIVE[state]) || VERDICTS[verdict];
}

export function VerdictBadge({ verdict, state }: { verdict: Verdict; state?: RunState | null }) {
  const { name, tone, fit } = lookOf(verdict, state);
  return (
    <span className="badge" data-tone={tone}>
      <Joint fit={fit} tone={tone} size={12} />
      {name}
    </span>
  );
}
