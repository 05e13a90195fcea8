import { Check, CircleDashed, ShieldCheck, X } from "lucide-react";
import { create } from "zustand";
import { useCommand } from "../../app/commands";
import { openProject } from "../../app/navigation";
import { attempt } from "../../app/toasts";
import { call } from "../../backend";
import type { Basis, Evidence, EvidenceKind, Plan, Project } from "../../backend/types";
import { useQuery } from "../../backend/useQuery";
import { Button } from "../../components/Button";
import { count, money } from "../../components/format";
import { Joint } from "../../components/Joint";
import { Callout, Section } from "../../components/States";
import { Sheet } from "../../components/Tabs";
import { VERDICTS } from "../../components/Verdict";
import { Resume } from "../run/Resume";
import { summarise, TestResults } from "../run/TestResults";
import {
  Amendments,
  ChangedTests,
  Examples,
  FindingList,
  Requirements,
  SurvivingMutants,
} from "./EvidenceDetails";
import { Questions } from "./Questions";
import { Team } from "./Team";

const BASES: Record<Basis, string> = {
  plan: "Judged against the requirements below.",
  spec: "Judged against its spec.",
  tests_only: "Judged on its tests alone, since it has no plan.",
  change:
    "Judged on what changed. Anything that already failed before this change is listed, but does not affect the verdict.",
};

const EVIDENCE: Record<EvidenceKind, string> = {
  validators: "Static checks",
  tests: "Tests pass",
  locked_tests: "Tests are unchanged",
  earlier_tests: "Earlier tests stand",
  requirements: "Requirements are tested",
  stubs: "Tests fail without the code",
  mutants: "Tests notice faults",
  tampering: "No tampering",
  entry_point: "It starts",
  examples: "Your examples",
  review: "Review findings are fixed",
  agreement: "Independent drafts agree",
};

const STATUS = {
  holds: { tone: "good", Icon: Check, label: "Passed" },
  missing: { tone: "warn", Icon: CircleDashed, label: "Missing" },
  fails: { tone: "bad", Icon: X, label: "Failed" },
};

/** The projects that are being checked; a check goes on while the user is on another screen. */
const useChecking = create<Record<string, boolean>>(() => ({}));

function verify(id: string, accept?: string[]) {
  if (useChecking.getState()[id]) return;
  useChecking.setState({ [id]: true });
  const cancelled = (error: { kind?: string }) =>
    error.kind === "stopped" ? undefined : Promise.reject(error);
  attempt(
    call("verify", { id, accept })
      .catch(cancelled)
      .finally(() => useChecking.setState({ [id]: false })),
  );
}

export function VerdictTab({ project }: { project: Project }) {
  const { id, assessment, spend } = project;
  const { verdict, tests } = assessment;
  const plan = project.plan as Plan | null;
  const look = VERDICTS[verdict];
  const checking = useChecking((all) => all[id]);
  const open = (path: string, line?: number) => openProject(id, { tab: "files", path, line });
  const repairable = verdict === "failing" && project.kind === "code" && project.run?.state === "done";
  const run = useQuery("get_run", repairable ? { id } : null).data;
  useCommand("verify", { title: "Check this project again", run: () => verify(id) });
  const caveats = [
    ["Not met", assessment.unmet],
    ["To try by hand", assessment.manual],
    ["Tested only against a fake service", assessment.simulated],
  ] as const;
  const facts = [
    ["Request", project.prompt.slice(0, 1500)],
    ["Model", project.model],
    [
      "Cost",
      spend?.calls &&
        `${spend.usd === null ? "Price unknown" : money(spend.usd)} · ${count(spend.calls, "call")} · ${count(spend.input_tokens + spend.output_tokens, "token")}`,
    ],
    [
      "Sandbox",
      assessment.sandbox && [assessment.sandbox, assessment.guarantees.join(", ")].filter(Boolean).join(": "),
    ],
    ["Dependencies", assessment.dependencies.join(", ")],
  ] as const;

  return (
    <Sheet label="Verdict">
      <div className="stack">
        <div className="verdict" data-tone={look.tone}>
          <Joint fit={checking ? "working" : look.fit} tone={look.tone} size={52} />
          <div className="stack tight grow">
            <h2>{checking ? "Checking…" : look.name}</h2>
            <p>{assessment.summary}</p>
            {assessment.basis && <p className="soft small">{BASES[assessment.basis]}</p>}
          </div>
          {checking ? (
            <Button onClick={() => attempt(call("cancel_verify", { id }))}>Cancel the check</Button>
          ) : (
            <Button icon={ShieldCheck} onClick={() => verify(id)}>
              {verdict === "validated"
                ? "Run its tests"
                : verdict === "unchecked"
                  ? "Check it"
                  : "Check again"}
            </Button>
          )}
        </div>
        {run && (
          <Resume run={run} verb="Keep repairing" onResumed={() => openProject(id, { tab: "activity" })} />
        )}
        {project.run?.state === "stopped" && (
          <Callout>
            <p>
              The last run stopped before it made a version.{" "}
              <button type="button" className="link" onClick={() => openProject(id, { tab: "activity" })}>
                See why, or resume it
              </button>
            </p>
          </Callout>
        )}
        {assessment.without_isolation && (
          <Callout tone="warn">This evidence was gathered without a sandbox.</Callout>
        )}
        {caveats.map(
          ([title, items]) =>
            items.length > 0 && (
              <Callout key={title} tone="warn">
                <strong>{title}</strong>
                <p className="prose">{items.join("\n")}</p>
              </Callout>
            ),
        )}
      </div>
      {project.questions.length > 0 && <Questions project={project} />}
      <ChangedTests
        tests={assessment.changed_tests ?? []}
        busy={Boolean(checking)}
        onAccept={(names) => verify(id, names)}
      />
      {assessment.evidence.length > 0 && (
        <Section title="Evidence">
          <ul className="card rows">
            {assessment.evidence.map((evidence) => (
              <EvidenceRow key={evidence.kind + evidence.detail} evidence={evidence} />
            ))}
          </ul>
        </Section>
      )}
      <Sentences title="Assumed" sentences={assessment.assumptions} />
      <Sentences title="Skipped" sentences={assessment.skipped ?? []} />
      <FindingList findings={assessment.findings} onOpen={open} />
      {plan?.kind === "agents" && <Team id={id} spec={plan.spec} />}
      <Examples examples={assessment.examples} />
      <Requirements assessment={assessment} onOpen={open} />
      <SurvivingMutants score={assessment.mutants} onOpen={open} />
      <Amendments amendments={assessment.amendments} onOpen={open} />
      {tests && (
        <details open={summarise(tests).tone === "bad"} className="all-tests">
          <summary>
            <strong>{summarise(tests).text}</strong>
          </summary>
          <TestResults report={tests} onOpen={open} />
        </details>
      )}
      <dl className="facts">
        {facts.map(
          ([name, value]) =>
            Boolean(value) && (
              <div key={name}>
                <dt className="soft">{name}</dt>
                <dd className="prose">{value}</dd>
              </div>
            ),
        )}
      </dl>
    </Sheet>
  );
}

function Sentences({ title, sentences }: { title: string; sentences: string[] }) {
  if (sentences.length === 0) return null;
  return (
    <Section title={title}>
      <ul className="card rows">
        {sentences.map((sentence) => (
          <li key={sentence}>{sentence}</li>
        ))}
      </ul>
    </Section>
  );
}

function EvidenceRow({ evidence: { kind, status, detail } }: { evidence: Evidence }) {
  const { tone, Icon, label } = STATUS[status];
  return (
    <li className="row top evidence">
      <Icon className="toned" data-tone={tone} role="img" aria-hidden={false} aria-label={label} />
      <strong>{EVIDENCE[kind]}</strong>
      <span className="soft grow">{detail}</span>
    </li>
  );
}
