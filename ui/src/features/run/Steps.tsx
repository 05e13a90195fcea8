import { Check, Pause, X } from "lucide-react";
import { memo, useEffect, useState } from "react";
import type { RunEvent, Stage } from "../../backend/types";
import { count, duration, money, sentence } from "../../components/format";
import { Joint } from "../../components/Joint";
import { summarise } from "./TestResults";
import type { Step } from "./timeline";

const STAGES: Record<Stage, string> = {
  plan: "Plan",
  render: "Build from templates",
  install: "Install dependencies",
  write_tests: "Write the tests",
  write_code: "Write the code",
  test: "Run the tests",
  repair: "Repair",
  compare: "Compare with independent drafts",
  review: "Review",
  check: "Check the evidence",
  save: "Save",
};

export function useNow(ticking: boolean): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = ticking ? setInterval(() => setNow(Date.now()), 1000) : undefined;
    return () => clearInterval(timer);
  }, [ticking]);
  return now;
}

type Props = { step: Step; state: "done" | "running" | "stopped" };

export const StepItem = memo(function StepItem({ step, state }: Props) {
  const now = useNow(state === "running");
  const report = step.events.findLast((event) => event.kind === "tests")?.report;
  const failed = step.stage === "test" && report && summarise(report).tone === "bad";
  const took = (step.ended ?? (state === "running" ? now : step.began)) - step.began;
  return (
    <li className="step" aria-current={state === "running" && "step"}>
      <span className="step-mark" data-tone={failed ? "bad" : state === "done" ? "good" : "plain"}>
        {state === "running" ? (
          <Joint fit="working" size={13} />
        ) : failed ? (
          <X />
        ) : state === "done" ? (
          <Check />
        ) : (
          <Pause />
        )}
      </span>
      <div className="grow">
        <div className="row">
          <strong>{STAGES[step.stage]}</strong>
          <span className="soft small grow">{step.round !== null && `round ${step.round}`}</span>
          <span className="soft small fixed">{took >= 1000 && duration(took)}</span>
        </div>
        <ul className="soft small">
          {step.events.map((event) => (
            <Line key={event.seq} event={event} />
          ))}
        </ul>
      </div>
    </li>
  );
});

function Line({ event }: { event: RunEvent }) {
  switch (event.kind) {
    case "note":
      return <li className="prose">{event.text}</li>;
    case "planned":
      return [
        ...event.repairs.map((repair) => `Repaired: ${repair}`),
        ...event.unmet.map((part) => `Not met: ${part}`),
      ].map((text) => <li key={text}>{text}</li>);
    case "waiting":
      return (
        <li>
          Waited {duration(event.seconds * 1000)}: {event.reason}
        </li>
      );
    case "call_finished":
      return (
        <li>
          {sentence(event.role)} · {count(event.input_tokens + event.output_tokens, "token")}
          {event.usd ? ` · ${money(event.usd)}` : ""}
        </li>
      );
    case "files":
      return (
        <li>
          {event.reason && <p>{event.reason}</p>}
          <code>{event.paths.length > 3 ? count(event.paths.length, "file") : event.paths.join(", ")}</code>
        </li>
      );
    case "tests": {
      const { text, tone } = summarise(event.report);
      return (
        <li className="toned" data-tone={tone}>
          {text}
        </li>
      );
    }
    default:
      return null;
  }
}
