import type { ComponentProps } from "react";
import { call } from "../../backend";
import { useAction } from "../../backend/useAction";
import { type Choice, CommitField, SelectField } from "../../components/Fields";
import { explain } from "../../components/nextStep";

type Props = Pick<
  ComponentProps<typeof CommitField>,
  "label" | "help" | "placeholder" | "suggestions" | "mono"
> & {
  /** As `tenon config` names it. */
  name: string;
  value: string | number | boolean | null | undefined;
  choices?: Choice[];
};

/** One setting, saved as soon as it is changed. Empty resets it, and the engine validates any other value. */
export function Setting({ name, value, choices, ...field }: Props) {
  const save = useAction((text: string) =>
    call("set_settings", { changes: { [name]: text.trim() || null } }),
  );
  const shared = {
    value: String(value ?? ""),
    error: save.error && explain(save.error),
    onChange: save.run,
  };
  return choices ? (
    <SelectField label={field.label} help={field.help} choices={choices} {...shared} />
  ) : (
    <CommitField {...field} {...shared} />
  );
}
