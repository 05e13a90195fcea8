import { lazy } from "react";
import { openProject } from "../../app/navigation";
import type { RunInfo } from "../../backend/types";
import { Sheet } from "../../components/Tabs";
import { Spending } from "./Spending";

const Markdown = lazy(() => import("../../components/Markdown"));

/** What a run said in place of making a change: an answer, or a question of its own. */
export const replyOf = (run: RunInfo) =>
  run.state === "done" && !run.verdict ? (run.answer ?? run.questions?.[0]?.text) : undefined;

export function Reply({ run, text }: { run: RunInfo; text: string }) {
  const title = run.answer ? "Answer" : "A question for you";
  return (
    <Sheet label={title}>
      <div className="stack">
        <p className="soft prose">{run.prompt.slice(0, 1500)}</p>
        <h2>{title}</h2>
        <Markdown text={text} onOpenFile={(path) => openProject(run.project, { tab: "files", path })} />
        <p className="soft small">Nothing was changed.{run.answer ? "" : " Give your answer below."}</p>
        <Spending spend={run.spend} budget={run.budget} />
      </div>
    </Sheet>
  );
}
