import { Check, CircleDashed, RefreshCw } from "lucide-react";
import { useState } from "react";
import { attempt, toast } from "../../app/toasts";
import { call, native, onDesktop } from "../../backend";
import { useAction } from "../../backend/useAction";
import { useQuery } from "../../backend/useQuery";
import { Button } from "../../components/Button";
import { FormDialog } from "../../components/FormDialog";
import { bytes, count } from "../../components/format";
import { nextStep } from "../../components/nextStep";
import { Loaded, Problem, Section } from "../../components/States";

type Line = { name: string; usable: boolean; detail: string; fix?: string | null };

export function Doctor() {
  const doctor = useQuery("doctor", {}, { refresh: "never" });
  return (
    <>
      <Loaded query={doctor}>
        {({ sandboxes, toolchains, models, templates }) => (
          <>
            <Section
              title="Sandboxes"
              aside={
                <Button look="quiet" icon={RefreshCw} onClick={doctor.reload}>
                  Check again
                </Button>
              }
            >
              <Lines lines={sandboxes} />
            </Section>
            <Section title="Languages">
              <Lines lines={toolchains} />
            </Section>
            <Section title="Models and keys">
              <Lines
                lines={models.map(({ subject, ok, detail, hint, action }) => ({
                  name: subject,
                  usable: ok,
                  detail,
                  fix: nextStep({ action, hint }),
                }))}
              />
            </Section>
            {templates.length > 0 && (
              <Section title="Templates that did not load">
                <Lines
                  lines={templates.map(({ folder, reason }) => ({
                    name: folder,
                    usable: false,
                    detail: reason,
                  }))}
                />
              </Section>
            )}
          </>
        )}
      </Loaded>
      <Storage />
    </>
  );
}

function Lines({ lines }: { lines: Line[] }) {
  return (
    <ul className="card rows">
      {lines.map(({ name, usable, detail, fix }) => {
        const Icon = usable ? Check : CircleDashed;
        return (
          <li key={name} className="row top finding">
            <Icon
              className="toned"
              data-tone={usable ? "good" : "warn"}
              role="img"
              aria-hidden={false}
              aria-label={usable ? "Usable" : "Not usable"}
            />
            <strong>{name}</strong>
            <div className="grow">
              <p className="soft">{detail}</p>
              {fix && <p className="small">{fix}</p>}
            </div>
          </li>
        );
      })}
    </ul>
  );
}

function Storage() {
  const [restoring, setRestoring] = useState(false);
  const check = useAction(async () => {
    const { path, projects, versions, bytes: size } = await call("check_library", {});
    toast({
      title: "No damage found in the library",
      details: [`${count(projects, "project")}, ${count(versions, "version")}, ${bytes(size)}`, path],
      tone: "good",
    });
  });
  const done = (title: string) => (path: string | null) =>
    path && toast({ title, details: [path], tone: "good" });
  return (
    <Section title="Library">
      <div className="row wrap">
        <Button disabled={check.busy} onClick={() => check.run()}>
          Check for damage
        </Button>
        {onDesktop && (
          <>
            <Button onClick={() => attempt(native("back_up", {}).then(done("Backed up")))}>Back up…</Button>
            <Button onClick={() => setRestoring(true)}>Restore a backup…</Button>
          </>
        )}
      </div>
      {check.error && <Problem error={check.error} />}
      {restoring && (
        <FormDialog
          title="Restore a backup?"
          verb="Choose the backup…"
          onSubmit={() => native("restore_backup", {}).then(done("Restored"))}
          onClose={() => setRestoring(false)}
        >
          <p>The backup's projects and settings replace the current ones.</p>
        </FormDialog>
      )}
    </Section>
  );
}
