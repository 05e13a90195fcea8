import { Check } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useId, useState } from "react";

export type Choice = {
  value: string;
  label: string;
  detail?: string;
  /** Why it cannot be chosen. */
  forbidden?: string | null;
};

export const choicesOf = (labels: Record<string, string>): Choice[] =>
  Object.entries(labels).map(([value, label]) => ({ value, label }));

type Labelled = { label: string; help?: ReactNode; error?: string; unlabelled?: boolean };
type Control = { id: string; "aria-invalid": boolean; "aria-describedby": string };

function Field({
  label,
  help,
  error,
  unlabelled,
  children,
}: Labelled & { children: (control: Control) => ReactNode }) {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id} className={unlabelled ? "unseen" : undefined}>
        {label}
      </label>
      {children({ id, "aria-invalid": Boolean(error), "aria-describedby": `${id}-help` })}
      {(error || help) && (
        <div id={`${id}-help`} className={error ? "fault" : "soft small"}>
          {error || help}
        </div>
      )}
    </div>
  );
}

type TextProps = Labelled & {
  value: string;
  onChange: (value: string) => void;
  onBlur?: () => void;
  onKeyDown?: (event: KeyboardEvent) => void;
  placeholder?: string;
  rows?: number;
  mono?: boolean;
  secret?: boolean;
  suggestions?: string[];
};

export function TextField({
  value,
  onChange,
  onBlur,
  onKeyDown,
  placeholder,
  rows,
  mono,
  secret,
  suggestions,
  ...field
}: TextProps) {
  const shared = {
    className: mono ? "input mono" : "input",
    value,
    placeholder,
    onBlur,
    onKeyDown,
    spellCheck: false,
    autoCapitalize: "off",
    autoComplete: "off",
    onChange: (event: { target: { value: string } }) => onChange(event.target.value),
  };
  return (
    <Field {...field}>
      {(control) =>
        rows ? (
          <textarea {...shared} {...control} rows={rows} />
        ) : (
          <>
            <input
              {...shared}
              {...control}
              type={secret ? "password" : "text"}
              list={suggestions && `${control.id}-list`}
            />
            {suggestions && (
              <datalist id={`${control.id}-list`}>
                {suggestions.map((suggestion) => (
                  <option key={suggestion} value={suggestion} />
                ))}
              </datalist>
            )}
          </>
        )
      }
    </Field>
  );
}

type Typed<T> = Omit<TextProps, "value" | "onChange"> & { value: T; onChange: (value: T) => void };

/** Keeps the text as typed while it has the focus, since "1." and "a, " are on their way to a value. */
function useTyped(shown: string) {
  const [typed, setTyped] = useState<string | null>(null);
  return [typed ?? shown, setTyped] as const;
}

/** Text that takes effect once it is finished: on Enter, or on leaving the field. */
export function CommitField({ value, onChange, ...rest }: Typed<string>) {
  const [draft, setDraft] = useState<{ over: string; text: string }>();
  // The typed text stays until the value changes, so that one which was refused can be corrected.
  if (draft && draft.over !== value) setDraft(undefined);
  const commit = () => draft && (draft.text !== value || rest.error) && onChange(draft.text);
  return (
    <TextField
      {...rest}
      value={draft?.text ?? value}
      onChange={(text) => setDraft({ over: value, text })}
      onBlur={commit}
      onKeyDown={(event) => event.key === "Enter" && !event.nativeEvent.isComposing && commit()}
    />
  );
}

/** A number, with a point or a comma. Empty is null; anything else is refused in place. */
export function NumberField({ value, onChange, whole, ...rest }: Typed<number | null> & { whole?: boolean }) {
  const [text, setTyped] = useTyped(value?.toString() ?? "");
  const valid = (typed: string) => (whole ? /^\s*\d*\s*$/ : /^\s*(\d+[.,]?\d*|[.,]\d+)?\s*$/).test(typed);
  const change = (typed: string) => {
    setTyped(typed);
    if (valid(typed)) onChange(typed.trim() === "" ? null : Number(typed.replace(",", ".")));
  };
  const error = valid(text) ? rest.error : `Enter a ${whole ? "whole number" : "number"}.`;
  return <TextField {...rest} value={text} error={error} onChange={change} onBlur={() => setTyped(null)} />;
}

/** A list of texts: one a line if the field has rows, else separated by commas. */
export function ListField({ value, onChange, ...rest }: Typed<string[]>) {
  const [text, setTyped] = useTyped(value.join(rest.rows ? "\n" : ", "));
  const change = (typed: string) => {
    setTyped(typed);
    onChange(
      typed
        .split(rest.rows ? "\n" : ",")
        .map((part) => part.trim())
        .filter(Boolean),
    );
  };
  return <TextField {...rest} value={text} onChange={change} onBlur={() => setTyped(null)} />;
}

type SelectProps = Labelled & { value: string; choices: Choice[]; onChange: (value: string) => void };

export function SelectField({ value, choices, onChange, ...field }: SelectProps) {
  const known = choices.some((choice) => choice.value === value);
  return (
    <Field {...field}>
      {(control) => (
        <select
          className="input"
          {...control}
          value={value}
          onChange={(event) => onChange(event.target.value)}
        >
          {!known && <option value={value}>{value}</option>}
          {choices.map((choice) => (
            <option key={choice.value} value={choice.value} disabled={Boolean(choice.forbidden)}>
              {choice.forbidden ? `${choice.label} (${choice.forbidden})` : choice.label}
            </option>
          ))}
        </select>
      )}
    </Field>
  );
}

type SwitchProps = {
  label: string;
  help?: ReactNode;
  checked: boolean;
  forbidden?: string | null;
  onChange: (checked: boolean) => void;
};

export function Switch({ label, help, checked, forbidden, onChange }: SwitchProps) {
  const id = useId();
  return (
    <div className="row top">
      <input
        id={id}
        className="switch"
        type="checkbox"
        role="switch"
        checked={checked}
        aria-checked={checked}
        aria-describedby={`${id}-help`}
        disabled={Boolean(forbidden) && !checked}
        onChange={(event) => onChange(event.target.checked)}
      />
      <div className="grow">
        <label htmlFor={id}>{label}</label>
        <p id={`${id}-help`} className={forbidden && checked ? "fault" : "soft small"}>
          {forbidden || help}
        </p>
      </div>
    </div>
  );
}

export function toggled<T>(list: readonly T[], item: T): T[] {
  return list.includes(item) ? list.filter((other) => other !== item) : [...list, item];
}

type TogglesProps = {
  label: string;
  error?: string;
  /** Why no more can be chosen. */
  forbidden?: string | null;
  value: string[];
  choices: string[];
  onChange: (value: string[]) => void;
};

/** Any number of a few names. A chosen name that is no longer on offer stays, so that it can be taken off. */
export function Toggles({ label, error, forbidden, value, choices, onChange }: TogglesProps) {
  const names = [...new Set([...choices, ...value])];
  if (names.length === 0) return null;
  return (
    <fieldset className="field">
      <legend>{label}</legend>
      <div className="row wrap">
        {names.map((name) => (
          <button
            key={name}
            type="button"
            className="chip"
            aria-pressed={value.includes(name)}
            data-chosen={value.includes(name)}
            disabled={Boolean(forbidden) && !value.includes(name)}
            onClick={() => onChange(toggled(value, name))}
          >
            {value.includes(name) && <Check />}
            <span className="clip">{name}</span>
          </button>
        ))}
      </div>
      {(error || forbidden) && <p className={error ? "fault" : "soft small"}>{error || forbidden}</p>}
    </fieldset>
  );
}
