import { openProject } from "../../app/navigation";
import { attempt, dismiss, toast } from "../../app/toasts";
import { native } from "../../backend";
import { count } from "../../components/format";

/** Imports what the user picks, or each of the things that were dropped. */
export function importProjects(from: "folder" | "zip" | "drop") {
  const working = from === "drop" ? toast({ title: "Importing…" }) : 0;
  const importOne = async () => {
    const imported = await native("import", { from }).catch((thrown) => {
      // One bad item of a drop does not hold up the others.
      if (from === "drop" && thrown?.code) importProjects(from);
      throw thrown;
    });
    if (!imported) return;
    const { id, name, files, left_out } = imported;
    const details = left_out.map(({ path, reason }) => `Left out ${path}: ${reason}`);
    toast({
      title: `Imported ${count(files.length, "file")} as ${name}`,
      details,
      tone: "good",
    });
    openProject(id);
    if (from === "drop") await importOne();
  };
  attempt(importOne().finally(() => dismiss(working)));
}
