import type { RunOptions } from "../../backend/types";
import { useQuery } from "../../backend/useQuery";
import { Switch } from "../../components/Fields";
import { Callout, Problem } from "../../components/States";

type Props = { language: string; options: RunOptions; onChange: (options: RunOptions) => void };

/** Says, before anything is paid for, that this computer cannot run the project's tests. */
export default function SandboxNotice({ language, options, onChange }: Props) {
  const { data, error } = useQuery("readiness", { language }, { refresh: "user", delay: 400 });
  if (error) return <Problem error={error} />;
  if (!data || (data.isolated && data.missing.length === 0)) return null;
  return (
    <Callout tone="warn">
      <strong>{data.summary}</strong>
      {data.missing.map(({ what, fix }) => (
        <p key={what}>
          {what} <span className="soft">{fix}</span>
        </p>
      ))}
      {data.sandbox === null && (
        <Switch
          label="Run the tests without a sandbox"
          help="Code that a model wrote will be able to read and change your files."
          checked={options.sandbox === "none"}
          onChange={(agreed) => onChange({ ...options, sandbox: agreed ? "none" : undefined })}
        />
      )}
    </Callout>
  );
}
