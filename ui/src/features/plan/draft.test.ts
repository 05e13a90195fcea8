import { expect, test } from "vitest";
import type { Finding } from "../../backend/types";
import { type DraftSpec, readDraftSpec, withDefaults } from "./draft";
import { replaced } from "./edits";
import { specWithEveryField } from "./everyField";
import { errorsAt, merged } from "./findings";

const spec: DraftSpec = specWithEveryField();
const typed = (text: string) =>
  readDraftSpec({
    ...spec,
    tasks: replaced(spec.tasks, 0, { output: text }),
    tools: replaced(spec.tools, 0, { parameters: text }),
  });

test("a spec with every field reaches the engine as it is", () => {
  expect(readDraftSpec(withDefaults(spec))).toStrictEqual({ spec: specWithEveryField(), faults: [] });
});

test("the text of a schema reaches the engine as a schema", () => {
  const { spec, faults } = typed('{"type": "object"}');
  expect([spec.tasks[0]?.output, spec.tools[0]?.parameters, faults]).toEqual([
    { type: "object" },
    { type: "object" },
    [],
  ]);
});

test.each(['{"type": "obj', "", "{}", "null", "[1]", '"text"', "type: object"])(
  "%j is a fault, not a schema",
  (text) => {
    expect(typed(text).faults.map(({ field }) => field)).toEqual(["tasks[0].output", "tools[0].parameters"]);
  },
);

test("the engine's error takes the place of a fault, and its warning does not", () => {
  const [output, parameters] = typed("{").faults as [Finding, Finding];
  const error = { ...output, message: "At line 1." };
  const warning: Finding = { ...parameters, severity: "warning" };
  const elsewhere = { ...output, field: "name" };
  expect(merged([output, parameters], [elsewhere, warning, error])).toEqual([error, parameters, elsewhere]);
});

test("an error inside a field belongs to it, and to no field of a like name", () => {
  const [fault] = typed("{").faults as [Finding];
  const fields = [
    "tasks[1].output.properties.x.type",
    "tasks[1].expected_output",
    "tasks[10].output",
    "tasks[1].outputs",
  ];
  const found = errorsAt(
    fields.map((field) => ({ ...fault, field })),
    "tasks[1].output",
  );
  expect(found.map(({ field }) => field)).toEqual([fields[0]]);
});

test("a plan from an earlier release gains the fields that it lacks", () => {
  const old = { agents: [{ id: "a" }], tasks: [{ id: "t" }], tools: [{ id: "x" }], runtime: { mcp_port: 1 } };
  expect(withDefaults(old as DraftSpec)).toMatchObject({
    agents: [{ id: "a", handoffs: [] }],
    tasks: [{ id: "t", output: null, for_each: null, guardrail: null }],
    tools: [{ id: "x", approval: false, parameters: null }],
    runtime: { mcp_port: 1, chat: false },
    evals: [],
  });
});
