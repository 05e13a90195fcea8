import { useDisplayName, useShared } from "../../../app/shared";
import {
  BLANK_AGENT,
  BLANK_EVAL,
  BLANK_INPUT,
  BLANK_TASK,
  BLANK_TOOL,
  type Finding,
} from "../../../backend/types";
import { TextField } from "../../../components/Fields";
import { Callout, Loading, Section } from "../../../components/States";
import type { DraftSpec } from "../draft";
import { freeId } from "../edits";
import { errorsAt, inWords } from "../findings";
import { whyNot } from "../matrix";
import { Fold } from "../PlanFrame";
import { AgentForm } from "./AgentForm";
import { EvalForm } from "./EvalForm";
import type { Form } from "./form";
import { InputForm } from "./InputForm";
import { folding, ItemList, type Opening } from "./ItemList";
import { FrameworkField, ModelForm, ProjectForm, ServingForm } from "./ProjectForms";
import { TaskForm } from "./TaskForm";
import { ToolForm } from "./ToolForm";

type Props = Opening & { spec: DraftSpec; findings: Finding[]; onChange: (spec: DraftSpec) => void };

const nextId = (items: { id: string }[], noun: string) => freeId(items, `${noun}_`, items.length + 1);

export function SpecForm({ spec, findings, onChange, ...opening }: Props) {
  const { catalog } = useShared();
  const name = useDisplayName();
  if (!catalog) return <Loading />;
  const form: Form = {
    spec,
    catalog,
    findings,
    set: (change) => onChange({ ...spec, ...change }),
    errorAt: (field) => errorsAt(findings, field).map(inWords)[0],
    lacks: (feature) => whyNot(catalog, spec.framework, spec.artifact_mode, "features", feature),
  };
  const { set, errorAt } = form;
  const fold = (item: string, fields?: string[]) => folding(form, opening, item, fields);
  const lists = { form, opening };
  const { chat, serve_api, mcp_wrapper } = spec.runtime;

  return (
    <div className="stack spec-form">
      {spec.unmet.length > 0 && (
        <Callout tone="warn">
          <strong>This plan leaves out part of your request</strong>
          <p className="prose">{spec.unmet.join("\n")}</p>
        </Callout>
      )}
      <div className="columns">
        <TextField
          label="Name"
          value={spec.name}
          error={errorAt("name")}
          onChange={(name) => set({ name })}
        />
        <FrameworkField {...form} />
      </div>
      <ItemList
        {...lists}
        list="agents"
        noun="agent"
        fresh={() => ({
          ...BLANK_AGENT,
          id: nextId(spec.agents, "agent"),
          role: "Assistant",
          goal: "Do the task well.",
        })}
        summary={({ id, role }) => [id, role]}
        Body={AgentForm}
      />
      <ItemList
        {...lists}
        list="tasks"
        noun="task"
        fresh={() => ({
          ...BLANK_TASK,
          id: nextId(spec.tasks, "task"),
          agent_id: spec.agents.at(-1)?.id ?? "",
          depends_on: spec.tasks.slice(-1).map(({ id }) => id),
        })}
        summary={({ id, description }) => [id, description]}
        Body={TaskForm}
      />
      <ItemList
        {...lists}
        list="tools"
        noun="tool"
        fresh={() => ({
          ...BLANK_TOOL,
          id: nextId(spec.tools, "tool"),
          template: catalog.tools.find((tool) => !tool.unmet)?.id ?? "",
        })}
        summary={({ id, template }) => [id, name("tool", template)]}
        Body={ToolForm}
      />
      <ItemList
        {...lists}
        list="inputs"
        noun="input"
        fresh={() => ({
          ...BLANK_INPUT,
          name: nextId(
            spec.inputs.map(({ name }) => ({ id: name })),
            "input",
          ),
        })}
        summary={({ name, description }) => [name, description]}
        Body={InputForm}
      />
      <ItemList
        {...lists}
        list="evals"
        noun="eval"
        forbidden={form.lacks("evals")}
        fresh={() => BLANK_EVAL}
        summary={({ input }, index) => [`Eval ${index + 1}`, input]}
        Body={EvalForm}
      />
      <Section title="Project">
        <Fold
          title="Details"
          detail={spec.description}
          {...fold("details", ["description", "version", "artifact_mode", "template_tier"])}
        >
          <ProjectForm {...form} />
        </Fold>
        <Fold title="Model" detail={spec.llm.model} {...fold("llm")}>
          <ModelForm {...form} />
        </Fold>
        <Fold
          title="Serving"
          detail={["Command line", chat && "chat", serve_api && "HTTP", mcp_wrapper && "MCP"]
            .filter(Boolean)
            .join(", ")}
          {...fold("runtime")}
        >
          <ServingForm {...form} />
        </Fold>
      </Section>
    </div>
  );
}
