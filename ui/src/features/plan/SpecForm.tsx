import type { ReactNode } from "react";
import { useDisplayName, useShared } from "../../app/shared";
import type { Reply } from "../../backend/host";
import type { Finding, ProjectSpec } from "../../backend/types";
import { CommitField, TextField } from "../../components/Fields";
import { Callout, Loading, Section } from "../../components/States";
import { freeId, type Listed, reidentify, replaced } from "./edits";
import { AgentForm, TaskForm, ToolForm } from "./ItemForms";
import { AddButton, Fold } from "./PlanFrame";
import { FrameworkField, ModelForm, ProjectForm, ServingForm } from "./ProjectForms";

/** What each form needs: the spec, the catalog, and the error at a field. */
export type Form = {
  spec: ProjectSpec;
  catalog: Reply<"catalog">;
  set: (change: Partial<ProjectSpec>) => void;
  errorAt: (field: string) => string | undefined;
};

type Props = {
  spec: ProjectSpec;
  findings: Finding[];
  /** The open item, named as findings name it: `tasks[2]`. */
  open?: string;
  onOpen: (item?: string) => void;
  onChange: (spec: ProjectSpec) => void;
};

export function SpecForm({ spec, findings, open, onOpen, onChange }: Props) {
  const { catalog } = useShared();
  const name = useDisplayName();
  if (!catalog) return <Loading />;
  const errorAt = (field: string) => {
    const within = (at: string | null) =>
      at === field || at?.startsWith(`${field}.`) || at?.startsWith(`${field}[`);
    const finding = findings.find((finding) => finding.severity === "error" && within(finding.field));
    return finding && `${finding.message} ${finding.hint ?? ""}`;
  };
  const set = (change: Partial<ProjectSpec>) => onChange({ ...spec, ...change });
  const form = { spec, catalog, set, errorAt };
  const fold = (item: string, fields = [item]) => ({
    open: open === item,
    invalid: fields.some(errorAt),
    onToggle: () => onOpen(open === item ? undefined : item),
  });

  const section = <L extends Listed>(
    list: L,
    noun: string,
    fresh: (id: string) => ProjectSpec[L][number],
    detail: (item: ProjectSpec[L][number]) => string,
    body: (index: number) => ReactNode,
  ) => {
    const items: ProjectSpec[L][number][] = spec[list];
    const add = () => {
      set({ [list]: [...items, fresh(freeId(items, `${noun}_`, items.length + 1))] });
      onOpen(`${list}[${items.length}]`);
    };
    return (
      <Section
        title={`${noun.charAt(0).toUpperCase()}${noun.slice(1)}s`}
        aside={<AddButton noun={noun} onClick={add} />}
      >
        {items.map((item, index) => {
          const at = `${list}[${index}]`;
          return (
            <Fold
              key={at}
              title={item.id}
              detail={detail(item)}
              {...fold(at)}
              onRemove={() => onChange(reidentify(spec, list, index, null))}
            >
              <CommitField
                label="Id"
                mono
                value={item.id}
                error={errorAt(`${at}.id`)}
                onChange={(id) => onChange(reidentify(spec, list, index, id))}
              />
              {body(index)}
            </Fold>
          );
        })}
      </Section>
    );
  };
  const lastTask = spec.tasks.at(-1);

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
      {section(
        "agents",
        "agent",
        (id) => ({
          id,
          role: "Assistant",
          goal: "Do the task well.",
          backstory: "",
          tools: [],
          llm_override: null,
        }),
        (agent) => agent.role,
        (index) => (
          <AgentForm {...form} index={index} />
        ),
      )}
      {section(
        "tasks",
        "task",
        (id) => ({
          id,
          description: "",
          agent_id: spec.agents.at(-1)?.id ?? "",
          expected_output: "",
          depends_on: lastTask ? [lastTask.id] : [],
          choices: [],
          when: null,
          repeat: null,
          approval: false,
        }),
        (task) => task.description,
        (index) => (
          <TaskForm {...form} index={index} />
        ),
      )}
      {section(
        "tools",
        "tool",
        (id) => ({ id, template: catalog.tools.find((tool) => !tool.unmet)?.id ?? "", inputs: {} }),
        (tool) => name("tool", tool.template),
        (index) => (
          <ToolForm {...form} index={index} />
        ),
      )}
      <Section
        title="Inputs"
        aside={
          <AddButton
            noun="input"
            onClick={() => {
              set({
                inputs: [
                  ...spec.inputs,
                  { name: `input_${spec.inputs.length + 1}`, description: "", default: null },
                ],
              });
              onOpen(`inputs[${spec.inputs.length}]`);
            }}
          />
        }
      >
        {spec.inputs.map((input, index) => {
          const at = `inputs[${index}]`;
          const edit = (change: Partial<typeof input>) =>
            set({ inputs: replaced(spec.inputs, index, change) });
          return (
            <Fold
              key={at}
              title={input.name}
              detail={input.description}
              {...fold(at)}
              onRemove={() => set({ inputs: spec.inputs.toSpliced(index, 1) })}
            >
              <TextField
                label="Input's name"
                mono
                help={`Write {${input.name}} in a text to use it.`}
                value={input.name}
                error={errorAt(`${at}.name`)}
                onChange={(name) => edit({ name })}
              />
              <TextField
                label="What it is"
                value={input.description}
                onChange={(description) => edit({ description })}
              />
              <TextField
                label="Default"
                value={input.default ?? ""}
                onChange={(text) => edit({ default: text || null })}
              />
            </Fold>
          );
        })}
      </Section>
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
          detail={["Command line", spec.runtime.serve_api && "HTTP", spec.runtime.mcp_wrapper && "MCP"]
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
