import { ChevronDown, FileArchive, Folder, Search, Star, Trash2 } from "lucide-react";
import { type KeyboardEvent, startTransition, useRef, useState } from "react";
import { go } from "../../app/navigation";
import { useDisplayName } from "../../app/shared";
import { toast } from "../../app/toasts";
import { call, onDesktop } from "../../backend";
import type { Request } from "../../backend/host";
import { useQuery } from "../../backend/useQuery";
import { Button } from "../../components/Button";
import { type Choice, choicesOf } from "../../components/Fields";
import { FormDialog } from "../../components/FormDialog";
import { bytes, count } from "../../components/format";
import { Action, Chip, Dropdown, OneOf } from "../../components/Menus";
import { Empty } from "../../components/States";
import { VERDICTS } from "../../components/Verdict";
import { importProjects } from "./importing";
import { ProjectList } from "./ProjectList";
import "./library.css";

type Filters = Request<"list_projects">;

export default function Library() {
  const [filters, setFilters] = useState<Filters>({});
  const [emptying, setEmptying] = useState(false);
  const overview = useQuery("library_overview", {}).data;
  const name = useDisplayName();
  const set = (change: Filters) => setFilters((old) => ({ ...old, ...change }));
  const field = useRef<HTMLInputElement>(null);
  const clear = () => {
    if (field.current) field.current.value = "";
    setFilters({ trashed: filters.trashed });
  };
  const narrowed = Object.entries(filters).some(
    ([key, value]) => value && key !== "sort" && key !== "trashed",
  );
  const total = filters.trashed ? overview?.trashed : overview?.projects;

  const filter = (key: keyof Filters, label: string, offered: Choice[] = [], any = "Any") => {
    const value = String(filters[key] ?? "");
    const shown = offered.find((choice) => choice.value === value)?.label ?? (value || any);
    return (
      (offered.length > 0 || value) && (
        <Dropdown trigger={<Chip label={label} shown={shown} chosen={value !== ""} />}>
          <OneOf
            value={value}
            choices={[{ value: "", label: any }, ...offered]}
            onChange={(chosen) => set({ [key]: chosen || undefined })}
          />
        </Dropdown>
      )
    );
  };
  const enterList = (event: KeyboardEvent) => {
    if (event.key !== "ArrowDown") return;
    event.preventDefault();
    document.querySelector<HTMLElement>('[data-row][tabindex="0"]')?.focus();
  };
  const emptyTrash = async () => {
    const { projects, bytes_freed } = await call("empty_trash", {});
    toast({ title: `Deleted ${count(projects, "project")}`, details: [`${bytes(bytes_freed)} freed`] });
  };

  const empty = narrowed ? (
    <Empty title="Nothing matches" action={<Button onClick={clear}>Clear the search and filters</Button>}>
      The search covers names, prompts, descriptions and file paths.
    </Empty>
  ) : filters.trashed ? (
    <Empty title="The trash is empty">A deleted project waits here until you empty it.</Empty>
  ) : (
    <Empty
      title="No projects yet"
      action={
        <Button look="primary" onClick={() => go({ screen: "compose" })}>
          Describe a project
        </Button>
      }
    >
      Everything that you build is kept here, with all its versions. Drop a folder or a ZIP on the window to
      import it.
    </Empty>
  );

  return (
    <>
      <header className="screen-head">
        <h1 className="fixed">{filters.trashed ? "Trash" : "Library"}</h1>
        <span className="soft small grow clip">{total !== undefined && count(total, "project")}</span>
        <div className="search">
          <Search />
          <input
            ref={field}
            className="input"
            type="search"
            // biome-ignore lint/a11y/noAutofocus: the library is opened to find something
            autoFocus
            data-autofocus
            aria-label="Search the library"
            placeholder="Search"
            spellCheck={false}
            onKeyDown={enterList}
            // The field keeps its own text, so that a key never waits for the list.
            onChange={({ target: { value: query } }) => startTransition(() => set({ query }))}
          />
        </div>
        {filters.trashed ? (
          <Button look="danger" disabled={!total} onClick={() => setEmptying(true)}>
            Empty the trash
          </Button>
        ) : (
          <Dropdown
            align="end"
            trigger={
              <Button>
                Import <ChevronDown />
              </Button>
            }
          >
            {onDesktop && (
              <Action icon={Folder} onClick={() => importProjects("folder")}>
                A folder…
              </Action>
            )}
            <Action icon={FileArchive} onClick={() => importProjects("zip")}>
              A ZIP…
            </Action>
          </Dropdown>
        )}
      </header>
      <div className="row top filters ruled">
        <div className="row wrap grow">
          {filter("kind", "Kind", choicesOf({ agents: "Agents", code: "Code" }))}
          {filter(
            "verdict",
            "Verdict",
            Object.entries(VERDICTS).map(([value, look]) => ({ value, label: look.name })),
          )}
          {filter(
            "language",
            "Language",
            overview?.languages.map(({ value }) => ({ value, label: name("language", value) })),
          )}
          {filter(
            "framework",
            "Framework",
            overview?.frameworks.map(({ value }) => ({ value, label: name("framework", value) })),
          )}
          {filter(
            "tag",
            "Tag",
            overview?.tags.map(({ value }) => ({ value, label: value })),
          )}
          {filter(
            "sort",
            "Sort",
            choicesOf({ updated: "Last changed", created: "Newest", name: "Name" }),
            filters.query ? "Best match" : "Recent",
          )}
        </div>
        <Button
          look="quiet"
          icon={Star}
          aria-pressed={Boolean(filters.starred)}
          onClick={() => set({ starred: !filters.starred || undefined })}
        >
          Starred
        </Button>
        <Button
          look="quiet"
          icon={Trash2}
          aria-pressed={Boolean(filters.trashed)}
          onClick={() => set({ trashed: !filters.trashed || undefined })}
        >
          Trash
        </Button>
      </div>
      <ProjectList filters={filters} total={narrowed ? undefined : total} empty={empty} />
      {emptying && (
        <FormDialog
          title="Empty the trash?"
          verb="Delete for good"
          danger
          onSubmit={emptyTrash}
          onClose={() => setEmptying(false)}
        >
          <p>This deletes {count(total ?? 0, "project")} with every version, and cannot be undone.</p>
        </FormDialog>
      )}
    </>
  );
}
