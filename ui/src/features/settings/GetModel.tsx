import { useEffect, useRef, useState } from "react";
import { attempt } from "../../app/toasts";
import { call, native } from "../../backend";
import { refreshQueries } from "../../backend/queryClient";
import { useQuery } from "../../backend/useQuery";
import { Button } from "../../components/Button";
import { SelectField } from "../../components/Fields";
import { Loaded } from "../../components/States";
import { KeyForm } from "./KeyForm";
import { ModelList } from "./ModelList";
import { Pull } from "./Pull";
import { Setting } from "./Setting";
import "./settings.css";

/** Leads to a usable model without leaving the screen. */
export default function GetModel({ onReady }: { onReady: () => void }) {
  const connections = useQuery("list_connections", {}, { refresh: "user" });
  const [chosen, setChosen] = useState<string>();
  const card = useRef<HTMLElement>(null);
  const loaded = connections.data !== undefined;
  useEffect(() => {
    if (loaded) card.current?.scrollIntoView({ block: "nearest" });
  }, [loaded]);
  const adopt = async (model: string | null) => {
    if (model) await call("set_settings", { changes: { model } }).then(onReady);
  };
  return (
    <section className="card get-model" aria-label="Add a model" ref={card}>
      <header className="padded ruled">
        <h2>Writing code takes a model</h2>
        <p className="soft small">Add one here. Your description stays as it is.</p>
      </header>
      <Loaded query={connections}>
        {(all) => {
          const found = all.filter(
            ({ local, usable, problem }) => local && (usable || problem?.code === "no_models"),
          );
          const keyed = all.filter(({ api, name }) => api !== "ollama" && name !== "lmstudio");
          const hosted = keyed.find(({ name }) => name === chosen) ?? keyed[0];
          return (
            <div className="ways">
              <div className="padded stack">
                <h3>On this computer</h3>
                {found.map(({ name, title, api, usable }) => (
                  <div key={name} className="stack">
                    <p className="soft">
                      {title} is running{usable ? "" : ", and has no model yet"}.
                    </p>
                    <ModelList connection={name} onChosen={onReady} />
                    {api === "ollama" && <Pull />}
                  </div>
                ))}
                {found.length === 0 && (
                  <>
                    <p className="soft">
                      Free and private. Tenon found no local server; start Ollama or LM Studio and it will.
                    </p>
                    <div className="row wrap">
                      <Button onClick={refreshQueries}>Look again</Button>
                      <Button
                        onClick={() => attempt(native("open_url", { url: "https://ollama.com/download" }))}
                      >
                        Get Ollama
                      </Button>
                    </div>
                  </>
                )}
              </div>
              {hosted && (
                <div className="padded stack">
                  <h3>With a key</h3>
                  <SelectField
                    label="Provider"
                    value={hosted.name}
                    choices={keyed.map(({ name, title }) => ({ value: name, label: title }))}
                    onChange={setChosen}
                  />
                  <div key={hosted.name} className="stack">
                    {hosted.api === "compatible" && (
                      <Setting
                        name={`connections.${hosted.name}.url`}
                        label="Address"
                        mono
                        placeholder="https://…/v1"
                        value={hosted.url}
                      />
                    )}
                    {hosted.api === "watsonx" && (
                      <Setting name={`connections.${hosted.name}.project`} label="Project id" mono value="" />
                    )}
                    <KeyForm
                      connection={hosted}
                      onWorks={() => adopt(hosted.default_model && `${hosted.name}/${hosted.default_model}`)}
                    />
                    {hosted.usable && !hosted.local && (
                      <ModelList connection={hosted.name} onChosen={onReady} />
                    )}
                  </div>
                </div>
              )}
            </div>
          );
        }}
      </Loaded>
    </section>
  );
}
