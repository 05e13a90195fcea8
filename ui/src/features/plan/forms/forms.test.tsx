// @vitest-environment happy-dom
import { cleanup, render, screen } from "@testing-library/react";
import { afterEach, expect, test } from "vitest";
import {
  BLANK_AGENT,
  BLANK_RUNTIME,
  BLANK_TASK,
  BLANK_TOOL,
  type FrameworkFeature,
} from "../../../backend/types";
import { specWithEveryField } from "../everyField";
import { AgentForm } from "./AgentForm";
import type { ItemForm } from "./form";
import { ServingForm } from "./ProjectForms";
import { TaskForm } from "./TaskForm";
import { ToolForm } from "./ToolForm";

afterEach(cleanup);

const form: Omit<ItemForm, "lacks"> = {
  spec: {
    ...specWithEveryField(),
    agents: [BLANK_AGENT, { ...BLANK_AGENT, id: "colleague" }],
    tasks: [BLANK_TASK, { ...BLANK_TASK, id: "lister", output: { type: "array" } }],
    tools: [BLANK_TOOL],
    runtime: BLANK_RUNTIME,
  },
  catalog: { frameworks: [], tools: [], providers: [] } as unknown as ItemForm["catalog"],
  findings: [],
  index: 0,
  set: () => {},
  errorAt: () => undefined,
};

test.each([
  ["chat", ServingForm, "switch", "Chat that remembers"],
  ["output", TaskForm, "switch", "Typed answer"],
  ["for_each", TaskForm, "switch", "Run for each item of a list"],
  ["guardrail", TaskForm, "switch", "Guardrail"],
  ["handoffs", AgentForm, "button", "colleague"],
  ["tool_approval", ToolForm, "switch", "Ask a person before each call"],
] as const)(
  "%s is disabled, with the reason, only where the framework lacks it",
  (feature, Body, role, name) => {
    const lacking = (lacked?: FrameworkFeature) => (
      <Body {...form} lacks={(one) => (one === lacked ? "Not here" : null)} />
    );
    const state = () => [
      screen.getByRole(role, { name }).matches(":disabled"),
      screen.queryByText("Not here") !== null,
    ];
    const { rerender } = render(lacking());
    expect(state()).toEqual([false, false]);
    rerender(lacking(feature));
    expect(state()).toEqual([true, true]);
  },
);
