import { lazy } from "react";
import { openProject } from "../../app/navigation";
import type { Project } from "../../backend/types";
import { useQuery } from "../../backend/useQuery";
import { Button } from "../../components/Button";
import { Empty, Loaded } from "../../components/States";
import { Sheet } from "../../components/Tabs";

const Markdown = lazy(() => import("../../components/Markdown"));

/** Rendering more than this at once would freeze the window; the editor takes any size. */
const MOST_CHARACTERS = 200_000;

export function Document({ project, path }: { project: Project; path: string }) {
  const file = useQuery(
    "read_file",
    { id: project.id, path, version: project.version ?? undefined },
    { refresh: "never" },
  );
  const open = (path: string) => openProject(project.id, { tab: "files", path });
  return (
    <Loaded query={file}>
      {({ text }) =>
        text === null || text.length > MOST_CHARACTERS ? (
          <Empty
            title="This file cannot be shown as a page"
            action={<Button onClick={() => open(path)}>Open the file</Button>}
          >
            It is too long, or it is not UTF-8 text.
          </Empty>
        ) : (
          <Sheet label={path}>
            <Markdown text={text} onOpenFile={open} />
          </Sheet>
        )
      }
    </Loaded>
  );
}
