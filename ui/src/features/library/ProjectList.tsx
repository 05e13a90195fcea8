import { Trash2 } from "lucide-react";
import { memo, type ReactNode, useCallback, useState } from "react";
import { openProject } from "../../app/navigation";
import { useMadeWith } from "../../app/shared";
import { attempt } from "../../app/toasts";
import type { Request } from "../../backend/host";
import type { ProjectSummary } from "../../backend/types";
import { useQuery } from "../../backend/useQuery";
import { IconButton } from "../../components/Button";
import { ago, count } from "../../components/format";
import { Loaded } from "../../components/States";
import { VerdictBadge } from "../../components/Verdict";
import { VirtualList } from "../../components/VirtualList";
import { trash, untrash } from "./actions";
import { StarButton } from "./StarButton";

/** Only the page in view and its two neighbours are held, however large the library is. */
const PAGE = 40;

type Props = { filters: Request<"list_projects">; total?: number; empty: ReactNode };

export function ProjectList({ filters, total, empty }: Props) {
  const search = JSON.stringify(filters);
  const [view, setView] = useState({ search, offset: 0 });
  const wanted = view.search === search ? view.offset : 0;
  const page = useQuery("list_projects", { ...filters, offset: wanted, limit: 3 * PAGE }, { keep: true });
  const onFirstRow = useCallback(
    (row: number) => {
      const offset = Math.max(0, Math.floor(row / PAGE) - 1) * PAGE;
      setView((old) => (old.search === search && old.offset === offset ? old : { search, offset }));
    },
    [search],
  );
  const offset = page.asked?.offset ?? 0;
  return (
    <Loaded query={page}>
      {({ projects, more }) => {
        const known = offset + projects.length;
        if (known === 0) return empty;
        return (
          <VirtualList
            subject={search}
            label="Projects"
            count={more ? Math.max(total ?? 0, known + 1) : known}
            rowHeight={58}
            onFirstRow={onFirstRow}
          >
            {(index, main) => {
              const project = projects[index - offset];
              return project ? <Row project={project} {...main} /> : <div className="project-row unread" />;
            }}
          </VirtualList>
        );
      }}
    </Loaded>
  );
}

const Row = memo(function Row({ project, ...main }: { project: ProjectSummary; tabIndex: number }) {
  const madeWith = useMadeWith();
  const trashed = project.trashed_at !== null;
  const caveats = (["unmet", "manual", "simulated"] as const).filter((kind) => project[kind].length > 0);
  const asked = project.questions.length > 0 ? [count(project.questions.length, "question")] : [];
  const about = (
    <>
      <span className="grow">
        <span className="row">
          <strong className="clip">{project.name}</strong>
          {project.tags.slice(0, 3).map((tag) => (
            <span key={tag} className="tag clip">
              {tag}
            </span>
          ))}
        </span>
        <span className="clip soft small description">{project.description}</span>
      </span>
      <span className="clip soft small made-with">{madeWith(project)}</span>
      <span className="standing">
        <VerdictBadge verdict={project.verdict} state={project.run?.state} />
        <span className="clip label">
          {[...asked, ...caveats.map((kind) => `${project[kind].length} ${kind}`)].join(", ")}
        </span>
      </span>
      <span className="soft small fixed changed">{ago(project.trashed_at ?? project.updated_at)}</span>
    </>
  );
  if (trashed) {
    return (
      <div className="project-row">
        <div className="about">{about}</div>
        <button type="button" {...main} className="button" onClick={() => untrash(project.id)}>
          Put back
        </button>
      </div>
    );
  }
  return (
    <div className="project-row">
      <button type="button" {...main} className="about" onClick={() => openProject(project.id)}>
        {about}
      </button>
      <StarButton project={project} />
      <IconButton icon={Trash2} label="Move to the trash" onClick={() => attempt(trash(project))} />
    </div>
  );
});
