import { ChevronDown, ChevronRight, File } from "lucide-react";
import { type ReactNode, Suspense, useMemo, useState } from "react";
import { Editor } from "../editor";
import { toggled } from "./Fields";
import { Empty, Loading } from "./States";
import { firstFile, treeRows, visibleRows } from "./tree";
import { VirtualList } from "./VirtualList";

type Props = {
  files: readonly { path: string }[];
  open?: string;
  onOpen: (path: string) => void;
  /** Shown beside a file's name. */
  mark?: (path: string) => ReactNode;
  footer?: ReactNode;
  children: (path: string) => ReactNode;
};

/** A tree of files beside the open one. */
export function FileBrowser({ files, open, onOpen, mark, footer, children }: Props) {
  const [closed, setClosed] = useState<string[]>([]);
  const all = useMemo(() => treeRows(files.map((file) => file.path)), [files]);
  const rows = useMemo(() => visibleRows(all, closed), [all, closed]);
  const path = files.some((file) => file.path === open) ? open : firstFile(all);
  if (path === undefined)
    return (
      <Empty title="No files yet" action={footer}>
        They appear here as they are written.
      </Empty>
    );
  return (
    <div className="split">
      <div className="pane">
        <VirtualList
          label="Files"
          count={rows.length}
          rowHeight={26}
          current={rows.findIndex((row) => row.path === path)}
        >
          {(index, main) => {
            const row = rows[index];
            if (!row) return null;
            const shut = closed.includes(row.path);
            const Icon = row.folder ? (shut ? ChevronRight : ChevronDown) : File;
            return (
              <button
                type="button"
                {...main}
                className="tree-row"
                title={row.path}
                style={{ paddingLeft: 6 + row.depth * 12 }}
                aria-expanded={row.folder ? !shut : undefined}
                aria-current={row.path === path}
                onClick={() => (row.folder ? setClosed(toggled(closed, row.path)) : onOpen(row.path))}
              >
                <Icon />
                <span className="clip grow">{row.name}</span>
                {!row.folder && mark?.(row.path)}
              </button>
            );
          }}
        </VirtualList>
        {footer}
      </div>
      <div className="fill" key={path}>
        <Suspense fallback={<Loading />}>{children(path)}</Suspense>
      </div>
    </div>
  );
}

/** Files that are not in the library: a preview, or a run's draft. */
export function TextFiles({ files }: { files: readonly { path: string; text: string | null }[] }) {
  const [open, setOpen] = useState<string>();
  return (
    <FileBrowser files={files} open={open} onOpen={setOpen}>
      {(path) => (
        <Editor
          path={path}
          text={files.find((file) => file.path === path)?.text ?? "(This file is not text.)"}
        />
      )}
    </FileBrowser>
  );
}
