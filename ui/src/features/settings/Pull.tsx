import { Download } from "lucide-react";
import { useState } from "react";
import { create } from "zustand";
import { attempt, toast } from "../../app/toasts";
import { call, subscribe } from "../../backend";
import { useQuery } from "../../backend/useQuery";
import { Button } from "../../components/Button";
import { TextField } from "../../components/Fields";
import { bytes } from "../../components/format";
import { Meter } from "../../components/States";

/** The download in progress, which goes on while the user is on other screens. */
const usePull = create<{ pull?: { name: string; status: string; done: number; total: number | null } }>(
  () => ({}),
);

subscribe((signal) => {
  for (const notice of signal.type === "notices" ? signal.notices : []) {
    if (notice.type === "download" && notice.name === usePull.getState().pull?.name)
      usePull.setState({ pull: notice });
  }
});

async function download(model: string) {
  usePull.setState({ pull: { name: model, status: "Starting", done: 0, total: null } });
  try {
    await call("pull_model", { model });
    toast({ title: `${model} is ready`, tone: "good" });
  } catch (thrown) {
    if ((thrown as { kind?: string }).kind !== "stopped") throw thrown;
  } finally {
    usePull.setState({ pull: undefined });
  }
}

/** Fetches a model into Ollama, by default one that fits this computer. */
export function Pull() {
  const { pull } = usePull();
  const { data: advice, error } = useQuery("suggest_model", {}, { refresh: "never" });
  const [typed, setTyped] = useState<string>();
  const suggestion = advice?.suggestion;
  const model = typed ?? suggestion?.model ?? "";
  if (pull) {
    return (
      <div className="stack tight">
        <div className="row">
          <span className="grow">
            <strong>{pull.name}</strong>{" "}
            <span className="soft small">
              {pull.total ? `${bytes(pull.done)} of ${bytes(pull.total)}` : pull.status}
            </span>
          </span>
          <Button onClick={() => attempt(call("cancel_pull", { model: pull.name }))}>Cancel</Button>
        </div>
        <Meter label="Download" value={pull.done} max={pull.total ?? 0} />
      </div>
    );
  }
  // Wait for the suggestion: if it arrived later, it would mix with what the user is typing.
  if (!advice && !error) return null;
  const help =
    advice &&
    (suggestion
      ? `${suggestion.model} (${bytes(suggestion.download_bytes)}) fits this computer's ${bytes(advice.memory_bytes)} of memory.`
      : "This computer has too little memory for a model that can program.");
  return (
    <div className="stack">
      <TextField label="Model to download" mono help={help} value={model} onChange={setTyped} />
      <div className="row">
        <Button
          icon={Download}
          disabled={model.trim() === ""}
          onClick={() => attempt(download(model.trim()))}
        >
          Download
        </Button>
      </div>
    </div>
  );
}
