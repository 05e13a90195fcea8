import type { DraftSpec } from "./draft";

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
export function reidentify(spec: DraftSpec, list: Listed, index: number, id: string | null): DraftSpec {
  const items: { id: string }[] = spec[list];
  const old = items[index]?.id;
  const next = { ...spec, [list]: id === null ? items.toSpliced(index, 1) : replaced(items, index, { id }) };
  // While two items share an id, a reference to it may mean either, so references stay as they are.
  if (items.some((item, at) => at !== index && (item.id === old || item.id === id))) return next;

  const one = (reference: string) => (reference === old ? id : reference);
  const many = (references: string[]) => references.flatMap((reference) => one(reference) ?? []);
  /** A part of a task that names another task under `key`, and goes when that one does. */
  const following = <K extends string, T extends Record<K, string>>(part: T | null, key: K): T | null => {
    const named = part && one(part[key]);
    return part && named !== null ? { ...part, [key]: named } : null;
  };
  switch (list) {
    case "tools":
      return { ...next, agents: next.agents.map((agent) => ({ ...agent, tools: many(agent.tools) })) };
    case "agents":
      return {
        ...next,
        agents: next.agents.map((agent) => ({ ...agent, handoffs: many(agent.handoffs) })),
        // A task keeps a removed agent's id, so that the check asks who is to do it.
        tasks: next.tasks.map((task) => ({ ...task, agent_id: one(task.agent_id) ?? task.agent_id })),
      };
    case "tasks":
      return {
        ...next,
        tasks: next.tasks.map((task) => ({
          ...task,
          depends_on: many(task.depends_on),
          when: following(task.when, "task"),
          repeat: following(task.repeat, "from"),
          for_each: following(task.for_each, "task"),
        })),
      };
  }
}

/** Why an input cannot take this name, or null if it can. Its placeholders could not be told apart afterwards. */
export function whyNotNamed(spec: DraftSpec, index: number, name: string): string | null {
  if (name === "") return "An input needs a name.";
  if (/[{}]/.test(name)) return "Write the name without braces.";
  return spec.inputs.some((input, at) => at !== index && input.name === name)
    ? "Another input has this name."
    : null;
}

/** Gives an input another name, along with its `{placeholder}` in every text that inputs are put into. */
export function renameInput(spec: DraftSpec, index: number, name: string): DraftSpec {
  const old = spec.inputs[index]?.name;
  const follow = (text: string) => text.split(`{${old}}`).join(`{${name}}`);
  return {
    ...spec,
    inputs: replaced(spec.inputs, index, { name }),
    agents: spec.agents.map((agent) => ({
      ...agent,
      role: follow(agent.role),
      goal: follow(agent.goal),
      backstory: follow(agent.backstory),
    })),
    tasks: spec.tasks.map((task) => ({
      ...task,
      description: follow(task.description),
      expected_output: follow(task.expected_output),
      guardrail: task.guardrail && { ...task.guardrail, rule: follow(task.guardrail.rule) },
    })),
  };
}
