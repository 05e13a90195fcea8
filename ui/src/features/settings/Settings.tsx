import { openSettings, type SettingsTab } from "../../app/navigation";
import { useQuery } from "../../backend/useQuery";
import { Loaded } from "../../components/States";
import { Sheet, Tabs } from "../../components/Tabs";
import { Doctor } from "./Doctor";
import { General } from "./General";
import { Models } from "./Models";
import "./settings.css";

const TABS = { models: "Models", general: "General", doctor: "This computer" };

export default function Settings({ tab }: { tab: SettingsTab }) {
  const settings = useQuery("get_settings", {});
  return (
    <>
      <header className="screen-head">
        <h1>Settings</h1>
      </header>
      <Tabs label="Settings" tabs={TABS} value={tab} onChange={openSettings}>
        <Sheet label={TABS[tab]}>
          {tab === "doctor" ? (
            <Doctor />
          ) : (
            <Loaded query={settings}>
              {(settings) =>
                tab === "models" ? <Models settings={settings} /> : <General settings={settings} />
              }
            </Loaded>
          )}
        </Sheet>
      </Tabs>
    </>
  );
}
