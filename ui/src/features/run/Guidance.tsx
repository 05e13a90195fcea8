import { useDraft } from "../../app/drafts";
import { toast } from "../../app/toasts";
import { call } from "../../backend";
import { useAction } from "../../backend/useAction";
import { Button } from "../../components/Button";
import { Problem } from "../../components/States";

/** What the user has typed for a run and not yet sent. It stays if the run stops meanwhile. */
export const useGuidance = (run: string) => useDraft<string>(`guidance:${run}`, "");

export function GuidanceField({ text, onChange }: { text: string; onChange: (text: string) => void }) {
  return (
    <input
      className="input grow"
      aria-label="Guidance for the agents"
      placeholder="Add a word of guidance"
      value={text}
      onChange={(event) => onChange(event.target.value)}
    />
  );
}

/** Sends a word to a run that is under way. */
export function Guidance({ run }: { run: string }) {
  const [text, setText] = useGuidance(run);
  const send = useAction(async () => {
    await call("guide_run", { id: run, text });
    setText("");
    toast({ title: "The agents follow that from their next call on." });
  });
  return (
    <form className="stack" onSubmit={send.onSubmit}>
      <div className="row">
        <GuidanceField text={text} onChange={setText} />
        <Button type="submit" disabled={send.busy || text.trim() === ""}>
          Send
        </Button>
      </div>
      {send.error && <Problem error={send.error} />}
    </form>
  );
}
