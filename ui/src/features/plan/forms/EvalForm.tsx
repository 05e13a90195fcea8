import { Switch, TextField } from "../../../components/Fields";
import { replaced } from "../edits";
import type { ItemForm } from "./form";

export function EvalForm({ spec, set, errorAt, index }: ItemForm) {
  const item = spec.evals[index];
  if (!item) return null;
  const edit = (change: Partial<typeof item>) => set({ evals: replaced(spec.evals, index, change) });
  const at = (field: string) => errorAt(`evals[${index}].${field}`);
  return (
    <>
      <TextField
        label="Request to try"
        rows={2}
        value={item.input}
        error={at("input")}
        onChange={(input) => edit({ input })}
      />
      <TextField
        label="Expected in the answer"
        help={item.judge ? "Describe a good answer." : "Words that it must contain, in any letter case."}
        rows={2}
        value={item.expect}
        error={at("expect")}
        onChange={(expect) => edit({ expect })}
      />
      <Switch
        label="Let a model judge the answer"
        checked={item.judge}
        onChange={(judge) => edit({ judge })}
      />
    </>
  );
}
