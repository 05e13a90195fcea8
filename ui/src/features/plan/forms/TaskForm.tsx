import { ListField, SelectField, Switch, TextField, Toggles } from "../../../components/Fields";
import { replaced } from "../edits";
import { GuardrailFields, OutputFields } from "./AnswerFields";
import { ForEachFields, RepeatFields, WhenFields } from "./FlowFields";
import { type ItemForm, ids, plain } from "./form";

export function TaskForm(form: ItemForm) {
  const { spec, set, errorAt, lacks, index } = form;
  const task = spec.tasks[index];
  if (!task) return null;
  const edit = (change: Partial<typeof task>) => set({ tasks: replaced(spec.tasks, index, change) });
  const at = (field: string) => errorAt(`tasks[${index}].${field}`);
  const others = spec.tasks.filter((other) => other !== task);
  const fields = { ...form, task, edit, at };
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
      <OutputFields {...fields} />
      <GuardrailFields {...fields} />
      <ForEachFields {...fields} />
      <WhenFields {...fields} />
      <RepeatFields {...fields} />
      <Switch
        label="Ask a person first"
        checked={task.approval}
        forbidden={lacks("approval")}
        onChange={(approval) => edit({ approval })}
      />
    </>
  );
}
