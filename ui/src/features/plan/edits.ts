import type { ProjectSpec, TaskSpec } from "../../backend/types";

export function replaced<T>(list: T[], index: number, change: Partial<T>): T[] {
  return list.map((item, at) => (at === index ? { ...item, ...change } : item));
}

/** `stem` with the first number from `from` that no item has. */
export function freeId(items: { id: string }[], stem: string, from = 1): string {
  let number = from;
  while (items.some(({ id }) => id === `${stem}${number}`)) number++;
  return `${stem}${number}`;
}

export type Listed = "agents" | "tasks" | "tools";

/** Gives an item another id, or removes it (null), along with what refers to it. */
export function reidentify(spec: ProjectSpec, list: Listed, index: number, id: string | null): ProjectSpec {
  const items: { id: string }[] = spec[list];
  const old = items[index]?.id;
  const next = { ...spec, [list]: id === null ? items.toSpliced(index, 1) : replaced(items, index, { id }) };
  // While two items share an id, a reference to it may mean either, so references stay as they are.
  if (items.some((item, at) => at !== index && (item.id === old || item.id === id))) return next;

  const one = (reference: string) => (reference === old ? id : reference);
  const many = (references: string[]) => references.flatMap((reference) => one(reference) ?? []);
  if (list === "tools")
    return { ...next, agents: next.agents.map((agent) => ({ ...agent, tools: many(agent.tools) })) };
  const inTask = (task: TaskSpec): TaskSpec => {
    if (list === "agents") return { ...task, agent_id: one(task.agent_id) ?? task.agent_id };
    const [asked, from] = [task.when && one(task.when.task), task.repeat && one(task.repeat.from)];
    return {
      ...task,
      depends_on: many(task.depends_on),
      when: task.when && asked !== null ? { ...task.when, task: asked } : null,
      repeat: task.repeat && from !== null ? { ...task.repeat, from } : null,
    };
  };
  return { ...next, tasks: next.tasks.map(inTask) };
}
