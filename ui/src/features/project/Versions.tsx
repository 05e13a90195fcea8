import { Download, RotateCcw } from "lucide-react";
import { useState } from "react";
import { attempt, toast } from "../../app/toasts";
import { call, native, onDesktop } from "../../backend";
import type { Reply } from "../../backend/host";
import type { Project } from "../../backend/types";
import { useQuery } from "../../backend/useQuery";
import { Button, IconButton } from "../../components/Button";
import { FileBrowser } from "../../components/FileBrowser";
import { ago, money, sentence } from "../../components/format";
import { Chip, Dropdown, OneOf } from "../../components/Menus";
import { Empty, Loaded } from "../../components/States";
import { VerdictBadge } from "../../components/Verdict";
import { VirtualList } from "../../components/VirtualList";
import { Diff } from "../../editor";
import { warnOfConflicts } from "./exporting";

type Comparison = Reply<"compare_versions">;

export function Versions({ project: { id, name, version } }: { project: Project }) {
  const versions = useQuery("list_versions", { id });
  const [{ from, to }, setPair] = useState<{ from?: number; to: number }>({ to: version ?? 1 });
  const comparison = useQuery("compare_versions", { id, from, to }, { refresh: "never" });
  const base = from ?? comparison.data?.from;
  const restore = async () => {
    const restored = await call("restore_version", { id, version: to });
    toast({ title: `Restored version ${to} as version ${restored.version}`, tone: "good" });
  };
  const savePatch = async () => {
    const saved = await native("export_patch", { request: { id, from, to }, name });
    if (saved) {
      const tone = saved.withheld.length > 0 ? "warn" : "good";
      toast({ title: "Saved the patch", details: [saved.path, ...saved.withheld], tone });
    }
    if (saved || !onDesktop) await warnOfConflicts(id, to);
  };
  return (
    <Loaded query={versions}>
      {(versions) => (
        <div className="split">
          <div className="pane">
            <VirtualList label="Versions" count={versions.length} rowHeight={80}>
              {(index, main) => {
                const one = versions[index];
                return (
                  one && (
                    <button
                      type="button"
                      {...main}
                      className="version"
                      aria-current={one.number === to}
                      title={[one.note || one.prompt.slice(0, 500), one.model].filter(Boolean).join("\n")}
                      onClick={() => setPair({ to: one.number })}
                    >
                      <span className="row">
                        <strong className="clip grow">Version {one.number}</strong>
                        <VerdictBadge verdict={one.verdict} />
                      </span>
                      <span className="clip small">{one.note || one.prompt}</span>
                      <span className="clip soft small">
                        {[sentence(one.origin), ago(one.created_at), one.spend?.usd && money(one.spend.usd)]
                          .filter(Boolean)
                          .join(" · ")}
                      </span>
                    </button>
                  )
                );
              }}
            </VirtualList>
          </div>
          <div className="fill changes">
            <div className="bar">
              {versions.length > 1 ? (
                <Dropdown
                  trigger={
                    <Chip
                      label="Compared with"
                      shown={base ? `Version ${base}` : "Nothing"}
                      chosen={from !== undefined}
                    />
                  }
                >
                  <OneOf
                    value={String(base)}
                    choices={versions
                      .filter(({ number }) => number !== to)
                      .map(({ number }) => ({ value: String(number), label: `Version ${number}` }))}
                    onChange={(number) => setPair({ from: Number(number), to })}
                  />
                </Dropdown>
              ) : (
                <span className="soft small">Every refinement and edit adds a version here.</span>
              )}
              <span className="grow" />
              <IconButton icon={Download} label="Save as a patch" onClick={() => attempt(savePatch())} />
              {to !== version && (
                <Button icon={RotateCcw} onClick={() => attempt(restore())}>
                  Restore version {to}
                </Button>
              )}
            </div>
            <Loaded query={comparison}>{(comparison) => <Changes id={id} comparison={comparison} />}</Loaded>
          </div>
        </div>
      )}
    </Loaded>
  );
}

function Changes({ id, comparison }: { id: string; comparison: Comparison }) {
  const [open, setOpen] = useState<string>();
  const { changes } = comparison;
  if (changes.length === 0) return <Empty title="No file differs" />;
  const changeOf = (path: string) => changes.find((change) => change.path === path);
  const mark = (path: string) => {
    const { added, removed } = changeOf(path) ?? {};
    return (
      <span className="fixed counts">
        {added ? <ins>+{added}</ins> : null} {removed ? <del>−{removed}</del> : null}
      </span>
    );
  };
  return (
    <FileBrowser files={changes} open={open} onOpen={setOpen} mark={mark}>
      {(path) => {
        const change = changeOf(path);
        return (
          change &&
          (change.binary ? (
            <Empty title={`This binary file was ${change.change}`} />
          ) : (
            <FileChange id={id} comparison={comparison} change={change} />
          ))
        );
      }}
    </FileBrowser>
  );
}

function FileChange({
  id,
  comparison: { from, to },
  change: { path, change },
}: {
  id: string;
  comparison: Comparison;
  change: Comparison["changes"][number];
}) {
  const before = useQuery(
    "read_file",
    change === "added" || from === null ? null : { id, path, version: from },
    { refresh: "never" },
  );
  const after = useQuery("read_file", change === "removed" ? null : { id, path, version: to }, {
    refresh: "never",
  });
  const pending = change !== "added" && !before.data ? before : change === "removed" ? before : after;
  return (
    <Loaded query={pending}>
      {() => <Diff path={path} before={before.data?.text ?? ""} after={after.data?.text ?? ""} />}
    </Loaded>
  );
}
