import { useMemo, useState } from "react";
import type { ProjectSpec } from "../../backend/types";
import { useQuery } from "../../backend/useQuery";
import { Button } from "../../components/Button";
import { TextFiles } from "../../components/FileBrowser";
import { count } from "../../components/format";
import { Callout, Findings, Loaded } from "../../components/States";
import { Tabs } from "../../components/Tabs";
import { Editor, type Note } from "../../editor";
import { type DraftSpec, readDraftSpec, withDefaults } from "./draft";
import { inWords, merged } from "./findings";
import { SpecForm } from "./forms/SpecForm";
import { Graph } from "./graph/Graph";
import { PlanFrame, useEditing } from "./PlanFrame";
import type { Review } from "./PlanReview";

/** Whichever side the user changed last is the plan; the engine derives the other from it. */
type Source = { spec: DraftSpec; text?: undefined } | { text: string; spec?: undefined };

export function SpecEditor({ original, draft, verb, onBuild, onCancel }: Review & { original: ProjectSpec }) {
  const editing = useEditing<Source>(draft, { spec: original });
  const source = editing.value;
  const typedIn = source.text !== undefined;
  const [good, setGood] = useState({ spec: original, text: "" });
  const shown = source.spec ?? good.spec;
  const spec = useMemo(() => withDefaults(shown), [shown]);
  const { spec: finished, faults } = useMemo(() => readDraftSpec(spec), [spec]);
  const check = useQuery(
    "check_spec",
    { ...(typedIn ? { text: source.text } : { spec: finished }), format: "yaml" },
    { refresh: "never", keep: true, delay: 120 },
  );
  if (faults.length === 0 && check.data?.spec && check.data.text !== null && check.data.text !== good.text)
    setGood({ spec: check.data.spec, text: check.data.text });

  const [tab, setTab] = useState<"graph" | "text" | "files">("graph");
  const [open, setOpen] = useState<string>();
  const found = check.error?.findings ?? check.data?.findings;
  const findings = useMemo(() => merged(faults, found ?? []), [faults, found]);
  const refused = faults.length > 0 || Boolean(check.error) || check.data?.spec === null;
  const repairs = check.data?.repairs ?? [];
  const notes = useMemo(
    () =>
      findings.flatMap((finding): Note[] => {
        const { line, severity } = finding;
        return line ? [{ line, text: inWords(finding), tone: severity === "error" ? "bad" : "warn" }] : [];
      }),
    [findings],
  );

  const status =
    findings.length > 0 ? (
      <div data-tone={refused ? "bad" : "warn"} className="toned">
        <Findings findings={findings.slice(0, 2)} />
        {findings.length > 2 && `and ${findings.length - 2} more`}
      </div>
    ) : (
      (check.error?.message ??
      repairs[0]?.message ??
      `${count(spec.agents.length, "agent")}, ${count(spec.tasks.length, "task")}, ${count(spec.tools.length, "tool")}`)
    );
  const build = () => onBuild({ kind: "agents", spec: finished });

  return (
    <PlanFrame
      editing={editing}
      status={status}
      verb={verb}
      onCancel={onCancel}
      onBuild={refused || (typedIn && !check.current) ? undefined : build}
    >
      <div className="split">
        <div className="pane spec-pane">
          <div className="scroll padded stack">
            {typedIn && refused && (
              <Callout tone="warn">
                The spec's text has a fault. The forms are disabled until you fix it or undo the change.
                <div className="row">
                  <Button onClick={editing.undo}>Revert the last change</Button>
                </div>
              </Callout>
            )}
            <fieldset disabled={typedIn && refused}>
              <SpecForm
                spec={spec}
                findings={typedIn ? [] : findings}
                open={open}
                onOpen={setOpen}
                onChange={(spec) => editing.set({ spec })}
              />
            </fieldset>
          </div>
        </div>
        <Tabs
          label="Views of the plan"
          tabs={{ graph: "Graph", text: "Spec", files: "Preview" }}
          value={tab}
          onChange={setTab}
        >
          {tab !== "graph" && refused && (tab === "files" || !typedIn) && (
            <p className="bar small soft">This is the last valid version of the plan.</p>
          )}
          {tab === "graph" && <Graph spec={spec} open={open} onOpen={setOpen} />}
          {tab === "text" && (
            <Editor
              path="spec.yaml"
              wrap
              text={source.text ?? good.text}
              notes={typedIn ? notes : undefined}
              onChange={(read) => editing.set({ text: read() })}
            />
          )}
          {tab === "files" && <Preview spec={good.spec} />}
        </Tabs>
      </div>
    </PlanFrame>
  );
}

function Preview({ spec }: { spec: ProjectSpec }) {
  const rendered = useQuery("render", { spec }, { refresh: "never", keep: true });
  return (
    <div className="fill preview">
      <Loaded query={rendered}>{({ files }) => <TextFiles files={files} />}</Loaded>
    </div>
  );
}
