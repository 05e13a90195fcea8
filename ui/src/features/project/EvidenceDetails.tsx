import type {
  Amendment,
  Assessment,
  Author,
  ChangedTest,
  ExampleResult,
  ExampleStatus,
  Finding,
  MutantScore,
  RequirementStatus,
} from "../../backend/types";
import { Button } from "../../components/Button";
import { count, sentence } from "../../components/format";
import type { Tone } from "../../components/Joint";
import { placeOf, Section } from "../../components/States";
import { TestLine } from "../run/TestResults";

type Opens = { onOpen: (path: string, line?: number) => void };

const TONES: Record<RequirementStatus, Tone> = {
  passed: "good",
  simulated: "warn",
  manual: "warn",
  untested: "warn",
  failed: "bad",
};
const EXAMPLES: Record<ExampleStatus, { tone: Tone; label: string }> = {
  passed: { tone: "good", label: "Passed" },
  asserted: { tone: "good", label: "Asserted by a test" },
  not_run: { tone: "warn", label: "Not checked" },
  failed: { tone: "bad", label: "Failed" },
};
const AUTHORS: Record<Author, string> = {
  judge: "By the judge, on appeal",
  tester: "By the Tester",
  writer: "By the Writer",
  user: "By you",
};

/** Longer lists are truncated; the rest is in the command line's output. */
const MAX_FINDINGS = 200;

function Place({ path, line, onOpen }: Opens & { path: string; line?: number | null }) {
  return (
    <button type="button" className="link mono" onClick={() => onOpen(path, line ?? undefined)}>
      {line ? `${path}:${line}` : path}
    </button>
  );
}

export function Requirements({
  assessment: { requirements, tests },
  onOpen,
}: Opens & { assessment: Assessment }) {
  if (requirements.length === 0) return null;
  const cases = new Map(tests?.tests.map((test) => [test.name, test]));
  return (
    <Section title="Requirements">
      <ul className="card rows">
        {requirements.map(({ id, text, status, tests, steps }) => (
          <li key={id + text} className="row top requirement">
            <code className="soft">{id}</code>
            <div className="stack tight grow">
              <p>{text}</p>
              {steps && <p className="soft small prose">To try it: {steps}</p>}
              {tests.length > 0 && (
                <details open={status === "failed"}>
                  <summary className="soft small">{count(tests.length, "test")}</summary>
                  <ul className="stack tight">
                    {tests.map((name) => {
                      const test = cases.get(name);
                      return test ? (
                        <TestLine key={name} test={test} onOpen={onOpen} />
                      ) : (
                        <li key={name} className="mono">
                          {name}
                        </li>
                      );
                    })}
                  </ul>
                </details>
              )}
            </div>
            <span className="badge" data-tone={TONES[status]}>
              {sentence(status)}
            </span>
          </li>
        ))}
      </ul>
    </Section>
  );
}

export function Examples({ examples }: { examples: ExampleResult[] }) {
  if (examples.length === 0) return null;
  return (
    <Section title="Your examples">
      <ul className="card rows">
        {examples.map(({ call, expected, actual, status, test }) => (
          <li key={[call, expected].join()} className="row top">
            <div className="stack tight grow">
              <code className="prose">
                {call} → {expected}
              </code>
              {status !== "passed" && actual !== null && (
                <p className="soft small prose">The code gave: {actual}</p>
              )}
              {test && <p className="soft small mono">{test}</p>}
            </div>
            <span className="badge" data-tone={EXAMPLES[status].tone}>
              {EXAMPLES[status].label}
            </span>
          </li>
        ))}
      </ul>
    </Section>
  );
}

export function SurvivingMutants({ score, onOpen }: Opens & { score: MutantScore | null }) {
  if (!score?.survivors.length) return null;
  return (
    <Section title="Faults that no test noticed">
      <p className="soft">
        Tenon broke the code on purpose {count(score.tried, "time")}, and the tests caught {score.caught}.
        These are the surviving mutants.
      </p>
      <ul className="card rows">
        {score.survivors.map(({ path, line, before, after }) => (
          <li key={[path, line, before, after].join()} className="stack tight">
            <Place path={path} line={line} onOpen={onOpen} />
            <code>
              <del>{before}</del> → <ins>{after}</ins>
            </code>
          </li>
        ))}
      </ul>
    </Section>
  );
}

type Accepts = { tests: ChangedTest[]; busy: boolean; onAccept: (names: string[]) => void };

export function ChangedTests({ tests, busy, onAccept }: Accepts) {
  if (tests.length === 0) return null;
  const open = tests.filter((test) => !test.accepted).map((test) => test.name);
  return (
    <Section
      title="Earlier tests that this change removed, skipped or altered"
      aside={
        open.length > 1 && (
          <Button disabled={busy} onClick={() => onAccept(open)}>
            Accept all {open.length}
          </Button>
        )
      }
    >
      <ul className="card rows">
        {tests.slice(0, MAX_FINDINGS).map(({ name, accepted }) => (
          <li key={name} className="row">
            <code className="prose grow">{name}</code>
            {accepted ? (
              <span className="badge" data-tone="good">
                Accepted
              </span>
            ) : (
              <Button disabled={busy} onClick={() => onAccept([name])}>
                Accept
              </Button>
            )}
          </li>
        ))}
      </ul>
    </Section>
  );
}

export function Amendments({ amendments, onOpen }: Opens & { amendments: Amendment[] }) {
  if (amendments.length === 0) return null;
  return (
    <Section title="Changes to locked tests">
      <ul className="card rows">
        {amendments.map(({ path, by, reason, before, after }) => (
          <li key={path + before + after} className="stack tight">
            <div className="row">
              <Place path={path} onOpen={onOpen} />
              <span className="soft small fixed">{AUTHORS[by]}</span>
            </div>
            <p className="prose">{reason}</p>
          </li>
        ))}
      </ul>
    </Section>
  );
}

export function FindingList({ findings, onOpen }: Opens & { findings: Finding[] }) {
  if (findings.length === 0) return null;
  const errorsFirst = findings.toSorted((a, b) => a.severity.localeCompare(b.severity));
  return (
    <Section
      title="Findings"
      aside={
        findings.length > MAX_FINDINGS && (
          <span className="soft small">
            The first {MAX_FINDINGS} of {findings.length}
          </span>
        )
      }
    >
      <ul className="card rows">
        {errorsFirst.slice(0, MAX_FINDINGS).map((finding) => (
          <li key={placeOf(finding) + finding.column + finding.message} className="row top">
            <div className="stack tight grow">
              <p className="prose">
                {finding.message} <span className="soft">{finding.hint}</span>
              </p>
              {finding.path && <Place path={finding.path} line={finding.line} onOpen={onOpen} />}
            </div>
            <span className="badge" data-tone={finding.severity === "error" ? "bad" : "warn"}>
              {sentence(finding.check)} {finding.severity}
            </span>
          </li>
        ))}
      </ul>
    </Section>
  );
}
