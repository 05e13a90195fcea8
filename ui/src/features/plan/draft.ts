import {
  BLANK_AGENT,
  BLANK_RUNTIME,
  BLANK_TASK,
  BLANK_TOOL,
  type Finding,
  type ProjectSpec,
  type TaskSpec,
  type ToolSpec,
} from "../../backend/types";
import { type DraftSchema, readSchema, type Schema } from "./schemas";

export type DraftTask = Omit<TaskSpec, "output"> & { output: DraftSchema | null };
export type DraftTool = Omit<ToolSpec, "parameters"> & { parameters: DraftSchema | null };

/**
 * A spec as the forms hold it. The text of a schema is a part of it, and not of a field on the screen, so that
 * it can be undone and outlives a closed form or window.
 */
export type DraftSpec = Omit<ProjectSpec, "tasks" | "tools"> & { tasks: DraftTask[]; tools: DraftTool[] };

/** A plan that an earlier release stored lacks the fields that were added since. */
export function withDefaults(spec: DraftSpec): DraftSpec {
  return {
    ...spec,
    agents: spec.agents.map((agent) => ({ ...BLANK_AGENT, ...agent })),
    tasks: spec.tasks.map((task) => ({ ...BLANK_TASK, ...task })),
    tools: spec.tools.map((tool) => ({ ...BLANK_TOOL, ...tool })),
    runtime: { ...BLANK_RUNTIME, ...spec.runtime },
    evals: spec.evals ?? [],
  };
}

const notASchema = (field: string): Finding => ({
  severity: "error",
  check: "spec",
  message: "This is not a JSON Schema.",
  hint: 'Write a JSON object, such as {"type": "object", "properties": {…}}.',
  field,
  path: null,
  line: null,
  column: null,
});

/**
 * The spec for the engine, with a fault for each text that is not yet a schema. Such a text is left in place,
 * since the engine can say at which line and column it goes wrong. A spec with faults must not be built.
 */
export function readDraftSpec(draft: DraftSpec): { spec: ProjectSpec; faults: Finding[] } {
  const faults: Finding[] = [];
  const read = (text: DraftSchema | null, field: string) => {
    if (text === null) return null;
    const schema = readSchema(text);
    if (!schema) faults.push(notASchema(field));
    return (schema ?? text) as Schema;
  };
  const tasks = draft.tasks.map((task, at) => ({
    ...task,
    output: read(task.output, `tasks[${at}].output`),
  }));
  const tools = draft.tools.map((tool, at) => ({
    ...tool,
    parameters: read(tool.parameters, `tools[${at}].parameters`),
  }));
  return { spec: { ...draft, tasks, tools }, faults };
}
