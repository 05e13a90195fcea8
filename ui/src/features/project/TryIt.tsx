import { ExternalLink, Play, Square } from "lucide-react";
import { useState } from "react";
import { useDraft } from "../../app/drafts";
import { useShared } from "../../app/shared";
import { attempt } from "../../app/toasts";
import { call, native, onDesktop } from "../../backend";
import type { Plan, Project } from "../../backend/types";
import { useAction } from "../../backend/useAction";
import { Button } from "../../components/Button";
import { ListField, NumberField, Switch, TextField } from "../../components/Fields";
import { Output } from "../../components/Output";
import { Empty, Problem } from "../../components/States";
import { append, useConsoles, usePrograms, withoutEscapes } from "./consoles";

const NO_ARGUMENTS: string[] = [];

/** The variable in which a project most likely looks for a key: its provider's, if it has one. */
function useKeyName(plan: Plan | null): string | undefined {
  const { catalog } = useShared();
  if (plan?.kind !== "agents") return "OPENAI_API_KEY";
  return catalog?.providers.find(({ id }) => id === plan.spec.llm.provider)?.key ?? undefined;
}

export function TryIt({ project: { id, kind, plan } }: { project: Project }) {
  const usualKey = useKeyName(plan as Plan | null);
  const [args, setArgs] = useDraft(`arguments:${id}`, NO_ARGUMENTS);
  // Grants are not remembered: each is given afresh.
  const [net, setNet] = useState(false);
  const [env, setEnv] = useState<string[]>();
  const [port, setPort] = useState<number | null>();
  const [folder, setFolder] = useState<string | null>(null);
  const [display, setDisplay] = useState(false);
  const program = usePrograms((all) => all[id]);
  const output = useConsoles((all) => program && all[program.session]);
  const running = program !== undefined && !output?.closed;

  const start = useAction(async (sandbox?: "none") => {
    const ports = port ? [port] : [];
    const request = { id, args, sandbox, grants: { net, env, ports, display } };
    const { session, notes } = await (folder
      ? native("start_with_folder", { request })
      : call("start_program", request));
    usePrograms.setState({ [id]: { session, ports, notes } });
  });

  return (
    <div className="split">
      <div className="pane grants">
        <div className="scroll padded stack">
          <ListField
            label={kind === "agents" ? "Request" : "Arguments, one a line"}
            rows={2}
            value={args}
            onChange={setArgs}
          />
          <p className="soft small">
            It runs in the sandbox, with nothing but what you switch on. The files that it writes are kept.
          </p>
          <Switch label="Network" checked={net} onChange={setNet} />
          <Switch
            label="Keys and variables"
            checked={env !== undefined}
            onChange={(on) => setEnv(on ? [] : undefined)}
          />
          {env && (
            <ListField
              label={onDesktop ? "Their names" : "Each as NAME=value"}
              mono
              placeholder={onDesktop ? usualKey : undefined}
              value={env}
              onChange={setEnv}
            />
          )}
          <Switch
            label="A port to serve on"
            checked={port !== undefined}
            onChange={(on) => setPort(on ? 8000 : undefined)}
          />
          {port !== undefined && <NumberField label="Port" whole value={port} onChange={setPort} />}
          {onDesktop && (
            <>
              <Switch
                label="One of your folders"
                help={folder}
                checked={folder !== null}
                onChange={(on) =>
                  on ? attempt(native("grant_folder", {}).then(setFolder)) : setFolder(null)
                }
              />
              <Switch
                label="Your screen"
                help={display && "A program with a window runs outside the sandbox."}
                checked={display}
                onChange={setDisplay}
              />
            </>
          )}
        </div>
        <div className="run-foot stack">
          {running ? (
            <Button icon={Square} onClick={() => attempt(call("stop_program", { session: program.session }))}>
              Stop
            </Button>
          ) : (
            <Button look="primary" icon={Play} disabled={start.busy} onClick={() => start.run()}>
              {start.busy ? "Getting it ready…" : "Run"}
            </Button>
          )}
        </div>
      </div>
      <div className="fill padded stack stream">
        {start.error && (
          <Problem error={start.error}>
            {onDesktop && start.error.code === "no_sandbox" && (
              <Button look="danger" onClick={() => start.run("none")}>
                Run without a sandbox
              </Button>
            )}
          </Problem>
        )}
        {program ? (
          <>
            <div className="row">
              <strong className="grow" role="status">
                {running
                  ? "Running"
                  : output?.status === null
                    ? "Stopped"
                    : `Ended with status ${output?.status}`}
              </strong>
              {running &&
                program.ports.map((port) => (
                  <Button
                    key={port}
                    icon={ExternalLink}
                    onClick={() => attempt(native("open_url", { url: `http://127.0.0.1:${port}/` }))}
                  >
                    Open its page
                  </Button>
                ))}
            </div>
            {program.notes.length > 0 && <p className="soft small prose">{program.notes.join("\n")}</p>}
            <Output label="Console" follow text={withoutEscapes(output?.text ?? "")} />
            {running && <Input session={program.session} />}
          </>
        ) : (
          <Empty title="Try what you made">Its output appears here, and you can type to it.</Empty>
        )}
      </div>
    </div>
  );
}

function Input({ session }: { session: string }) {
  const [line, setLine] = useState("");
  const send = useAction(async () => {
    append(session, `${line}\n`);
    setLine("");
    await call("program_input", { session, text: `${line}\n` });
  });
  return (
    <form className="row top" onSubmit={send.onSubmit}>
      <div className="grow">
        <TextField
          label="Input for the program"
          unlabelled
          mono
          placeholder="Type a line and press Enter"
          error={send.error?.message}
          value={line}
          onChange={setLine}
        />
      </div>
      <Button onClick={() => attempt(call("program_input", { session, text: "", close: true }))}>
        End the input
      </Button>
    </form>
  );
}
