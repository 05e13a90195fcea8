import { Annotation, Compartment, EditorState, StateEffect, type Text, Transaction } from "@codemirror/state";
import { Decoration, EditorView, WidgetType } from "@codemirror/view";
import { useEffect, useEffectEvent, useRef } from "react";
import { restoreLineEnds } from "./lineEnds";
import { basics, languageOf } from "./setup";

/** A remark shown under its line. */
export type Note = { line: number; text: string; tone: "warn" | "bad" };

type Props = {
  path: string;
  text: string;
  /** Without it the text is read-only. It gets a function, since a large text is slow to join on every key. */
  onChange?: (read: () => string) => void;
  notes?: Note[];
  line?: number;
  wrap?: boolean;
};

class NoteWidget extends WidgetType {
  constructor(readonly note: Note) {
    super();
  }

  override toDOM() {
    const element = Object.assign(document.createElement("div"), {
      className: "code-note",
      textContent: this.note.text,
    });
    element.dataset.tone = this.note.tone;
    return element;
  }
}

const lineAt = (doc: Text, line: number) => doc.line(Math.max(1, Math.min(line, doc.lines)));
const fromProps = Annotation.define<true>();
const noted = new Compartment();

export default function Editor({ path, text, onChange, notes, line, wrap }: Props) {
  const parent = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  const readOnly = !onChange;
  const changed = useEffectEvent((doc: Text) => onChange?.(() => restoreLineEnds(text, doc.toString())));
  const firstText = useEffectEvent(() => text);

  useEffect(() => {
    const made = new EditorView({
      parent: parent.current ?? undefined,
      doc: firstText(),
      extensions: [
        basics(path),
        noted.of([]),
        wrap ? EditorView.lineWrapping : [],
        EditorState.readOnly.of(readOnly),
        EditorView.updateListener.of(({ docChanged, transactions, state }) => {
          if (docChanged && !transactions.some((one) => one.annotation(fromProps))) changed(state.doc);
        }),
      ],
    });
    view.current = made;
    void languageOf(path, made.state.doc.length).then((language) => {
      if (view.current === made) made.dispatch({ effects: StateEffect.appendConfig.of(language) });
    });
    return () => {
      view.current = null;
      made.destroy();
    };
  }, [path, readOnly, wrap]);

  useEffect(() => {
    const editor = view.current;
    if (!editor) return;
    const [old, next] = [editor.state.doc.toString(), text.replace(/\r\n?/g, "\n")];
    if (old === next) return;
    // Replacing only what differs keeps the cursor and the scroll where they were.
    const shorter = Math.min(old.length, next.length);
    let [head, tail] = [0, 0];
    while (head < shorter && old[head] === next[head]) head++;
    while (tail < shorter - head && old.at(-1 - tail) === next.at(-1 - tail)) tail++;
    editor.dispatch({
      changes: { from: head, to: old.length - tail, insert: next.slice(head, next.length - tail) },
      annotations: [fromProps.of(true), Transaction.addToHistory.of(false)],
    });
  }, [text]);

  useEffect(() => {
    const decorations = EditorView.decorations.compute(["doc"], ({ doc }) => {
      const place = (note: Note) =>
        Decoration.widget({ widget: new NoteWidget(note), block: true, side: 1 }).range(
          lineAt(doc, note.line).to,
        );
      return Decoration.set((notes ?? []).map(place), true);
    });
    view.current?.dispatch({ effects: noted.reconfigure(decorations) });
  }, [notes]);

  useEffect(() => {
    if (!view.current || !line) return;
    const { from, to } = lineAt(view.current.state.doc, line);
    view.current.dispatch({
      selection: { anchor: from, head: to },
      effects: EditorView.scrollIntoView(from, { y: "center" }),
    });
    view.current.focus();
  }, [line]);

  return <div className="editor" ref={parent} />;
}
