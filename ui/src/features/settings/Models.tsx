import { ChevronDown, ChevronRight, Plus } from "lucide-react";
import { useState } from "react";
import { attempt } from "../../app/toasts";
import { call } from "../../backend";
import type { ConnectionStatus, Settings } from "../../backend/types";
import { useQuery } from "../../backend/useQuery";
import { Button } from "../../components/Button";
import { choicesOf, SelectField, TextField } from "../../components/Fields";
import { FormDialog } from "../../components/FormDialog";
import { sentence } from "../../components/format";
import { explain } from "../../components/nextStep";
import { Loaded, Section } from "../../components/States";
import { KeyForm } from "./KeyForm";
import { ModelList } from "./ModelList";
import { Pull } from "./Pull";
import { Setting } from "./Setting";

const ROLES = ["planner", "analyzer", "tester", "writer", "debugger", "reviewer", "judge", "drafter"];

/** Problems that an empty field of the form already shows. */
const ASKED_BELOW = ["no_key", "no_url", "no_project"];

function stateOf({ usable, needs_key, key, problem }: ConnectionStatus): string {
  if (usable) return "Ready";
  if (needs_key && !key) return "No key";
  const states = { not_running: "Not running", no_models: "No models", bad_key: "Key refused" };
  return states[problem?.code as keyof typeof states] ?? "Not set up";
}

export function Models({ settings }: { settings: Settings }) {
  const connections = useQuery("list_connections", {}, { refresh: "user" });
  const current = useQuery("current_model", {}, { refresh: "user" });
  const [open, setOpen] = useState<string>();
  const [adding, setAdding] = useState(false);
  const inUse = current.data
    ? `Runs use ${current.data.label}.`
    : current.current && "None is set up. Agent projects need none; code projects do.";
  return (
    <>
      <Section title="Model">
        <div className="card padded stack">
          <Setting
            name="model"
            label="Default model"
            mono
            placeholder="provider/model"
            help={current.error ? explain(current.error) : inUse}
            value={settings.model}
          />
          <details open={Object.keys(settings.roles).length > 0 || undefined}>
            <summary className="soft small">Another model for a role</summary>
            <div className="thirds">
              {ROLES.map((role) => (
                <Setting
                  key={role}
                  name={`roles.${role}`}
                  label={sentence(role)}
                  mono
                  placeholder="The default"
                  value={settings.roles[role]}
                />
              ))}
            </div>
          </details>
        </div>
      </Section>
      <Section
        title="Providers"
        aside={
          <Button look="quiet" icon={Plus} onClick={() => setAdding(true)}>
            Add a connection
          </Button>
        }
      >
        <Loaded query={connections}>
          {(all) => (
            <ul className="card connections">
              {all.map((connection) => {
                const { name, title, url, usable } = connection;
                return (
                  <li key={name}>
                    <button
                      type="button"
                      className="row"
                      aria-expanded={open === name}
                      onClick={() => setOpen(open === name ? undefined : name)}
                    >
                      {open === name ? <ChevronDown /> : <ChevronRight />}
                      <strong className="clip">{title}</strong>
                      <span className="clip grow soft small">{url}</span>
                      <span className="badge" data-tone={usable ? "good" : "plain"}>
                        {stateOf(connection)}
                      </span>
                    </button>
                    {open === name && <Connection connection={connection} settings={settings} />}
                  </li>
                );
              })}
            </ul>
          )}
        </Loaded>
      </Section>
      {adding && (
        <AddConnection kinds={connections.data ?? []} onAdded={setOpen} onClose={() => setAdding(false)} />
      )}
    </>
  );
}

function Connection({ connection, settings }: { connection: ConnectionStatus; settings: Settings }) {
  const { name, api, url, usable, problem, built_in } = connection;
  const own = settings.connections[name];
  const field = (key: keyof NonNullable<typeof own>) => ({
    name: `connections.${name}.${key}`,
    value: own?.[key],
  });
  return (
    <div className="stack connection">
      {problem && !ASKED_BELOW.includes(problem.code) && <p className="soft">{explain(problem)}</p>}
      <Setting {...field("url")} label="Address" mono placeholder={url ?? "https://…/v1"} />
      {api === "watsonx" && (
        <div className="thirds">
          <Setting {...field("region")} label="Region" mono />
          <Setting {...field("project")} label="Project id" mono />
          <Setting {...field("space")} label="Space id" mono />
        </div>
      )}
      <KeyForm connection={connection} />
      {usable && <ModelList connection={name} current={settings.model} />}
      {api === "ollama" && <Pull />}
      <details>
        <summary className="soft small">Advanced</summary>
        <div className="thirds">
          <Setting {...field("context")} label="Context, in tokens" placeholder="Automatic" />
          <Setting
            {...field("tools")}
            label="Tool calls"
            choices={choicesOf({
              "": "Automatic",
              true: api === "ollama" ? "Insist on them" : "It has them",
              false: "It lacks them",
            })}
          />
          <Setting
            {...field("vision")}
            label="Images"
            choices={choicesOf({ "": "Automatic", true: "It takes them", false: "It does not" })}
          />
          <Setting
            {...field("profile")}
            label="Profile"
            choices={choicesOf({ "": "Automatic", capable: "A capable model", small: "A small model" })}
          />
          <Setting {...field("timeout_seconds")} label="Timeout, in seconds" placeholder="Automatic" />
          <Setting
            {...field("key_variable")}
            label="Key's variable"
            mono
            placeholder={connection.key_variable ?? ""}
          />
          {api === "watsonx" && <Setting {...field("token_url")} label="Token address" mono />}
        </div>
      </details>
      {!built_in && (
        <div className="row">
          <Button
            look="danger"
            onClick={() => attempt(call("set_settings", { changes: { [`connections.${name}`]: null } }))}
          >
            Remove the connection
          </Button>
        </div>
      )}
    </div>
  );
}

function AddConnection({
  kinds,
  onAdded,
  onClose,
}: {
  kinds: ConnectionStatus[];
  onAdded: (name: string) => void;
  onClose: () => void;
}) {
  const [name, setName] = useState("");
  const [api, setApi] = useState("compatible");
  const [url, setUrl] = useState("");
  const add = async () => {
    const key = `connections.${name.trim()}`;
    await call("set_settings", { changes: { [`${key}.api`]: api, [`${key}.url`]: url.trim() || null } });
    onAdded(name.trim());
  };
  const apis = kinds
    .filter((kind) => kind.name === kind.api)
    .map(({ api, title }) => ({ value: api, label: title }));
  return (
    <FormDialog title="Add a connection" verb="Add" onSubmit={add} onClose={onClose}>
      <TextField
        label="Name"
        mono
        placeholder="openrouter"
        help="Its models are then named NAME/MODEL."
        value={name}
        onChange={setName}
      />
      <SelectField label="API" value={api} choices={apis} onChange={setApi} />
      <TextField label="Its address" mono placeholder="https://…/v1" value={url} onChange={setUrl} />
    </FormDialog>
  );
}
