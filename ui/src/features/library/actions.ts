import { attempt, toast } from "../../app/toasts";
import { call } from "../../backend";
import type { ProjectSummary } from "../../backend/types";

export function toggleStar({ id, starred }: ProjectSummary) {
  attempt(call("update_project", { id, starred: !starred }));
}

export function untrash(id: string) {
  attempt(call("untrash_project", { id }));
}

export async function trash({ id, name }: ProjectSummary) {
  await call("trash_project", { id });
  toast({ title: `Moved ${name} to the trash`, actions: { Undo: () => untrash(id) } });
}
