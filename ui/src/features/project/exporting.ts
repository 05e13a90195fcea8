import { openSettings } from "../../app/navigation";
import { attempt, toast } from "../../app/toasts";
import { call, native } from "../../backend";
import type { Reply, Request } from "../../backend/host";
import { count } from "../../components/format";

type Conflict = { path: string; detail: string };

const conflictLines = (conflicts: Conflict[]) => conflicts.map(({ path, detail }) => `${path}: ${detail}`);

const NO_VERDICT = "These files have no verdict until the conflicts are resolved.";

/** For a patch or a download, whose reply is only the file. */
export async function warnOfConflicts(id: string, version?: number) {
  const conflicts = await call("version_conflicts", { id, version });
  if (conflicts.length === 0) return;
  toast({
    title: `Saved with ${count(conflicts.length, "conflict")}`,
    tone: "warn",
    details: [...conflictLines(conflicts), NO_VERDICT],
  });
}

/** Says where an export went, and offers to show it. */
export function reportExport(exporting: Promise<Reply<"export_project"> | null>) {
  const report = (exported: Reply<"export_project"> | null) => {
    if (!exported) return;
    const { id, format, path, conflicts, kept, notes } = exported;
    toast({
      title: conflicts.length > 0 ? `Exported with ${count(conflicts.length, "conflict")}` : "Exported",
      tone: conflicts.length > 0 ? "warn" : "good",
      details: [
        path,
        ...conflictLines(conflicts),
        ...(conflicts.length > 0 ? [NO_VERDICT] : []),
        ...(kept.length > 0 ? [`Kept your changes to ${count(kept.length, "file")}.`] : []),
        ...notes,
      ],
      actions: {
        "Show in folder": () => attempt(native("reveal_export", { path })),
        ...(format === "folder" && { "Open in editor": () => openInEditor(id) }),
      },
    });
  };
  attempt(exporting.then(report), { "Export settings": () => openSettings("general") });
}

export function exportAs(request: Request<"export_project">) {
  reportExport(native("export", { request }));
}

export function openInEditor(id: string) {
  attempt(native("open_in_editor", { id }), { "Choose an editor": () => openSettings("general") });
}

export function reportUpdate(updating: Promise<Reply<"pull_project">>) {
  const report = ({ version, changed, conflicts }: Reply<"pull_project">) =>
    toast({
      title: changed ? `Saved as version ${version}` : "Nothing has changed",
      tone: conflicts.length > 0 ? "warn" : "good",
      details: conflictLines(conflicts),
    });
  attempt(updating.then(report));
}
