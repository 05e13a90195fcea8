import dagre from "@dagrejs/dagre";
import type { Link } from "./diagram";

type Point = { x: number; y: number };
export type Box = { key: string; width: number; height: number };

/** Where each box's centre goes, and the line of each link. */
export function layOut(boxes: Box[], links: Link[]) {
  const graph = new dagre.graphlib.Graph({ multigraph: true });
  graph.setGraph({ nodesep: 24, ranksep: 48, edgesep: 24, marginx: 20, marginy: 20 });
  for (const { key, width, height } of boxes) graph.setNode(key, { width, height });
  // A loop is laid out in the direction of the work, and drawn backwards.
  const ends = ({ from, to, kind }: Link) => ({
    v: kind === "loop" ? to : from,
    w: kind === "loop" ? from : to,
    name: kind,
  });
  for (const link of links)
    graph.setEdge(ends(link), { width: link.label.length * 6.6, height: link.label ? 20 : 0, labelpos: "c" });
  dagre.layout(graph);
  return {
    size: { width: graph.graph().width ?? 0, height: graph.graph().height ?? 0 },
    places: boxes.map(({ key }): Point => graph.node(key)),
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
