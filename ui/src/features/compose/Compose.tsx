import { ArrowRight } from "lucide-react";
import { lazy, Suspense, useRef, useState } from "react";
import { shortcut, useCommand } from "../../app/commands";
import { useDraft } from "../../app/drafts";
import { openProject } from "../../app/navigation";
import { call, useSignals } from "../../backend";
import type { RunOptions } from "../../backend/types";
import { useAction } from "../../backend/useAction";
import { useQuery } from "../../backend/useQuery";
import { Button } from "../../components/Button";
import { Problem } from "../../components/States";
import { AttachButton, AttachedFiles, useAttachments } from "./Attachments";
import "./compose.css";

// The prompt takes keys before the menus around it have loaded.
const Choices = lazy(() => import("./Choices"));
const SandboxNotice = lazy(() => import("./SandboxNotice"));
const GetModel = lazy(() => import("../settings/GetModel"));

const EXAMPLES = [
  [
    "Research and write",
    "Agents, no model needed",
    "A LangGraph team where one agent searches the web and another writes a brief",
  ],
  [
    "Summarise PDFs",
    "Agents, no model needed",
    "A CrewAI crew where one agent reads PDFs and another writes a summary to a file",
  ],
  [
    "Find duplicate files",
    "Code, with tests",
    "A Python command-line tool that finds duplicate files in a folder by their content",
  ],
] as const;

const NO_OPTIONS: RunOptions = {};

export function Compose() {
  const [prompt, setPrompt] = useDraft<string>("prompt", "");
  const [options, setOptions] = useDraft("options", NO_OPTIONS);
  const attachments = useAttachments("attachments");
  const [needsModel, setNeedsModel] = useState(false);
  const area = useRef<HTMLTextAreaElement>(null);
  const { kind, framework, language, tools } = options;
  const blank = prompt.trim() === "";
  const detection = useQuery("detect", blank ? null : { prompt, kind, framework, language, tools }, {
    refresh: "never",
    keep: true,
    delay: 80,
  });
  const detected = detection.data;

  const start = useAction(async (review_plan: boolean) => {
    const run = await call("start_run", { prompt, attachments: attachments.files, options, review_plan });
    setPrompt("");
    setOptions(NO_OPTIONS);
    attachments.clear();
    openProject(run.project);
  });
  useSignals((signal) => signal.type === "drop" && attachments.add.run(true));
  useCommand("generate", { title: "Generate", keys: "Enter", run: () => start.run(false) });
  useCommand("review", { title: "Review the plan first", keys: "Shift+Enter", run: () => start.run(true) });

  const edit = (text: string) => {
    setPrompt(text);
    if (start.error?.code !== "no_model") start.clear();
  };
  const getModel = needsModel || start.error?.code === "no_model";
  const error = attachments.add.error ?? start.error ?? detection.error;

  return (
    <div className="scroll">
      <div className="compose">
        <h1>
          <label htmlFor="prompt">What shall we build?</label>
        </h1>
        <p className="soft">
          Describe it. Tenon plans it, builds it, and shows you the evidence that it works.
        </p>
        <div className="composer">
          <textarea
            id="prompt"
            ref={area}
            // biome-ignore lint/a11y/noAutofocus: the prompt is what the window is opened for
            autoFocus
            data-autofocus
            rows={5}
            placeholder="A team of agents, a script, a tool, a server…"
            value={prompt}
            onChange={(event) => edit(event.target.value)}
          />
          <AttachedFiles attachments={attachments} />
          <div className="row wrap choices">
            <Suspense>
              <Choices
                detected={detected}
                options={options}
                onChange={setOptions}
                onGetModel={() => setNeedsModel(true)}
              />
            </Suspense>
          </div>
          <div className="row composer-foot">
            <AttachButton attachments={attachments} />
            <p className="clip grow soft small">
              {detected?.clues.length
                ? `Going by ${[...new Set(detected.clues.map((clue) => `“${clue.words}”`))].join(", ")}`
                : ""}
            </p>
            <Button disabled={start.busy} title={shortcut("Shift+Enter")} onClick={() => start.run(true)}>
              Review plan first
            </Button>
            <Button
              look="primary"
              disabled={start.busy}
              title={shortcut("Enter")}
              onClick={() => start.run(false)}
            >
              Generate
              <ArrowRight />
            </Button>
          </div>
        </div>
        {error && error.code !== "no_model" && <Problem error={error} />}
        <Suspense>
          {getModel && (
            <GetModel
              onReady={() => {
                setNeedsModel(false);
                setOptions({ ...options, no_llm: undefined });
                start.clear();
                area.current?.focus();
              }}
            />
          )}
          {detected?.kind === "code" && (
            <SandboxNotice language={detected.language ?? "python"} options={options} onChange={setOptions} />
          )}
        </Suspense>
        {blank && !getModel && (
          <ul className="examples" aria-label="Examples">
            {EXAMPLES.map(([title, needs, text]) => (
              <li key={title}>
                <button
                  type="button"
                  onClick={() => {
                    edit(text);
                    area.current?.focus();
                  }}
                >
                  <strong>{title}</strong>
                  <span className="soft small grow">{text}</span>
                  <span className="label">{needs}</span>
                </button>
              </li>
            ))}
          </ul>
        )}
      </div>
    </div>
  );
}
