import type { Reply } from "../../../backend/host";
import type { Finding, FrameworkFeature } from "../../../backend/types";
import type { DraftSpec, DraftTask } from "../draft";

/** What each form needs: the spec, the catalog, and what is wrong. */
export type Form = {
  spec: DraftSpec;
  catalog: Reply<"catalog">;
  findings: Finding[];
  set: (change: Partial<DraftSpec>) => void;
  /** The first error at a field, or inside it. */
  errorAt: (field: string) => string | undefined;
  /** Why the spec's framework cannot do this, or null if it can. */
  lacks: (feature: FrameworkFeature) => string | null;
};

/** The form of one item of a list. */
export type ItemForm = Form & { index: number };

/** A group of fields in a task's form. `at` is `errorAt` for the task's own fields. */
export type TaskFields = ItemForm & {
  task: DraftTask;
  edit: (change: Partial<DraftTask>) => void;
  at: (field: string) => string | undefined;
};

export const ids = (items: { id: string }[]) => items.map(({ id }) => id);
export const plain = (values: string[]) => values.map((value) => ({ value, label: value }));
