import type { Finding } from "../../../backend/types";
import { TextField } from "../../../components/Fields";
import { errorsAt, inWords } from "../findings";
import { type DraftSchema, type Schema, writeSchema } from "../schemas";

const [FEWEST_ROWS, MOST_ROWS] = [4, 16];
const MOST_ERRORS = 3;

/** A schema to start from: an object with one text in it. */
export const objectWith = (name: string): Schema => ({
  type: "object",
  properties: { [name]: { type: "string" } },
  required: [name],
});

type Props = {
  label: string;
  /** Its place in the spec, as findings name it: `tasks[0].output`. */
  field: string;
  findings: Finding[];
  value: DraftSchema;
  onChange: (text: string) => void;
};

/** A JSON Schema as text. Each error under it says which part of the schema it is about. */
export function SchemaField({ label, field, findings, value, onChange }: Props) {
  const text = typeof value === "string" ? value : writeSchema(value);
  const errors = errorsAt(findings, field).map((finding) => {
    const part = finding.field?.slice(field.length + 1);
    return part ? `${part}: ${inWords(finding)}` : inWords(finding);
  });
  return (
    <div className="schema">
      <TextField
        label={label}
        mono
        rows={Math.min(Math.max(text.split("\n").length, FEWEST_ROWS), MOST_ROWS)}
        value={text}
        error={errors.slice(0, MOST_ERRORS).join("\n")}
        onChange={onChange}
      />
    </div>
  );
}
