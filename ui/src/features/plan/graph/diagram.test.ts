import { expect, test } from "vitest";
import { specWithEveryField } from "../everyField";
import { diagramOf } from "./diagram";

test("the diagram shows every field that changes how the work flows", () => {
  const { nodes, links } = diagramOf(specWithEveryField());
  expect(nodes.map(({ item, kind, notes }) => [item, kind, ...notes.map(({ text }) => text)])).toEqual([
    ["runtime", "chat"],
    ["tasks[0]", "task", "Asks a person first", "Typed answer", "Guardrail"],
    ["tasks[1]", "each", "Asks a person first", "Asks before pay", "Guardrail"],
    ["tasks[2]", "task", "Asks a person first"],
    ["agents[0]", "agent"],
    ["agents[1]", "agent", "Asks before pay"],
  ]);
  expect(
    links.map(({ from, to, label, bothWays }) => `${from} ${bothWays ? "<->" : "->"} ${to}: ${label}`),
  ).toEqual([
    "chat -> task read: ",
    "task read -> task letter: if pay, for each of claims",
    "task letter -> task proofread: ",
    "task proofread -> task letter: until good, ×4",
    "task read -> agent cashier: may hand off",
    "task letter -> agent clerk: may hand off",
    "task proofread -> agent cashier: may hand off",
    "agent cashier <-> agent clerk: may hand off",
  ]);
});

test("a plan with no chat and no handoffs has only its tasks", () => {
  const spec = specWithEveryField();
  const agents = spec.agents.map((agent) => ({ ...agent, handoffs: [] }));
  const { nodes, links } = diagramOf({ ...spec, agents, runtime: { ...spec.runtime, chat: false } });
  expect(nodes.map(({ title }) => title)).toEqual(["read", "letter", "proofread"]);
  expect(links.map(({ kind }) => kind)).toEqual(["branch", "after", "loop"]);
});
