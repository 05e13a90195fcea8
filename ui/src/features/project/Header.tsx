import {
  ArrowDownToLine,
  ChevronDown,
  Code,
  Copy,
  Ellipsis,
  FileArchive,
  Folder,
  FolderOpen,
  GitBranch,
  Pencil,
  RefreshCw,
  Trash2,
  Upload,
} from "lucide-react";
import { useState } from "react";
import { shortcut, useCommand } from "../../app/commands";
import { go, openProject } from "../../app/navigation";
import { useMadeWith, useShared } from "../../app/shared";
import { attempt } from "../../app/toasts";
import { call, native, onDesktop } from "../../backend";
import type { Project } from "../../backend/types";
import { Button, IconButton } from "../../components/Button";
import { ListField, TextField } from "../../components/Fields";
import { FormDialog } from "../../components/FormDialog";
import { ago } from "../../components/format";
import { Action, Dropdown, Separator } from "../../components/Menus";
import { VerdictBadge } from "../../components/Verdict";
import { trash } from "../library/actions";
import { StarButton } from "../library/StarButton";
import { exportAs, openInEditor, reportExport, reportUpdate, warnOfConflicts } from "./exporting";

export function Header({ project }: { project: Project }) {
  const { id, name, version, folders } = project;
  const [describing, setDescribing] = useState(false);
  const madeWith = useMadeWith();
  const facts = [
    madeWith(project),
    version && `Version ${version}`,
    ago(project.updated_at),
    ...project.tags,
  ];
  const remove = () => attempt(trash(project).then(() => go({ screen: "library" })));
  const duplicate = () => attempt(call("duplicate_project", { id }).then((copy) => openProject(copy.id)));
  useCommand("rename", { title: "Rename or tag this project", run: () => setDescribing(true) });
  useCommand("trash", { title: "Move this project to the trash", run: remove });

  return (
    <header className={version === null ? "screen-head ruled" : "screen-head"}>
      <div className="grow">
        <div className="row">
          <h1 className="clip" title={name}>
            {name}
          </h1>
          <VerdictBadge verdict={project.verdict} state={project.run?.state} />
        </div>
        <p className="clip soft small">{facts.filter(Boolean).join(" · ")}</p>
      </div>
      <div className="row head-tools">
        <StarButton project={project} />
        <Dropdown align="end" trigger={<IconButton icon={Ellipsis} label="More" />}>
          <Action icon={Pencil} onClick={() => setDescribing(true)}>
            Rename or tag…
          </Action>
          {version !== null && (
            <Action icon={Copy} onClick={duplicate}>
              Duplicate
            </Action>
          )}
          {version !== null && project.kind === "agents" && (
            <Action icon={RefreshCw} onClick={() => reportUpdate(call("rerender_project", { id }))}>
              Update to the newest templates
            </Action>
          )}
          {onDesktop && folders.length > 0 && (
            <>
              <Separator />
              <Action icon={FolderOpen} onClick={() => attempt(native("reveal", { id }))}>
                Show its folder
              </Action>
              <Action icon={Code} onClick={() => openInEditor(id)}>
                Open in editor
              </Action>
              <Action icon={ArrowDownToLine} onClick={() => reportUpdate(call("pull_project", { id }))}>
                Bring back edits from its folder
              </Action>
            </>
          )}
          <Separator />
          <Action icon={Trash2} onClick={remove}>
            Move to the trash
          </Action>
        </Dropdown>
      </div>
      {project.files.length > 0 && <Export project={project} />}
      {describing && <Describe project={project} onClose={() => setDescribing(false)} />}
    </header>
  );
}

function Export({ project: { id, name, folders, version } }: { project: Project }) {
  const format = useShared().settings?.export_format;
  const saveZip = () => {
    const saving = native("export_zip", { request: { id }, name });
    reportExport(onDesktop ? saving : saving.then(() => warnOfConflicts(id)).then(() => null));
  };
  const usual = onDesktop ? () => exportAs({ id }) : saveZip;
  useCommand("export", { title: "Export this project", keys: "E", run: usual });
  const look = version === null ? undefined : "primary";
  if (!onDesktop) {
    return (
      <Button look={look} icon={ArrowDownToLine} title={shortcut("E")} onClick={saveZip}>
        Download ZIP
      </Button>
    );
  }
  return (
    <div className="joined">
      <Button look={look} icon={Upload} title={shortcut("E")} onClick={usual}>
        {format === "zip" ? "Export ZIP" : "Export"}
      </Button>
      <Dropdown
        align="end"
        trigger={<Button look={look} icon={ChevronDown} aria-label="More ways to export" />}
      >
        <Action icon={Folder} onClick={() => exportAs({ id, format: "folder" })}>
          As a folder
        </Action>
        <Action icon={FileArchive} onClick={() => exportAs({ id, format: "zip" })}>
          As a ZIP
        </Action>
        <Action icon={GitBranch} onClick={() => exportAs({ id, format: "folder", git: true })}>
          As a git repository
        </Action>
        <Separator />
        {folders.map((folder) => (
          <Action
            key={folder.id}
            icon={RefreshCw}
            onClick={() => exportAs({ id, format: "folder", folder: folder.id })}
          >
            Update {folder.path}
          </Action>
        ))}
        <Action icon={Folder} onClick={() => reportExport(native("export_folder", { request: { id } }))}>
          Into another folder…
        </Action>
        <Action icon={FileArchive} onClick={saveZip}>
          Save the ZIP as…
        </Action>
      </Dropdown>
    </div>
  );
}

function Describe({ project, onClose }: { project: Project; onClose: () => void }) {
  const [name, setName] = useState(project.name);
  const [description, setDescription] = useState(project.description);
  const [tags, setTags] = useState(project.tags);
  return (
    <FormDialog
      title="Rename or tag"
      verb="Save"
      onClose={onClose}
      onSubmit={() => call("update_project", { id: project.id, name, description, tags })}
    >
      <TextField label="Name" value={name} onChange={setName} />
      <TextField label="Description" rows={3} value={description} onChange={setDescription} />
      <ListField label="Tags" help="Separate them with commas." value={tags} onChange={setTags} />
    </FormDialog>
  );
}
