import { call } from "../../backend";
import { useAction } from "../../backend/useAction";
import { useQuery } from "../../backend/useQuery";
import { SelectField } from "../../components/Fields";
import { Problem } from "../../components/States";
import { describeModel } from "./describeModel";

/** A connection's models, of which one can be made the default. */
export function ModelList({
  connection,
  current,
  onChosen,
}: {
  connection: string;
  current?: string | null;
  onChosen?: () => void;
}) {
  const { data = [], error } = useQuery("list_models", { connection }, { refresh: "user" });
  const choose = useAction((model: string) =>
    call("set_settings", { changes: { model: model || null } }).then(onChosen),
  );
  const problem = choose.error ?? error;
  if (problem) return <Problem error={problem} />;
  if (data.length === 0) return null;
  const choices = [
    { value: "", label: "Choose a model…" },
    ...data.map((model) => ({ value: model.label, label: `${model.id} · ${describeModel(model)}` })),
  ];
  return (
    <SelectField
      label="Use by default"
      value={data.find(({ label }) => label === current)?.label ?? ""}
      choices={choices}
      onChange={choose.run}
    />
  );
}
