import { openProject } from "../../app/navigation";
import { useDisplayName } from "../../app/shared";
import type { ProjectSpec } from "../../backend/types";
import { Button } from "../../components/Button";
import { Section } from "../../components/States";

/** More than this are in the plan. */
const MOST_AGENTS = 12;

/** What an agent project is made of, at a glance. */
export function Team({ id, spec }: { id: string; spec: ProjectSpec }) {
  const name = useDisplayName();
  const toolName = (tool: string) => name("tool", spec.tools.find(({ id }) => id === tool)?.template ?? tool);
  const more = spec.agents.length > MOST_AGENTS;
  return (
    <Section
      title="The team"
      aside={
        <Button look="quiet" onClick={() => openProject(id, { tab: "plan" })}>
          {more ? `See all ${spec.agents.length} in the plan` : "Edit the plan"}
        </Button>
      }
    >
      <ul className="card rows">
        {spec.agents.slice(0, MOST_AGENTS).map(({ id, role, goal, tools }) => (
          <li key={id} className="row top evidence">
            <strong>{role}</strong>
            <span className="soft grow">{goal}</span>
            {tools.length > 0 && <span className="label">{tools.map(toolName).join(", ")}</span>}
          </li>
        ))}
      </ul>
    </Section>
  );
}
