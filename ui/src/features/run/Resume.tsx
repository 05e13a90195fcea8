import { Play } from "lucide-react";
import { useState } from "react";
import { openSettings } from "../../app/navigation";
import { call } from "../../backend";
import type { RunInfo, RunOptions } from "../../backend/types";
import { useAction } from "../../backend/useAction";
import { Button } from "../../components/Button";
import { Problem } from "../../components/States";
import { GuidanceField, useGuidance } from "./Guidance";
import { BudgetChip, ModelChip } from "./RunChips";

/** Resumes a run, with another model, another budget or a word of guidance if the user likes. */
export function Resume({
  run,
  verb = "Resume",
  onResumed,
}: {
  run: RunInfo;
  verb?: string;
  onResumed?: () => void;
}) {
  const [options, setOptions] = useState<RunOptions>({});
  const [guidance, setGuidance] = useGuidance(run.id);
  const resume = useAction(async () => {
    await call("resume_run", { id: run.id, options, guidance: guidance.trim() || undefined });
    setGuidance("");
    onResumed?.();
  });
  return (
    <>
      <div className="row wrap">
        <Button look="primary" icon={Play} disabled={resume.busy} onClick={() => resume.run()}>
          {verb}
        </Button>
        <ModelChip
          kind="code"
          usual="As before"
          options={options}
          onChange={setOptions}
          onGetModel={() => openSettings("models")}
        />
        <BudgetChip usual={run.budget} options={options} onChange={setOptions} />
        <GuidanceField text={guidance} onChange={setGuidance} />
        {run.error?.kind === "unavailable" && (
          <Button onClick={() => openSettings("models")}>Open settings</Button>
        )}
      </div>
      {resume.error && <Problem error={resume.error} />}
    </>
  );
}
