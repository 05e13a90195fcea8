import type { JsonValue } from "../../backend/types";

export type Schema = { [key in string]: JsonValue };

/** A JSON Schema, or the text that is being typed for one. */
export type DraftSchema = Schema | string;

const isObject = (value: unknown): value is Schema =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** The schema, or null while its text is not a JSON object with something in it. */
export function readSchema(draft: DraftSchema): Schema | null {
  if (typeof draft !== "string") return draft;
  try {
    const value: unknown = JSON.parse(draft);
    return isObject(value) && Object.keys(value).length > 0 ? value : null;
  } catch {
    return null;
  }
}

/** About as many characters as fit across a form. */
const WIDTH = 36;

/** JSON for a narrow field: what fits on one line stays on it. `taken` characters of the line are used. */
export function writeSchema(value: JsonValue, indent = "", taken = 0): string {
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  const [open, close] = Array.isArray(value) ? "[]" : "{}";
  const inner = `${indent}  `;
  const parts = Object.entries(value).map(([key, part]) => {
    const name = Array.isArray(value) ? "" : `${JSON.stringify(key)}: `;
    return name + writeSchema(part, inner, inner.length + name.length);
  });
  const line = `${open}${parts.join(", ")}${close}`;
  if (parts.length === 0 || (taken + line.length <= WIDTH && !line.includes("\n"))) return line;
  return `${open}\n${inner}${parts.join(`,\n${inner}`)}\n${indent}${close}`;
}

/** How far references and nested objects are followed, as in the engine. A schema may refer to itself. */
const MAX_DEPTH = 5;
const MOST_PER_LEVEL = 1000;

const partOf = (value: JsonValue | undefined, key: string) =>
  typeof value === "object" && value !== null ? (value as Schema)[key] : undefined;

function resolved(root: Schema, schema: JsonValue | undefined, depth = MAX_DEPTH): Schema {
  if (!isObject(schema)) return {};
  if (typeof schema.$ref !== "string" || depth === 1) return schema;
  const steps = schema.$ref.split("/").map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
  return resolved(root, steps.slice(1).reduce(partOf, root), depth - 1);
}

/** The schemas of which a value fits one: the schema itself, or its `anyOf` or `oneOf`. */
function alternatives(root: Schema, part: JsonValue): Schema[] {
  const schema = resolved(root, part);
  const listed = schema.anyOf ?? schema.oneOf;
  return Array.isArray(listed) && !schema.type ? listed.map((one) => resolved(root, one)) : [schema];
}

/** The paths of the lists in a value, with dots between the properties. The value itself is the empty path. */
export function listsIn(root: Schema): string[] {
  const found = new Set<string>();
  let level: [string[], JsonValue][] = [[[], root]];
  for (let depth = 0; depth < MAX_DEPTH; depth++) {
    const next: typeof level = [];
    for (const [path, part] of level) {
      for (const { type, properties } of alternatives(root, part)) {
        if ([type].flat().includes("array")) found.add(path.join("."));
        for (const [name, inner] of Object.entries(isObject(properties) ? properties : {}))
          if (name && !name.includes(".")) next.push([[...path, name], inner]);
      }
    }
    level = next.slice(0, MOST_PER_LEVEL);
  }
  return [...found];
}
