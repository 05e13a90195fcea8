import { Bot, Braces, Hand, MessagesSquare, ShieldCheck, Wrench } from "lucide-react";
import { useMemo } from "react";
import { Empty } from "../../../components/States";
import type { DraftSpec } from "../draft";
import { diagramOf, type Node } from "./diagram";
import { type Box, layOut } from "./layout";
import "./graph.css";

const [WIDTH, HEIGHT, NOTE_HEIGHT] = [184, 62, 19];

/** Past this many, a drawing is slower to lay out than it is useful. */
const [MOST_TASKS, MOST_LINKS] = [150, 600];

const NOTE_ICONS = { output: Braces, guardrail: ShieldCheck, approval: Hand };

const boxOf = ({ key, notes }: Node): Box => ({
  key,
  width: WIDTH,
  height: HEIGHT + notes.length * NOTE_HEIGHT,
});

type Props = { spec: DraftSpec; open?: string; onOpen: (item: string) => void };

export function Graph({ spec, open, onOpen }: Props) {
  const { nodes, links } = diagramOf(spec);
  const drawable = spec.tasks.length > 0 && spec.tasks.length <= MOST_TASKS && links.length <= MOST_LINKS;
  const shape = drawable ? JSON.stringify([nodes.map(boxOf), links]) : "";
  const layout = useMemo(() => shape && layOut(...(JSON.parse(shape) as Parameters<typeof layOut>)), [shape]);
  if (!layout) {
    return (
      <Empty title={spec.tasks.length === 0 ? "No tasks yet" : "Too much to draw"}>
        The graph shows from 1 to {MOST_TASKS} tasks, with up to {MOST_LINKS} arrows.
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
            orient="auto-start-reverse"
          >
            <path d="M0 0l8 4-8 4z" />
          </marker>
          {layout.lines.map(({ from, to, kind, bothWays, path }) => (
            <path
              key={`${from} ${to} ${kind}`}
              className={`line ${kind}`}
              d={path}
              markerStart={bothWays ? "url(#arrow)" : undefined}
              markerEnd="url(#arrow)"
            />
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
        {nodes.map((node, index) => {
          const [{ width, height }, place] = [boxOf(node), layout.places[index]];
          return (
            <button
              key={node.item}
              type="button"
              className="node"
              data-kind={node.kind}
              aria-pressed={open === node.item}
              title={node.tooltip}
              style={{ left: place?.x, top: place?.y, width, height }}
              onClick={() => onOpen(node.item)}
            >
              <Lines node={node} />
            </button>
          );
        })}
      </div>
    </div>
  );
}

function Lines({ node: { kind, title, detail, tools, notes } }: { node: Node }) {
  return (
    <>
      <span className="row">
        <strong className="clip grow">{title}</strong>
        {kind === "agent" && (
          <Bot role="img" aria-hidden={false} aria-label="An agent that may be handed the task" />
        )}
        {kind === "chat" && <MessagesSquare />}
      </span>
      <span className="row soft small">
        <span className="clip grow">{detail}</span>
        {tools.length > 0 && (
          <Wrench role="img" aria-hidden={false} aria-label={`Uses ${tools.join(", ")}`} />
        )}
      </span>
      {notes.map(({ kind, text }) => {
        const Icon = NOTE_ICONS[kind];
        return (
          <span
            key={text}
            className="row node-note"
            data-kind={kind}
            title={text}
            style={{ height: NOTE_HEIGHT }}
          >
            <Icon />
            <span className="clip">{text}</span>
          </span>
        );
      })}
    </>
  );
}
