import { named } from "../../app/shared";
import { ListField, NumberField, SelectField, Switch, TextField, Toggles } from "../../components/Fields";
import { sentence } from "../../components/format";
import { replaced } from "./edits";
import { whyNot } from "./matrix";
import type { Form } from "./SpecForm";

type Props = Form & { index: number };

const ids = (items: { id: string }[]) => items.map(({ id }) => id);
const plain = (values: string[]) => values.map((value) => ({ value, label: value }));

export function AgentForm({ spec, set, errorAt, index }: Props) {
  const agent = spec.agents[index];
  if (!agent) return null;
  const edit = (change: Partial<typeof agent>) => set({ agents: replaced(spec.agents, index, change) });
  const at = (field: string) => errorAt(`agents[${index}].${field}`);
  return (
    <>
      <TextField label="Role" value={agent.role} error={at("role")} onChange={(role) => edit({ role })} />
      <TextField
        label="Goal"
        rows={2}
        value={agent.goal}
        error={at("goal")}
        onChange={(goal) => edit({ goal })}
      />
      <TextField
        label="Backstory"
        rows={3}
        value={agent.backstory}
        error={at("backstory")}
        onChange={(backstory) => edit({ backstory })}
      />
      <Toggles
        label="May use"
        value={agent.tools}
        error={at("tools")}
        choices={ids(spec.tools)}
        onChange={(tools) => edit({ tools })}
      />
      <TextField
        label="Its own model"
        placeholder={spec.llm.model}
        value={agent.llm_override ?? ""}
        error={at("llm_override")}
        onChange={(model) => edit({ llm_override: model || null })}
      />
    </>
  );
}

export function TaskForm({ spec, catalog, set, errorAt, index }: Props) {
  const task = spec.tasks[index];
  if (!task) return null;
  const edit = (change: Partial<typeof task>) => set({ tasks: replaced(spec.tasks, index, change) });
  const at = (field: string) => errorAt(`tasks[${index}].${field}`);
  const lacks = (feature: string) => whyNot(catalog, spec.framework, spec.artifact_mode, "features", feature);
  const others = spec.tasks.filter((other) => other !== task);
  const deciders = others.filter(({ choices }) => choices.length > 0);
  const choicesOf = (id: string) => spec.tasks.find((other) => other.id === id)?.choices ?? [];
  const onChoiceOf = (id = "") => ({ task: id, is: choicesOf(id)[0] ?? "" });
  const { when, repeat } = task;
  return (
    <>
      <TextField
        label="What to do"
        rows={3}
        value={task.description}
        error={at("description")}
        onChange={(description) => edit({ description })}
      />
      <TextField
        label="A good answer"
        rows={2}
        value={task.expected_output}
        error={at("expected_output")}
        onChange={(expected_output) => edit({ expected_output })}
      />
      <SelectField
        label="Done by"
        value={task.agent_id}
        error={at("agent_id")}
        choices={plain(ids(spec.agents))}
        onChange={(agent_id) => edit({ agent_id })}
      />
      <Toggles
        label="Comes after"
        value={task.depends_on}
        error={at("depends_on")}
        choices={ids(others)}
        onChange={(depends_on) => edit({ depends_on })}
      />
      {(!lacks("choices") || task.choices.length > 0) && (
        <ListField
          label="Ends in one of these choices"
          placeholder="approve, revise"
          value={task.choices}
          error={at("choices")}
          onChange={(choices) => edit({ choices })}
        />
      )}
      <Switch
        label="Run only on a choice"
        checked={when !== null}
        forbidden={lacks("when") ?? (deciders.length === 0 ? "Give another task choices first" : null)}
        onChange={(on) => edit({ when: on ? onChoiceOf(deciders[0]?.id) : null })}
      />
      {when && (
        <div className="columns">
          <SelectField
            label="When"
            value={when.task}
            error={at("when.is") ? undefined : at("when")}
            choices={plain(ids(deciders))}
            onChange={(id) => edit({ when: onChoiceOf(id) })}
          />
          <SelectField
            label="Chooses"
            value={when.is}
            error={at("when.is")}
            choices={plain(choicesOf(when.task))}
            onChange={(is) => edit({ when: { ...when, is } })}
          />
        </div>
      )}
      <Switch
        label="Repeat until it is right"
        checked={repeat !== null}
        forbidden={lacks("repeat") ?? (task.choices.length === 0 ? "Give this task choices first" : null)}
        onChange={(on) =>
          edit({
            repeat: on ? { from: task.depends_on[0] ?? task.id, until: task.choices[0] ?? "", max: 3 } : null,
          })
        }
      />
      {repeat && (
        <div className="columns">
          <SelectField
            label="Go back to"
            value={repeat.from}
            error={at("repeat.from")}
            choices={plain(ids(spec.tasks))}
            onChange={(from) => edit({ repeat: { ...repeat, from } })}
          />
          <SelectField
            label="Until it chooses"
            value={repeat.until}
            error={at("repeat.until")}
            choices={plain(task.choices)}
            onChange={(until) => edit({ repeat: { ...repeat, until } })}
          />
          <NumberField
            label="Rounds at most"
            whole
            value={repeat.max}
            error={at("repeat.max")}
            onChange={(max) => edit({ repeat: { ...repeat, max: max ?? 0 } })}
          />
        </div>
      )}
      <Switch
        label="Ask a person first"
        checked={task.approval}
        forbidden={lacks("approval")}
        onChange={(approval) => edit({ approval })}
      />
    </>
  );
}

export function ToolForm({ spec, catalog, set, errorAt, index }: Props) {
  const tool = spec.tools[index];
  if (!tool) return null;
  const edit = (change: Partial<typeof tool>) => set({ tools: replaced(spec.tools, index, change) });
  const template = catalog.tools.find(({ id }) => id === tool.template);
  const templates = catalog.tools.map((one) => ({
    ...named(one),
    forbidden: whyNot(catalog, spec.framework, spec.artifact_mode, "tools", one.id),
  }));
  return (
    <>
      <SelectField
        label="Kind of tool"
        help={template?.description}
        value={tool.template}
        error={errorAt(`tools[${index}].template`)}
        choices={templates}
        onChange={(template) => edit({ template, inputs: {} })}
      />
      {template?.inputs.map(({ name, description, kind, default: usual }) => {
        const value = tool.inputs[name];
        const field = {
          label: sentence(name),
          help: description,
          placeholder: String(usual ?? ""),
          error: errorAt(`tools[${index}].inputs.${name}`),
        };
        const change = (value: string | string[]) => {
          const { [name]: _, ...others } = tool.inputs;
          edit({ inputs: value.length > 0 ? { ...others, [name]: value } : others });
        };
        return kind === "list" ? (
          <ListField
            key={name}
            {...field}
            rows={2}
            value={[value ?? []].flat().map(String)}
            onChange={change}
          />
        ) : (
          <TextField key={name} {...field} value={String(value ?? "")} onChange={change} />
        );
      })}
    </>
  );
}
