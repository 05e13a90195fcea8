// What the graph of a plan shows. The README's diagram of a project shows the same.

import type { AgentSpec } from "../../../backend/types";
import type { DraftSpec, DraftTask } from "../draft";

export type Note = { kind: "output" | "guardrail" | "approval"; text: string };

export type Node = {
  /** What links call it. The prefix also keeps an id such as `constructor` from meaning something to dagre. */
  key: string;
  /** The form that it opens: `tasks[2]`. */
  item: string;
  kind: "task" | "each" | "agent" | "chat";
  title: string;
  detail: string;
  tooltip: string;
  tools: string[];
  notes: Note[];
};

export type Link = {
  from: string;
  to: string;
  label: string;
  kind: "after" | "branch" | "loop" | "handoff" | "memory";
  bothWays?: boolean;
};

const taskKey = (id: string) => `task ${id}`;
const agentKey = (id: string) => `agent ${id}`;
const noted = (kind: Note["kind"], text: string | false | null): Note[] => (text ? [{ kind, text }] : []);

const CHAT: Node = {
  key: "chat",
  item: "runtime",
  kind: "chat",
  title: "Chat",
  detail: "The conversation so far",
  tooltip: "Each run is a turn of a conversation.",
  tools: [],
  notes: [],
};

function nodesOf({ tasks, agents, tools, runtime }: DraftSpec): Node[] {
  const gated = new Set(tools.filter(({ approval }) => approval).map(({ id }) => id));
  const asksBefore = (agent?: AgentSpec) => {
    const asking = agent?.tools.filter((id) => gated.has(id)) ?? [];
    return noted("approval", asking.length > 0 && `Asks before ${asking.join(", ")}`);
  };
  const ofTask = (task: DraftTask, index: number): Node => {
    const agent = agents.find(({ id }) => id === task.agent_id);
    return {
      key: taskKey(task.id),
      item: `tasks[${index}]`,
      kind: task.for_each ? "each" : "task",
      title: task.id,
      detail: agent?.role ?? task.agent_id,
      tooltip: task.description,
      tools: agent?.tools ?? [],
      notes: [
        ...noted("approval", task.approval && "Asks a person first"),
        ...asksBefore(agent),
        ...noted("output", task.output !== null && "Typed answer"),
        ...noted("guardrail", task.guardrail && "Guardrail"),
      ],
    };
  };
  const ofAgent = (agent: AgentSpec, index: number): Node => ({
    key: agentKey(agent.id),
    item: `agents[${index}]`,
    kind: "agent",
    title: agent.id,
    detail: agent.role,
    tooltip: agent.goal,
    tools: agent.tools,
    notes: asksBefore(agent),
  });
  const colleagues = new Set(agents.flatMap(({ handoffs }) => handoffs.map(agentKey)));
  return [
    ...(runtime.chat ? [CHAT] : []),
    ...tasks.map(ofTask),
    ...agents.map(ofAgent).filter(({ key }) => colleagues.has(key)),
  ];
}

/** A link from each task that this one waits for, and the one by which it goes back. */
function flowOf({ id, depends_on, when, for_each: each, repeat }: DraftTask): Link[] {
  const awaited = new Set([...depends_on, ...(when ? [when.task] : []), ...(each ? [each.task] : [])]);
  const links = [...awaited].map((from): Link => {
    const choice = when?.task === from && `if ${when.is}`;
    const list = each?.task === from && `for each ${each.field ? `of ${each.field}` : "item"}`;
    const label = [choice, list].filter(Boolean).join(", ");
    return { from: taskKey(from), to: taskKey(id), label, kind: choice ? "branch" : "after" };
  });
  if (!repeat) return links;
  const label = `until ${repeat.until}, ×${repeat.max}`;
  return [...links, { from: taskKey(id), to: taskKey(repeat.from), label, kind: "loop" }];
}

/** From a task or an agent to each agent that may take the work. Two agents that name each other share a link. */
function handoffsOf({ tasks, agents }: DraftSpec): Link[] {
  const handoffs = new Map(agents.map(({ id, handoffs }) => [id, handoffs]));
  const link = (from: string, to: string): Link => ({
    from,
    to: agentKey(to),
    label: "may hand off",
    kind: "handoff",
  });
  return [
    ...tasks.flatMap(({ id, agent_id }) => handoffs.get(agent_id)?.map((to) => link(taskKey(id), to)) ?? []),
    ...agents.flatMap(({ id, handoffs: others }) =>
      others.flatMap((to) => {
        const bothWays = handoffs.get(to)?.includes(id);
        return bothWays && to < id ? [] : [{ ...link(agentKey(id), to), bothWays }];
      }),
    ),
  ];
}

export function diagramOf(spec: DraftSpec): { nodes: Node[]; links: Link[] } {
  const nodes = nodesOf(spec);
  const flows = spec.tasks.flatMap((task): Link[] => {
    const links = flowOf(task);
    const isFirst = links.every(({ kind }) => kind === "loop");
    return isFirst ? [...links, { from: CHAT.key, to: taskKey(task.id), label: "", kind: "memory" }] : links;
  });
  const drawn = new Set(nodes.map(({ key }) => key));
  const links = [...flows, ...handoffsOf(spec)].filter(({ from, to }) => drawn.has(from) && drawn.has(to));
  return { nodes, links };
}
