import { useState } from "react";
import { useQuery } from "../../backend/useQuery";
import { SelectField } from "../../components/Fields";
import { ago } from "../../components/format";
import { RunView } from "../run/RunView";

export function Activity({ project, latest }: { project: string; latest: string }) {
  const [id, setId] = useState(latest);
  const runs = useQuery("list_runs", { project }, { refresh: "user" }).data ?? [];
  const choices = runs.map((run) => ({
    value: run.id,
    label: `${run.prompt.slice(0, 90)} · ${ago(run.started_at)}`,
  }));
  return (
    <>
      {runs.length > 1 && (
        <div className="bar">
          <div className="grow">
            <SelectField label="Run" unlabelled value={id} choices={choices} onChange={setId} />
          </div>
        </div>
      )}
      <RunView key={id} id={id} />
    </>
  );
}
