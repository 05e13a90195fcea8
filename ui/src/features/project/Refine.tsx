import { Popover } from "@base-ui/react/popover";
import { SlidersHorizontal } from "lucide-react";
import { useState } from "react";
import { useCommand } from "../../app/commands";
import { useDraft } from "../../app/drafts";
import { openProject, openSettings } from "../../app/navigation";
import { call } from "../../backend";
import type { Project, RunOptions } from "../../backend/types";
import { useAction } from "../../backend/useAction";
import { Button, IconButton } from "../../components/Button";
import { ListField, Switch } from "../../components/Fields";
import { Problem } from "../../components/States";
import { AttachButton, AttachedFiles, useAttachments } from "../compose/Attachments";
import { BudgetChip, ModelChip } from "../run/RunChips";

export function Refine({ project: { id, kind } }: { project: Project }) {
  const [prompt, setPrompt] = useDraft<string>(`refine:${id}`, "");
  const attachments = useAttachments(`refine-attachments:${id}`);
  const [options, setOptions] = useState<RunOptions>({});
  const [only, setOnly] = useState<string[]>([]);
  const [review, setReview] = useState(false);
  const refine = useAction(async () => {
    await call("start_run", {
      project: id,
      prompt,
      attachments: attachments.files,
      options,
      only,
      review_plan: review,
    });
    setPrompt("");
    attachments.clear();
    openProject(id, { tab: "activity" });
  });
  useCommand("refine", {
    title: "Refine this project",
    keys: "I",
    run: () => document.getElementById("refine")?.focus(),
  });
  const chips = { kind, options, onChange: setOptions };
  const error = attachments.add.error ?? refine.error;
  return (
    <form className="refine stack" onSubmit={refine.onSubmit}>
      {error && (
        <Problem error={error}>
          {error.code === "no_model" && <Button onClick={() => openSettings("models")}>Add a model</Button>}
        </Problem>
      )}
      <AttachedFiles attachments={attachments} />
      <div className="row">
        <textarea
          id="refine"
          className="input"
          aria-label="Describe a change"
          placeholder={
            kind === "code"
              ? "Describe a change, or ask about the code."
              : "Describe a change. It becomes a new version."
          }
          rows={Math.min(6, prompt.split("\n").length)}
          value={prompt}
          onChange={(event) => setPrompt(event.target.value)}
          onKeyDown={(event) =>
            event.key === "Enter" &&
            !event.shiftKey &&
            !event.nativeEvent.isComposing &&
            refine.onSubmit(event)
          }
        />
        <AttachButton attachments={attachments} />
        <Popover.Root>
          <Popover.Trigger render={<IconButton icon={SlidersHorizontal} label="Options for this change" />} />
          <Popover.Portal>
            <Popover.Positioner className="floating" side="top" align="end" sideOffset={8}>
              <Popover.Popup className="popup padded stack" aria-label="Options for this change">
                <div className="row wrap">
                  <ModelChip {...chips} kind="code" onGetModel={() => openSettings("models")} />
                  <BudgetChip {...chips} />
                </div>
                {kind === "code" && (
                  <ListField
                    label="Only these files may change"
                    placeholder="src/**"
                    rows={2}
                    mono
                    value={only}
                    onChange={setOnly}
                  />
                )}
                <Switch label="Review the plan first" checked={review} onChange={setReview} />
              </Popover.Popup>
            </Popover.Positioner>
          </Popover.Portal>
        </Popover.Root>
        <Button type="submit" disabled={refine.busy || prompt.trim() === ""}>
          Refine
        </Button>
      </div>
    </form>
  );
}
