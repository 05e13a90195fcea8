import { FilePlus, Lock } from "lucide-react";
import { useState } from "react";
import { openProject } from "../../app/navigation";
import { call } from "../../backend";
import type { Project } from "../../backend/types";
import { Button } from "../../components/Button";
import { TextField } from "../../components/Fields";
import { FileBrowser } from "../../components/FileBrowser";
import { FormDialog } from "../../components/FormDialog";
import { OpenFile } from "./OpenFile";

export function Files({ project, path, line }: { project: Project; path?: string; line?: number }) {
  const { id, files } = project;
  const version = project.version ?? undefined;
  const [newPath, setNewPath] = useState<string>();
  const locked = files.filter((file) => file.locked).map((file) => file.path);
  const open = (path: string) => openProject(id, { tab: "files", path });
  const create = async (path: string) => {
    if (!files.some((file) => file.path === path))
      await call("edit_files", { id, edits: [{ path, text: "" }], base_version: version });
    open(path);
  };
  return (
    <>
      <FileBrowser
        files={files}
        open={path}
        onOpen={open}
        mark={(path) => locked.includes(path) && <Lock role="img" aria-hidden={false} aria-label="Locked" />}
        footer={
          <div className="tree-foot">
            <Button look="quiet" icon={FilePlus} onClick={() => setNewPath("")}>
              New file
            </Button>
          </div>
        }
      >
        {(shown) => (
          <OpenFile
            project={project}
            path={shown}
            line={shown === path ? line : undefined}
            locked={locked.includes(shown)}
          />
        )}
      </FileBrowser>
      {newPath !== undefined && (
        <FormDialog
          title="New file"
          verb="Create"
          onClose={() => setNewPath(undefined)}
          onSubmit={() => create(newPath.trim())}
        >
          <TextField label="Path" mono placeholder="docs/notes.md" value={newPath} onChange={setNewPath} />
        </FormDialog>
      )}
    </>
  );
}
