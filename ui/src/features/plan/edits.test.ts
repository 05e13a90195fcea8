import { expect, test } from "vitest";
import type { ProjectSpec } from "../../backend/types";
import { freeId, reidentify } from "./edits";
import { begin, change, redo, undo } from "./history";

const spec = {
  agents: [{ id: "draft", tools: ["search"] }],
  tools: [{ id: "search" }],
  tasks: [
    { id: "draft", agent_id: "draft", depends_on: [], when: null, repeat: null },
    {
      id: "review",
      agent_id: "draft",
      depends_on: ["draft"],
      when: { task: "draft", is: "ok" },
      repeat: { from: "draft", until: "good", max: 3 },
    },
  ],
} as unknown as ProjectSpec;

test("renaming a task follows its references and leaves an agent of the same id alone", () => {
  expect(reidentify(spec, "tasks", 0, "write").tasks[1]).toMatchObject({
    agent_id: "draft",
    depends_on: ["write"],
    when: { task: "write" },
    repeat: { from: "write" },
  });
});

test("removing an item removes what refers to it", () => {
  expect(reidentify(spec, "tasks", 0, null).tasks).toMatchObject([
    { id: "review", depends_on: [], when: null, repeat: null },
  ]);
  expect(reidentify(spec, "tools", 0, null).agents[0]?.tools).toEqual([]);
});

test("taking another item's id does not merge their references", () => {
  expect(reidentify(spec, "tasks", 0, "review").tasks[1]?.depends_on).toEqual(["draft"]);
  expect(freeId([{ id: "R1" }, { id: "R3" }], "R")).toBe("R2");
});

test("a burst of changes is undone at once, and a change drops what was undone", () => {
  const typed = change(change(change(begin(""), "a", 0), "ab", 100), "ab c", 5000);
  expect([undo(typed).now, undo(undo(typed)).now, redo(undo(typed)).now]).toEqual(["ab", "", "ab c"]);
  expect(redo(change(undo(typed), "x", 5001))).toMatchObject({ now: "x", past: ["", "ab"] });
});
