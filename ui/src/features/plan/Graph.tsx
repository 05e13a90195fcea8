import dagre from "@dagrejs/dagre";
import { Hand, Wrench } from "lucide-react";
import { useMemo } from "react";
import type { ProjectSpec } from "../../backend/types";
import { Empty } from "../../components/States";

const [WIDTH, HEIGHT] = [184, 62];

/** Past this many, a drawing is slower to lay out than it is useful. */
const MOST_TASKS = 150;

type Point = { x: number; y: number };
type Link = { from: string; to: string; label: string; kind: "after" | "branch" | "loop" };

function linksOf(spec: ProjectSpec): Link[] {
  const links = spec.tasks.flatMap(({ id, depends_on, when, repeat }): Link[] => [
    ...depends_on
      .filter((from) => from !== when?.task)
      .map((from): Link => ({ from, to: id, label: "", kind: "after" })),
    ...(when ? [{ from: when.task, to: id, label: `if ${when.is}`, kind: "branch" } as const] : []),
    ...(repeat
      ? [{ from: id, to: repeat.from, label: `until ${repeat.until}, ×${repeat.max}`, kind: "loop" } as const]
      : []),
  ]);
  const known = new Set(spec.tasks.map(({ id }) => id));
  return links.filter(({ from, to }) => known.has(from) && known.has(to));
}

function layOut(ids: string[], links: Link[]) {
  const graph = new dagre.graphlib.Graph({ multigraph: true });
  graph.setGraph({ nodesep: 24, ranksep: 48, edgesep: 24, marginx: 20, marginy: 20 });
  // A prefix keeps an id such as `constructor` from meaning something to the library.
  for (const id of ids) graph.setNode(`task ${id}`, { width: WIDTH, height: HEIGHT });
  // A loop is laid out in the direction of the work, and drawn backwards.
  const ends = ({ from, to, kind }: Link) => ({
    v: `task ${kind === "loop" ? to : from}`,
    w: `task ${kind === "loop" ? from : to}`,
    name: kind,
  });
  for (const link of links)
    graph.setEdge(ends(link), { width: link.label.length * 6.6, height: link.label ? 20 : 0, labelpos: "c" });
  dagre.layout(graph);
  return {
    size: { width: graph.graph().width ?? 0, height: graph.graph().height ?? 0 },
    places: ids.map((id): Point => graph.node(`task ${id}`)),
    lines: links.map((link) => {
      const points: Point[] = graph.edge(ends(link)).points ?? [];
      return {
        ...link,
        middle: points[Math.floor(points.length / 2)],
        path: curve(link.kind === "loop" ? points.toReversed() : points),
      };
    }),
  };
}

/** A line through the points, with its corners rounded. */
function curve(points: Point[]): string {
  const steps = points.map(({ x, y }, index) => {
    const next = points[index + 1];
    if (index === 0) return `M${x},${y}`;
    return next ? `Q${x},${y} ${(x + next.x) / 2},${(y + next.y) / 2}` : `L${x},${y}`;
  });
  return steps.join(" ");
}

export function Graph({
  spec,
  open,
  onOpen,
}: {
  spec: ProjectSpec;
  open?: string;
  onOpen: (item: string) => void;
}) {
  const drawable = spec.tasks.length > 0 && spec.tasks.length <= MOST_TASKS;
  const shape = drawable ? JSON.stringify([spec.tasks.map(({ id }) => id), linksOf(spec)]) : "";
  const layout = useMemo(() => shape && layOut(...(JSON.parse(shape) as Parameters<typeof layOut>)), [shape]);
  if (!layout) {
    return (
      <Empty title={spec.tasks.length === 0 ? "No tasks yet" : "Too many tasks to draw"}>
        The graph shows from 1 to {MOST_TASKS} tasks.
      </Empty>
    );
  }
  return (
    <div className="scroll graph">
      <div style={layout.size}>
        <svg {...layout.size} aria-hidden="true">
          <marker
            id="arrow"
            viewBox="0 0 8 8"
            refX="8"
            refY="4"
            markerWidth="6"
            markerHeight="6"
            orient="auto"
          >
            <path d="M0 0l8 4-8 4z" />
          </marker>
          {layout.lines.map(({ from, to, kind, path }) => (
            <path key={`${from} ${to} ${kind}`} className={`line ${kind}`} d={path} markerEnd="url(#arrow)" />
          ))}
        </svg>
        {layout.lines.map(
          ({ from, to, kind, label, middle }) =>
            label && (
              <span
                key={`${from} ${to} ${kind}`}
                className="line-label"
                style={{ left: middle?.x, top: middle?.y }}
              >
                {label}
              </span>
            ),
        )}
        {spec.tasks.map((task, index) => {
          const agent = spec.agents.find(({ id }) => id === task.agent_id);
          const [item, place] = [`tasks[${index}]`, layout.places[index]];
          return (
            <button
              key={item}
              type="button"
              className="node"
              aria-pressed={open === item}
              title={task.description}
              style={{ left: place?.x, top: place?.y, width: WIDTH, height: HEIGHT }}
              onClick={() => onOpen(item)}
            >
              <span className="row">
                <strong className="clip grow">{task.id}</strong>
                {task.approval && <Hand role="img" aria-hidden={false} aria-label="Asks a person first" />}
              </span>
              <span className="row soft small">
                <span className="clip grow">{agent?.role ?? task.agent_id}</span>
                {agent && agent.tools.length > 0 && (
                  <Wrench role="img" aria-hidden={false} aria-label={`Uses ${agent.tools.join(", ")}`} />
                )}
              </span>
            </button>
          );
        })}
      </div>
    </div>
  );
}
