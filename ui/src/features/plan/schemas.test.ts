import { expect, test } from "vitest";
import { listsIn, readSchema, type Schema, writeSchema } from "./schemas";

const schema: Schema = {
  type: "object",
  required: [],
  properties: {
    plan: { $ref: "#/$defs/plan" },
    'a "title"': { type: "string", pattern: "^\\w, \n$" },
    tags: { type: ["array", "null"] },
  },
  $defs: { plan: { properties: { steps: { anyOf: [{ type: "array" }, { type: "null" }] } } } },
};

test("lists are found through objects and references", () => {
  expect(listsIn(schema)).toEqual(["tags", "plan.steps"]);
  expect(listsIn({ type: "array" })).toEqual([""]);
  expect(listsIn({ $ref: "#" })).toEqual([]);
  expect(listsIn({ properties: { a: null, b: { $ref: "#/nowhere/at/all" } } })).toEqual([]);
});

test("a schema is written with its short parts on one line, and reads back the same", () => {
  expect(writeSchema(schema)).toContain('\n    "tags": {\n      "type": ["array", "null"]\n    }\n');
  expect(readSchema(writeSchema(schema))).toEqual(schema);
});
