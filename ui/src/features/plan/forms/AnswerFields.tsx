// What a task's answer must be.

import { BLANK_GUARDRAIL } from "../../../backend/types";
import { NumberField, Switch, TextField } from "../../../components/Fields";
import type { TaskFields } from "./form";
import { objectWith, SchemaField } from "./SchemaField";

export function OutputFields({ task, index, findings, edit, lacks }: TaskFields) {
  return (
    <>
      <Switch
        label="Typed answer"
        help="An answer that does not fit a JSON Schema is asked for again."
        checked={task.output !== null}
        forbidden={lacks("output")}
        onChange={(on) => edit({ output: on ? objectWith("answer") : null })}
      />
      {task.output !== null && (
        <SchemaField
          label="JSON Schema of the answer"
          field={`tasks[${index}].output`}
          findings={findings}
          value={task.output}
          onChange={(output) => edit({ output })}
        />
      )}
    </>
  );
}

export function GuardrailFields({ task: { guardrail }, edit, at, lacks }: TaskFields) {
  return (
    <>
      <Switch
        label="Guardrail"
        help="A model checks each answer against a rule."
        checked={guardrail !== null}
        forbidden={lacks("guardrail")}
        onChange={(on) => edit({ guardrail: on ? BLANK_GUARDRAIL : null })}
      />
      {guardrail && (
        <>
          <TextField
            label="The rule"
            rows={2}
            value={guardrail.rule}
            error={at("guardrail.rule")}
            onChange={(rule) => edit({ guardrail: { ...guardrail, rule } })}
          />
          <NumberField
            label="Answers at most"
            help="If the last breaks the rule too, the run stops."
            whole
            value={guardrail.max}
            error={at("guardrail.max")}
            onChange={(max) => edit({ guardrail: { ...guardrail, max: max ?? 0 } })}
          />
        </>
      )}
    </>
  );
}
