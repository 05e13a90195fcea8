import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { named } from "../../../app/shared";
import { call } from "../../../backend";
import { queryClient } from "../../../backend/queryClient";
import type { ArtifactMode, LlmSpec } from "../../../backend/types";
import { ListField, NumberField, SelectField, Switch, TextField } from "../../../components/Fields";
import { type DraftSpec, readDraftSpec } from "../draft";
import { whyNot } from "../matrix";
import type { Form } from "./form";

const MODES: Record<ArtifactMode, string> = {
  code_only: "Python",
  yaml_only: "YAML only",
  code_and_yaml: "YAML, loaded by Python",
};

function onProvider({ spec, catalog }: Pick<Form, "spec" | "catalog">, provider: string): LlmSpec {
  return {
    ...spec.llm,
    provider,
    model: catalog.providers.find(({ id }) => id === provider)?.default_model ?? spec.llm.model,
  };
}

/** The spec on another framework, with that one's own mode and provider where it lacks the present ones. */
function onFramework(spec: DraftSpec, catalog: Form["catalog"], id: string): DraftSpec {
  const { modes = [], providers = [] } = catalog.frameworks.find((framework) => framework.id === id) ?? {};
  return {
    ...spec,
    framework: id,
    artifact_mode: modes.includes(spec.artifact_mode) ? spec.artifact_mode : (modes[0] ?? spec.artifact_mode),
    llm: providers.includes(spec.llm.provider) ? spec.llm : onProvider({ spec, catalog }, providers[0] ?? ""),
  };
}

/** Why each framework cannot take this spec: the first error that it adds to those the spec already has. */
async function frameworkErrors(spec: DraftSpec, catalog: Form["catalog"], signal: AbortSignal) {
  const errorsOn = async (id: string) => {
    signal.throwIfAborted();
    const { findings } = await call("check_spec", {
      spec: readDraftSpec(onFramework(spec, catalog, id)).spec,
    });
    return findings.filter(({ severity }) => severity === "error").map(({ message }) => message);
  };
  // Debounces typing: a change to the spec aborts the signal.
  await new Promise((resume) => setTimeout(resume, 500));
  const existing = await errorsOn(spec.framework);
  const found: Record<string, string | undefined> = {};
  for (const { id } of catalog.frameworks)
    found[id] = (await errorsOn(id)).find((message) => !existing.includes(message));
  return found;
}

export function FrameworkField({ spec, catalog, set, errorAt }: Form) {
  // A failure is ignored: the editor's own check reports a spec that cannot be checked at all.
  const { data: reasons = {} } = useQuery(
    {
      queryKey: ["framework errors", spec, catalog.frameworks],
      queryFn: ({ signal }) => frameworkErrors(spec, catalog, signal),
      placeholderData: keepPreviousData,
      meta: { refresh: "never" },
    },
    queryClient,
  );
  const choices = catalog.frameworks.map((one) => ({ ...named(one), forbidden: reasons[one.id] }));
  return (
    <SelectField
      label="Framework"
      value={spec.framework}
      error={errorAt("framework")}
      choices={choices}
      onChange={(id) => set(onFramework(spec, catalog, id))}
    />
  );
}

export function ProjectForm({ spec, catalog, set, errorAt }: Form) {
  const modes = Object.entries(MODES).map(([value, label]) => ({
    value,
    label,
    forbidden: whyNot(catalog, spec.framework, undefined, "modes", value),
  }));
  return (
    <>
      <TextField
        label="Description"
        rows={3}
        value={spec.description}
        error={errorAt("description")}
        onChange={(description) => set({ description })}
      />
      <div className="columns">
        <SelectField
          label="Output"
          value={spec.artifact_mode}
          error={errorAt("artifact_mode")}
          choices={modes}
          onChange={(mode) => set({ artifact_mode: mode as ArtifactMode })}
        />
        <TextField
          label="Version"
          value={spec.version}
          error={errorAt("version")}
          onChange={(version) => set({ version })}
        />
      </div>
      <Switch
        label="Ready for production"
        help="Adds a Dockerfile, a CI workflow, logging and retries."
        checked={spec.template_tier === "production"}
        onChange={(on) => set({ template_tier: on ? "production" : "starter" })}
      />
      <ListField
        label="Left out of the request, one a line"
        rows={2}
        value={spec.unmet}
        onChange={(unmet) => set({ unmet })}
      />
    </>
  );
}

export function ModelForm({ spec, catalog, set, errorAt }: Form) {
  const providers = catalog.providers.map((one) => ({
    ...named(one),
    forbidden: whyNot(catalog, spec.framework, undefined, "providers", one.id),
  }));
  return (
    <>
      <SelectField
        label="Provider"
        help="The one that the finished project calls."
        value={spec.llm.provider}
        error={errorAt("llm.provider")}
        choices={providers}
        onChange={(id) => set({ llm: onProvider({ spec, catalog }, id) })}
      />
      <div className="columns">
        <TextField
          label="Model's name"
          value={spec.llm.model}
          error={errorAt("llm.model")}
          onChange={(model) => set({ llm: { ...spec.llm, model } })}
        />
        <NumberField
          label="Temperature"
          value={spec.llm.temperature}
          error={errorAt("llm.temperature")}
          onChange={(value) => set({ llm: { ...spec.llm, temperature: value ?? 0 } })}
        />
      </div>
    </>
  );
}

export function ServingForm({ spec, set, errorAt, lacks }: Form) {
  const { runtime } = spec;
  const edit = (change: Partial<typeof runtime>) => set({ runtime: { ...runtime, ...change } });
  return (
    <>
      <Switch
        label="Chat that remembers"
        help="Each run is a turn of a conversation, which is kept in SQLite."
        checked={runtime.chat}
        forbidden={lacks("chat")}
        onChange={(chat) => edit({ chat })}
      />
      <Switch
        label="HTTP API"
        checked={runtime.serve_api}
        forbidden={lacks("serve_api")}
        onChange={(serve_api) => edit({ serve_api })}
      />
      {runtime.serve_api && (
        <TextField
          label="Health check path"
          mono
          value={runtime.healthcheck_path}
          error={errorAt("runtime.healthcheck_path")}
          onChange={(healthcheck_path) => edit({ healthcheck_path })}
        />
      )}
      <Switch
        label="MCP server"
        checked={runtime.mcp_wrapper}
        forbidden={lacks("mcp_wrapper")}
        onChange={(mcp_wrapper) => edit({ mcp_wrapper })}
      />
      {runtime.mcp_wrapper && (
        <NumberField
          label="Port"
          whole
          value={runtime.mcp_port}
          error={errorAt("runtime.mcp_port")}
          onChange={(port) => edit({ mcp_port: port ?? 0 })}
        />
      )}
    </>
  );
}
