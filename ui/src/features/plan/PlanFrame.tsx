import { ArrowRight, ChevronDown, ChevronRight, CircleAlert, Plus, Redo2, Trash2, Undo2 } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useEffect, useRef, useState } from "react";
import { keysOf, useCommand } from "../../app/commands";
import { readDraft, writeDraft } from "../../app/drafts";
import { useAction } from "../../backend/useAction";
import { Button, IconButton } from "../../components/Button";
import { Problem } from "../../components/States";
import { begin, change, redo, undo } from "./history";
import "./plan.css";

/** A plan being edited, with undo. It is kept under `draft` until it is built. */
export function useEditing<T>(draft: string, original: T) {
  const [history, setHistory] = useState(() => {
    const kept = readDraft<T>(draft);
    return kept === undefined ? begin(original) : change(begin(original), kept, 0);
  });
  useEffect(() => writeDraft(draft, history.past.length > 0 ? history.now : undefined), [draft, history]);
  return {
    value: history.now,
    set: (value: T) => setHistory((old) => change(old, value, Date.now())),
    undo: history.past.length > 0 ? () => setHistory(undo) : undefined,
    redo: history.future.length > 0 ? () => setHistory(redo) : undefined,
    forget: () => writeDraft(draft, undefined),
  };
}

type Props = {
  editing: { undo?: () => void; redo?: () => void; forget: () => void };
  status: ReactNode;
  verb: string;
  /** Absent while the plan cannot be built. */
  onBuild?: () => Promise<unknown>;
  onCancel?: () => void;
  children: ReactNode;
};

export function PlanFrame({ editing, status, verb, onBuild, onCancel, children }: Props) {
  const build = useAction(async () => onBuild?.().then(editing.forget));
  useCommand("build", { title: verb, keys: "Enter", run: build.run });
  const onKeyDown = (event: KeyboardEvent) => {
    const keys = keysOf(event);
    if (keys !== "Z" && keys !== "Shift+Z" && keys !== "Y") return;
    event.preventDefault();
    event.stopPropagation();
    (keys === "Z" ? editing.undo : editing.redo)?.();
  };
  return (
    <div className="fill" onKeyDownCapture={onKeyDown}>
      {children}
      {build.error && (
        <div className="padded">
          <Problem error={build.error} />
        </div>
      )}
      <div className="bar plan-foot">
        <IconButton icon={Undo2} label="Undo" disabled={!editing.undo} onClick={editing.undo} />
        <IconButton icon={Redo2} label="Redo" disabled={!editing.redo} onClick={editing.redo} />
        <div className="grow small soft" role="status">
          {status}
        </div>
        {onCancel && (
          <Button look="quiet" onClick={onCancel}>
            Cancel the run
          </Button>
        )}
        <Button look="primary" disabled={!onBuild || build.busy} onClick={() => build.run()}>
          {verb}
          <ArrowRight />
        </Button>
      </div>
    </div>
  );
}

type AddProps = { noun: string; disabled?: boolean; onClick: () => void };

export function AddButton({ noun, disabled, onClick }: AddProps) {
  return (
    <Button look="quiet" icon={Plus} disabled={disabled} onClick={onClick}>
      Add {noun}
    </Button>
  );
}

type FoldProps = {
  title: string;
  detail: string;
  open: boolean;
  invalid?: boolean;
  onToggle: () => void;
  onRemove?: () => void;
  children: ReactNode;
};

/** One item of a plan: a line that opens into its form. */
export function Fold({ title, detail, open, invalid, onToggle, onRemove, children }: FoldProps) {
  const element = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (open) element.current?.scrollIntoView({ block: "nearest" });
  }, [open]);
  return (
    <div className="card fold" ref={element} data-invalid={invalid}>
      <div className="row">
        <button type="button" className="row grow" aria-expanded={open} onClick={onToggle}>
          {open ? <ChevronDown /> : <ChevronRight />}
          <strong className="clip">{title}</strong>
          <span className="clip grow soft small">{detail}</span>
          {invalid && (
            <CircleAlert className="fault" role="img" aria-hidden={false} aria-label="Has a fault" />
          )}
        </button>
        {onRemove && <IconButton icon={Trash2} label={`Remove ${title}`} onClick={onRemove} />}
      </div>
      {open && <div className="stack">{children}</div>}
    </div>
  );
}
