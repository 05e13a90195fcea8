import { attempt } from "../../app/toasts";
import { native, onDesktop } from "../../backend";
import type { Settings } from "../../backend/types";
import { Button } from "../../components/Button";
import { choicesOf } from "../../components/Fields";
import { Section } from "../../components/States";
import { Setting } from "./Setting";

const THEMES = choicesOf({ system: "As the system", light: "Light", dark: "Dark" });
const FORMATS = choicesOf({ folder: "A folder", zip: "A ZIP" });
const SANDBOXES = choicesOf({
  auto: "The best one available",
  native: "This system's own",
  docker: "Docker",
  none: "None: code runs unconfined",
});

export function General({ settings }: { settings: Settings }) {
  const { budget } = settings;
  return (
    <>
      <Section title="Appearance">
        <div className="card padded thirds">
          <Setting name="theme" label="Theme" value={settings.theme} choices={THEMES} />
        </div>
      </Section>
      {onDesktop && (
        <Section title="Export">
          <div className="card rows">
            <div className="row">
              <div className="grow">
                <p className="label">Export folder</p>
                <p>{settings.export_folder ?? "Tenon's own, until you choose one"}</p>
              </div>
              <Button onClick={() => attempt(native("choose_export_folder", {}))}>Choose a folder…</Button>
            </div>
            <div className="thirds">
              <Setting
                name="export_format"
                label="One click exports"
                value={settings.export_format}
                choices={FORMATS}
              />
              <Setting
                name="editor"
                label="Editor's command"
                mono
                placeholder="Found automatically"
                value={settings.editor}
              />
            </div>
          </div>
        </Section>
      )}
      <Section title="Budget of each run">
        <div className="card padded thirds">
          <Setting name="budget.usd" label="US dollars" value={budget.usd} />
          <Setting name="budget.calls" label="Model calls" value={budget.calls} />
          <Setting name="budget.minutes" label="Minutes" placeholder="No limit" value={budget.minutes} />
          <Setting
            name="budget.tokens"
            label="Tokens"
            help="Until you set this or the dollars, it limits every model that is not free."
            value={budget.tokens}
          />
        </div>
      </Section>
      <Section title="Sandbox">
        <div className="card padded thirds">
          <Setting
            name="sandbox"
            label="Run generated code in"
            value={settings.sandbox}
            choices={SANDBOXES}
          />
          <Setting
            name="docker_network"
            label="Docker network for installs"
            mono
            value={settings.docker_network}
          />
        </div>
      </Section>
    </>
  );
}
