import { useState } from "react";
import { call } from "../../backend";
import type { ConnectionStatus } from "../../backend/types";
import { useAction } from "../../backend/useAction";
import { Button } from "../../components/Button";
import { TextField } from "../../components/Fields";
import { count } from "../../components/format";
import { Problem } from "../../components/States";

/** Keys are write-only: the page learns only whether there is one. */
export function KeyForm({
  connection: { name, key, key_variable, needs_key },
  onWorks,
}: {
  connection: ConnectionStatus;
  onWorks?: () => Promise<void>;
}) {
  const [secret, setSecret] = useState("");
  const [models, setModels] = useState<number>();
  const action = useAction(async (what: "save" | "test" | "remove") => {
    setModels(undefined);
    if (what === "remove") return call("delete_key", { connection: name });
    if (what === "save") {
      await call("set_key", { connection: name, key: secret });
      setSecret("");
    }
    setModels((await call("test_connection", { connection: name })).models);
    await onWorks?.();
  });
  const help = {
    environment: `The key in ${key_variable} is used, before any that is stored.`,
    keyring: "A key is stored in your system's keyring.",
    none: `It is stored in your system's keyring, never in a file.${needs_key ? "" : " This server may not need one."}`,
  }[key ?? "none"];
  return (
    <form className="stack" onSubmit={(event) => action.onSubmit(event, "save")}>
      <TextField
        label="API key"
        secret
        mono
        placeholder={key ? "Paste another key to replace it" : "Paste your key"}
        help={help}
        value={secret}
        onChange={setSecret}
      />
      <div className="row wrap">
        <Button type="submit" look="primary" disabled={action.busy || secret === ""}>
          Save the key
        </Button>
        <Button disabled={action.busy} onClick={() => action.run("test")}>
          Test
        </Button>
        {key === "keyring" && (
          <Button look="danger" disabled={action.busy} onClick={() => action.run("remove")}>
            Remove the key
          </Button>
        )}
        <span className="small toned" data-tone={action.busy ? "plain" : "good"} role="status">
          {action.busy
            ? "Asking…"
            : models !== undefined && `It works, and offers ${count(models, "model")}.`}
        </span>
      </div>
      {action.error && <Problem error={action.error} />}
    </form>
  );
}
