import type { ProjectSpec } from "../../backend/types";

/** For tests: a spec that uses every field, under the given names. A new field of the spec must be added here. */
export function specWithEveryField({
  input = "company",
  reader = "read",
  writer = "letter",
  clerk = "clerk",
  cashier = "cashier",
  pay = "pay",
} = {}): ProjectSpec {
  const text = (words: string) => `${words} for {${input}}, at {${input}}, not {other} or company.`;
  const agent = {
    role: text("Role"),
    goal: text("Goal"),
    backstory: text("Story"),
    llm_override: "other-model",
  };
  const task = { description: text("Do"), expected_output: text("Good"), approval: true };
  const guardrail = { rule: text("Promise nothing"), max: 2 };
  const output = { type: "object", properties: { claims: { type: "array" }, read: { const: "{company}" } } };
  return {
    name: "desk",
    description: "A claims desk.",
    version: "1.2.3",
    metadata: { owner: "clerk" },
    template_tier: "production",
    framework: "react",
    artifact_mode: "code_only",
    llm: { provider: "groq", model: "main-model", temperature: 0.5 },
    inputs: [
      { name: input, description: "Who we are.", default: "Hive" },
      { name: "city", description: "Where we are.", default: null },
    ],
    agents: [
      { ...agent, id: clerk, tools: [], handoffs: [cashier] },
      { ...agent, id: cashier, tools: [pay], handoffs: [clerk] },
    ],
    tasks: [
      {
        ...task,
        id: reader,
        agent_id: clerk,
        depends_on: [],
        choices: ["pay", "refuse"],
        when: null,
        repeat: null,
        output,
        for_each: null,
        guardrail,
      },
      {
        ...task,
        id: writer,
        agent_id: cashier,
        depends_on: [reader],
        choices: [],
        when: { task: reader, is: "pay" },
        repeat: null,
        output: null,
        for_each: { task: reader, field: "claims", max: 7 },
        guardrail,
      },
      {
        ...task,
        id: "proofread",
        agent_id: clerk,
        depends_on: [writer],
        choices: ["good", "again"],
        when: null,
        repeat: { from: writer, until: "good", max: 4 },
        output: null,
        for_each: null,
        guardrail: null,
      },
    ],
    tools: [
      {
        id: pay,
        template: "custom",
        inputs: { description: "Pay a customer." },
        approval: true,
        parameters: { type: "object", properties: { cents: { type: "integer" } } },
      },
    ],
    runtime: { serve_api: true, mcp_wrapper: true, mcp_port: 9000, healthcheck_path: "/up", chat: true },
    evals: [{ input: "Pay me twice.", expect: "It declines.", judge: true }],
    unmet: ["Fax it."],
  };
}
