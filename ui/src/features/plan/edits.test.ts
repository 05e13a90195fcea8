import { expect, test } from "vitest";
import type { DraftSpec } from "./draft";
import { freeId, reidentify, renameInput, whyNotNamed } from "./edits";
import { specWithEveryField } from "./everyField";
import { begin, change, redo, undo } from "./history";
import { mayComeBefore } from "./order";

const spec = specWithEveryField();

test("a spec with every field loses nothing through renames", () => {
  let edited: DraftSpec = renameInput(spec, 0, "firm");
  edited = reidentify(edited, "tasks", 0, "list");
  edited = reidentify(edited, "tasks", 1, "write");
  edited = reidentify(edited, "agents", 0, "reader");
  edited = reidentify(edited, "agents", 1, "payer");
  edited = reidentify(edited, "tools", 0, "refund");
  const names = {
    input: "firm",
    reader: "list",
    writer: "write",
    clerk: "reader",
    cashier: "payer",
    pay: "refund",
  };
  expect(edited).toStrictEqual(specWithEveryField(names));
  expect(spec).toStrictEqual(specWithEveryField());
});

test("renaming a task leaves an agent of the same id alone", () => {
  const renamed = reidentify(specWithEveryField({ reader: "clerk" }), "tasks", 0, "read");
  expect(renamed).toStrictEqual(spec);
});

test("removing an item removes what refers to it", () => {
  expect(reidentify(spec, "tasks", 0, null).tasks).toStrictEqual([
    { ...spec.tasks[1], depends_on: [], when: null, for_each: null },
    spec.tasks[2],
  ]);
  expect(reidentify(spec, "tasks", 1, null).tasks[1]).toMatchObject({ depends_on: [], repeat: null });
  expect(reidentify(spec, "agents", 1, null).agents).toStrictEqual([{ ...spec.agents[0], handoffs: [] }]);
  expect(reidentify(spec, "tools", 0, null).agents[1]?.tools).toEqual([]);
});

test("taking another item's id does not merge their references", () => {
  expect(reidentify(spec, "tasks", 0, "letter").tasks[1]).toStrictEqual(spec.tasks[1]);
  expect(freeId([{ id: "R1" }, { id: "R3" }], "R")).toBe("R2");
});

test("an input's name is text, never a pattern", () => {
  const odd = renameInput(spec, 0, "$&.*");
  expect(odd).toStrictEqual(specWithEveryField({ input: "$&.*" }));
  expect(renameInput(odd, 0, "company")).toStrictEqual(spec);
});

test("an input cannot take a name that its placeholders would be lost under", () => {
  const refused = (name: string) => whyNotNamed(spec, 0, name) !== null;
  expect(["", "{firm}", "city", "company", "firm"].filter(refused)).toEqual(["", "{firm}", "city"]);
});

test("a task may follow any that does not wait for it", () => {
  // The second task then waits for the first only through its list.
  const tasks = spec.tasks.map((task) => (task.for_each ? { ...task, depends_on: [], when: null } : task));
  const before = tasks.map((task) => mayComeBefore(tasks.toReversed(), task).map(({ id }) => id));
  expect(before).toEqual([[], ["read"], ["letter", "read"]]);
});

test("a burst of changes is undone at once, and a change drops what was undone", () => {
  const typed = change(change(change(begin(""), "a", 0), "ab", 100), "ab c", 5000);
  expect([undo(typed).now, undo(undo(typed)).now, redo(undo(typed)).now]).toEqual(["ab", "", "ab c"]);
  expect(redo(change(undo(typed), "x", 5001))).toMatchObject({ now: "x", past: ["", "ab"] });
});
