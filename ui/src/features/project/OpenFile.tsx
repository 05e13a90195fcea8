import { Trash2 } from "lucide-react";
import { useEffect, useMemo, useRef, useState } from "react";
import { shortcut, useCommand } from "../../app/commands";
import { readDraft, writeDraft } from "../../app/drafts";
import { call } from "../../backend";
import type { Assessment, Project } from "../../backend/types";
import { useAction } from "../../backend/useAction";
import { useQuery } from "../../backend/useQuery";
import { Button, IconButton } from "../../components/Button";
import { TextField } from "../../components/Fields";
import { FormDialog } from "../../components/FormDialog";
import { bytes } from "../../components/format";
import { Empty, Loaded, Problem } from "../../components/States";
import { Editor, type Note } from "../../editor";

/** Unsaved text, with the version that it was typed over, so that the engine can refuse a stale edit. */
type Draft = { text: string; base?: number };

/** A text this long is kept when typing pauses, not at every key. */
const LONG = 100_000;

function notesOn({ mutants, findings, tests }: Assessment, path: string): Note[] {
  const all = [
    ...(mutants?.survivors ?? []).map(
      (one) => ({ ...one, tone: "warn", text: `No test noticed ${one.before} → ${one.after}` }) as const,
    ),
    ...findings.map(
      (one) => ({ ...one, tone: one.severity === "error" ? "bad" : "warn", text: one.message }) as const,
    ),
    ...(tests?.tests ?? [])
      .filter(({ outcome }) => outcome === "failed")
      .map((one) => ({ ...one, tone: "bad", text: one.message?.slice(0, 400) ?? "Failed" }) as const),
  ];
  return all.flatMap(({ path: at, line, tone, text }) => (at === path && line ? [{ line, tone, text }] : []));
}

export function OpenFile({
  project,
  path,
  line,
  locked,
}: {
  project: Project;
  path: string;
  line?: number;
  locked: boolean;
}) {
  const { id, assessment } = project;
  const version = project.version ?? undefined;
  const key = `file:${id}:${path}`;
  const file = useQuery("read_file", { id, path, version }, { refresh: "never", keep: true });
  // The text passed to the editor. The editor keeps later edits itself, and `typed` reads them.
  const [given, setGiven] = useState(() => readDraft<Draft>(key));
  const [dirty, setDirty] = useState(given !== undefined);
  const [discards, setDiscards] = useState(0);
  const [asking, setAsking] = useState<"amend" | "delete">();
  const [reason, setReason] = useState("");
  const typed = useRef<() => Draft>(undefined);
  const timer = useRef<number>(undefined);
  const notes = useMemo(() => (dirty ? [] : notesOn(assessment, path)), [assessment, path, dirty]);

  useEffect(() => {
    const keep = () => typed.current && writeDraft(key, typed.current());
    window.addEventListener("pagehide", keep);
    return () => {
      window.removeEventListener("pagehide", keep);
      keep();
    };
  }, [key]);

  const onChange = (read: () => string) => {
    const over = given ?? { text: file.data?.text ?? "", base: file.asked?.version ?? version };
    typed.current = () => ({ text: read(), base: over.base });
    setGiven(over);
    setDirty(true);
    const keep = () => typed.current && writeDraft(key, typed.current());
    clearTimeout(timer.current);
    if (over.text.length < LONG) keep();
    else timer.current = window.setTimeout(keep, 1500);
  };
  const forget = () => {
    typed.current = undefined;
    writeDraft(key, undefined);
    setGiven(undefined);
    setDirty(false);
  };
  const store = async () => {
    const draft = typed.current?.() ?? given;
    if (!draft) return;
    const { text, base } = draft;
    const saved = await (locked
      ? call("amend_test", { project: id, path, text, reason })
      : call("edit_files", { id, edits: [{ path, text }], base_version: base }));
    // What was typed while it was being saved is still unsaved.
    const since = typed.current?.().text ?? text;
    if (since === text) return forget();
    setGiven({ text: since, base: saved.version ?? undefined });
    typed.current = () => ({ text: since, base: saved.version ?? undefined });
  };
  const save = useAction(async () => (locked ? dirty && setAsking("amend") : store()));
  useCommand("save", { title: "Save this file", keys: "S", run: save.run });
  const discard = () => {
    forget();
    save.clear();
    setDiscards(discards + 1);
  };

  return (
    <>
      <div className="bar">
        <code className="clip">{path}</code>
        <span className="clip grow soft small">
          {locked ? "Locked: a change is recorded as an amendment" : file.data && bytes(file.data.size)}
        </span>
        {dirty ? (
          <>
            <Button look="quiet" onClick={discard}>
              Discard
            </Button>
            <Button look="primary" title={shortcut("S")} disabled={save.busy} onClick={() => save.run()}>
              {locked ? "Amend the test…" : "Save as a new version"}
            </Button>
          </>
        ) : (
          !locked && <IconButton icon={Trash2} label="Delete this file" onClick={() => setAsking("delete")} />
        )}
      </div>
      {save.error && (
        <div className="padded">
          <Problem error={save.error} />
        </div>
      )}
      <Loaded query={file}>
        {({ text, base64 }) => {
          const image = /\.(png|jpe?g|gif|webp)$/i.exec(path)?.[1];
          if (text !== null)
            return (
              <Editor
                key={discards}
                path={path}
                text={given?.text ?? text}
                notes={notes}
                line={line}
                onChange={onChange}
              />
            );
          if (image && base64)
            return <img className="picture" alt={path} src={`data:image/${image};base64,${base64}`} />;
          return <Empty title="This file is not UTF-8 text">It is kept and exported byte for byte.</Empty>;
        }}
      </Loaded>
      {asking === "amend" && (
        <FormDialog
          title="Amend a locked test"
          verb="Amend"
          onSubmit={store}
          onClose={() => setAsking(undefined)}
        >
          <TextField
            label="Why does the test change?"
            help="The receipt records this, and the verdict shows it."
            value={reason}
            onChange={setReason}
          />
        </FormDialog>
      )}
      {asking === "delete" && (
        <FormDialog
          title="Delete this file?"
          verb="Delete"
          danger
          onSubmit={() => call("edit_files", { id, edits: [{ path, text: null }], base_version: version })}
          onClose={() => setAsking(undefined)}
        >
          <p>
            A new version will be without <code>{path}</code>. Earlier versions keep it.
          </p>
        </FormDialog>
      )}
    </>
  );
}
