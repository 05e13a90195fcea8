import { Square } from "lucide-react";
import { lazy, useState } from "react";
import { attempt } from "../../app/toasts";
import { call } from "../../backend";
import type { RunInfo } from "../../backend/types";
import { useAction } from "../../backend/useAction";
import { useQuery } from "../../backend/useQuery";
import { Button } from "../../components/Button";
import { TextFiles } from "../../components/FileBrowser";
import { duration, sentence } from "../../components/format";
import { Output, useFollow } from "../../components/Output";
import { Callout, Empty, Loaded, Problem } from "../../components/States";
import { Sheet, Tabs } from "../../components/Tabs";
import { Guidance } from "./Guidance";
import { Reply, replyOf } from "./Reply";
import { Resume } from "./Resume";
import { Spending } from "./Spending";
import { StepItem, useNow } from "./Steps";
import { summarise, TestResults } from "./TestResults";
import type { Timeline } from "./timeline";
import { useTimeline } from "./useTimeline";
import "./run.css";

const PlanReview = lazy(() => import("../plan/PlanReview"));

export function RunView({ id }: { id: string }) {
  const run = useQuery("get_run", { id });
  return (
    <Loaded query={run}>
      {(run) => {
        const reply = replyOf(run);
        if (reply) return <Reply run={run} text={reply} />;
        return run.state === "waiting" && run.plan ? (
          <PlanReview
            draft={`plan:${id}`}
            plan={run.plan}
            verb="Build it"
            onBuild={(plan) => call("resume_run", { id, plan })}
            onCancel={() => attempt(call("cancel_run", { id }))}
          />
        ) : (
          <Progress run={run} />
        );
      }}
    </Loaded>
  );
}

function Progress({ run }: { run: RunInfo }) {
  const { timeline, error } = useTimeline(run.id);
  const running = run.state === "running";
  const [chosen, setChosen] = useState<"output" | "files" | "tests">();
  const tab = chosen ?? (running ? "output" : "files");
  const cancel = useAction(() => call("cancel_run", { id: run.id }));
  const follow = useFollow<HTMLElement>(`${timeline.seq} ${run.state}`);
  const problem = cancel.error ?? error;
  const last = timeline.steps.at(-1);

  return (
    <>
      {run.state === "stopped" && (
        <div className="padded ruled stack">
          {run.error ? (
            <Problem error={run.error} />
          ) : (
            <Callout>This run was cut off. Its finished steps are kept, and are not paid for again.</Callout>
          )}
          <Resume run={run} />
        </div>
      )}
      <div className="split">
        <div className="pane timeline">
          {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a region that scrolls must be reachable by keyboard */}
          <section className="scroll padded stack" aria-label="Timeline" tabIndex={0} {...follow}>
            {timeline.opening.length > 0 && <p className="soft small prose">{timeline.opening.join("\n")}</p>}
            <ol>
              {timeline.steps.map((step) => (
                <StepItem
                  key={step.seq}
                  step={step}
                  state={
                    step.cut
                      ? "stopped"
                      : step !== last || run.state === "done"
                        ? "done"
                        : running
                          ? "running"
                          : "stopped"
                  }
                />
              ))}
            </ol>
            {running && timeline.wait && <Wait {...timeline.wait} />}
            {problem && <Problem error={problem} />}
          </section>
          <div className="run-foot stack">
            {running && <Guidance run={run.id} />}
            <Spending spend={run.spend} budget={run.budget} />
            {running && (
              <Button icon={Square} disabled={cancel.busy} onClick={() => cancel.run()}>
                Cancel the run
              </Button>
            )}
          </div>
        </div>
        <Tabs
          label="The run's work"
          tabs={{ output: "Model output", files: "Draft", tests: "Tests" }}
          value={tab}
          onChange={setChosen}
        >
          {tab === "output" && <ModelOutput call={timeline.call} running={running} />}
          {tab === "files" && <Draft id={run.id} />}
          {tab === "tests" &&
            (timeline.tests ? (
              <Sheet label="Tests">
                <div className="stack">
                  <h2>{summarise(timeline.tests).text}</h2>
                  <TestResults report={timeline.tests} />
                </div>
              </Sheet>
            ) : (
              <Empty title="No tests have run">Their results appear here after each round.</Empty>
            ))}
        </Tabs>
      </div>
    </>
  );
}

function Wait({ until, reason }: { until: number; reason: string }) {
  const left = until - useNow(true);
  return (
    <Callout tone="warn">
      <strong>{left > 0 ? `Trying again in ${duration(left)}` : "Trying again"}</strong>
      <p>{reason}</p>
    </Callout>
  );
}

function ModelOutput({ call, running }: { call: Timeline["call"]; running: boolean }) {
  const open = running && call?.open;
  if (!call || !(open || call.text))
    return <Empty title="No model is writing">A model's reply appears here while it is being written.</Empty>;
  return (
    <div className="fill padded stack stream">
      <p className="clip">
        <strong>{sentence(call.role)}</strong> <span className="soft small">{call.model}</span>
      </p>
      <Output
        label="Model output"
        follow
        text={call.text || "Waiting for the model. A local one can take minutes to read its request."}
      />
    </div>
  );
}

function Draft({ id }: { id: string }) {
  return <Loaded query={useQuery("run_files", { id })}>{(files) => <TextFiles files={files} />}</Loaded>;
}
