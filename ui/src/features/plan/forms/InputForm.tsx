import { useState } from "react";
import { CommitField, TextField } from "../../../components/Fields";
import { renameInput, replaced, whyNotNamed } from "../edits";
import type { ItemForm } from "./form";

export function InputForm({ spec, set, errorAt, index }: ItemForm) {
  const [refused, setRefused] = useState<{ over: string; reason: string }>();
  const input = spec.inputs[index];
  if (!input) return null;
  const edit = (change: Partial<typeof input>) => set({ inputs: replaced(spec.inputs, index, change) });
  const rename = (name: string) => {
    const reason = whyNotNamed(spec, index, name);
    setRefused(reason ? { over: input.name, reason } : undefined);
    if (!reason) set(renameInput(spec, index, name));
  };
  return (
    <>
      <CommitField
        label="Input's name"
        mono
        help={`Write {${input.name}} in a text to use it.`}
        value={input.name}
        error={refused?.over === input.name ? refused.reason : errorAt(`inputs[${index}].name`)}
        onChange={(name) => rename(name.trim())}
      />
      <TextField
        label="What it is"
        value={input.description}
        onChange={(description) => edit({ description })}
      />
      <TextField
        label="Default"
        value={input.default ?? ""}
        onChange={(text) => edit({ default: text || null })}
      />
    </>
  );
}
