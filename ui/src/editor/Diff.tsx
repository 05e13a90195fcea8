import { unifiedMergeView } from "@codemirror/merge";
import { EditorState } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { useEffect, useRef } from "react";
import { basics, languageOf } from "./setup";

export default function Diff({ path, before, after }: { path: string; before: string; after: string }) {
  const parent = useRef<HTMLDivElement>(null);
  useEffect(() => {
    let view: EditorView | undefined;
    let wanted = true;
    void languageOf(path, Math.max(before.length, after.length)).then((language) => {
      if (!wanted) return;
      view = new EditorView({
        parent: parent.current ?? undefined,
        doc: after,
        extensions: [
          basics(`Changes to ${path}`),
          language,
          EditorState.readOnly.of(true),
          EditorView.lineWrapping,
          unifiedMergeView({
            original: before,
            mergeControls: false,
            highlightChanges: before !== "",
            collapseUnchanged: { margin: 3 },
          }),
        ],
      });
    });
    return () => {
      wanted = false;
      view?.destroy();
    };
  }, [path, before, after]);
  return <div className="editor" ref={parent} />;
}
