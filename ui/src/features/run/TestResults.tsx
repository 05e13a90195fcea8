import { Check, Minus, X } from "lucide-react";
import { useState } from "react";
import type { TestCase, TestReport, TestStatus } from "../../backend/types";
import { Button } from "../../components/Button";
import { count } from "../../components/format";
import type { Tone } from "../../components/Joint";
import { Output } from "../../components/Output";

const UNFINISHED: Record<Exclude<TestStatus, "finished">, string> = {
  build_failed: "The code or its tests did not build",
  timed_out: "The tests ran out of time",
  crashed: "The test runner crashed",
  no_report: "The test runner left no report",
  no_tests: "No test ran",
};

export function summarise({ status, tests }: TestReport): { text: string; tone: Tone } {
  if (status !== "finished") return { text: UNFINISHED[status], tone: "bad" };
  const passed = tests.filter(({ outcome }) => outcome === "passed").length;
  const failed = tests.filter(({ outcome }) => outcome === "failed").length;
  if (failed > 0) return { text: `${failed} of ${count(tests.length, "test")} failed`, tone: "bad" };
  if (passed < tests.length)
    return { text: `${passed} of ${count(tests.length, "test")} passed`, tone: "warn" };
  return { text: `${count(passed, "test")} passed`, tone: "good" };
}

type Opens = { onOpen?: (path: string, line?: number) => void };

export function TestLine({ test, onOpen }: Opens & { test: TestCase }) {
  const [tone, Icon] =
    test.outcome === "passed" ? ["good", Check] : test.outcome === "failed" ? ["bad", X] : ["warn", Minus];
  const { path, line } = test;
  return (
    <li className="row top">
      <Icon
        className="toned"
        data-tone={tone}
        role="img"
        aria-hidden={false}
        aria-label={test.outcome.replace("_", " ")}
      />
      <div className="stack tight grow">
        {onOpen && path ? (
          <button type="button" className="mono test-name" onClick={() => onOpen(path, line ?? undefined)}>
            {test.name}
          </button>
        ) : (
          <code className="test-name">{test.name}</code>
        )}
        {test.message && <Output label={`Message of ${test.name}`} text={test.message} />}
      </div>
    </li>
  );
}

const AT_ONCE = 100;

export function TestResults({ report, onOpen }: Opens & { report: TestReport }) {
  const [shown, setShown] = useState(AT_ONCE);
  const tests = report.tests.toSorted(
    (a, b) => Number(a.outcome === "passed") - Number(b.outcome === "passed"),
  );
  return (
    <div className="stack">
      <ul className="stack tight">
        {tests.slice(0, shown).map((test) => (
          <TestLine key={test.name} test={test} onOpen={onOpen} />
        ))}
      </ul>
      {tests.length > shown && (
        <Button onClick={() => setShown(shown + 5 * AT_ONCE)}>
          Show more of the {count(tests.length, "test")}
        </Button>
      )}
      {report.output && (
        <details open={report.status !== "finished"}>
          <summary className="soft small">What the runner printed</summary>
          <Output label="What the runner printed" text={report.output} />
        </details>
      )}
    </div>
  );
}
