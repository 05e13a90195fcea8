import { TextField, Toggles } from "../../../components/Fields";
import { replaced } from "../edits";
import { type ItemForm, ids } from "./form";

export function AgentForm({ spec, set, errorAt, lacks, index }: ItemForm) {
  const agent = spec.agents[index];
  if (!agent) return null;
  const edit = (change: Partial<typeof agent>) => set({ agents: replaced(spec.agents, index, change) });
  const at = (field: string) => errorAt(`agents[${index}].${field}`);
  return (
    <>
      <TextField label="Role" value={agent.role} error={at("role")} onChange={(role) => edit({ role })} />
      <TextField
        label="Goal"
        rows={2}
        value={agent.goal}
        error={at("goal")}
        onChange={(goal) => edit({ goal })}
      />
      <TextField
        label="Backstory"
        rows={3}
        value={agent.backstory}
        error={at("backstory")}
        onChange={(backstory) => edit({ backstory })}
      />
      <Toggles
        label="May use"
        value={agent.tools}
        error={at("tools")}
        choices={ids(spec.tools)}
        onChange={(tools) => edit({ tools })}
      />
      <Toggles
        label="May hand its task to"
        value={agent.handoffs}
        error={at("handoffs")}
        forbidden={lacks("handoffs")}
        choices={ids(spec.agents.filter((other) => other !== agent))}
        onChange={(handoffs) => edit({ handoffs })}
      />
      <TextField
        label="Its own model"
        placeholder={spec.llm.model}
        value={agent.llm_override ?? ""}
        error={at("llm_override")}
        onChange={(model) => edit({ llm_override: model || null })}
      />
    </>
  );
}
