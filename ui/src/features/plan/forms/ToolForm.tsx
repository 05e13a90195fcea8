import { named } from "../../../app/shared";
import { ListField, SelectField, Switch, TextField } from "../../../components/Fields";
import { sentence } from "../../../components/format";
import { replaced } from "../edits";
import { whyNot } from "../matrix";
import type { ItemForm } from "./form";
import { objectWith, SchemaField } from "./SchemaField";

export function ToolForm({ spec, catalog, findings, set, errorAt, lacks, index }: ItemForm) {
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
        onChange={(template) => edit({ template, inputs: {}, parameters: null })}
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
      {/* Only a tool that is still to be written can take other arguments than its template's. */}
      {template?.unmet && (
        <Switch
          label="Takes named arguments"
          help="Without them, it takes one text."
          checked={tool.parameters !== null}
          onChange={(on) => edit({ parameters: on ? objectWith("query") : null })}
        />
      )}
      {tool.parameters !== null && (
        <SchemaField
          label="JSON Schema of the arguments"
          field={`tools[${index}].parameters`}
          findings={findings}
          value={tool.parameters}
          onChange={(parameters) => edit({ parameters })}
        />
      )}
      <Switch
        label="Ask a person before each call"
        checked={tool.approval}
        forbidden={lacks("tool_approval")}
        onChange={(approval) => edit({ approval })}
      />
    </>
  );
}
