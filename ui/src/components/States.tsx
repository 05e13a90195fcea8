import { CircleAlert, Info, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import type { Finding, TenonError } from "../backend/types";
import type { Query } from "../backend/useQuery";
import { Button } from "./Button";
import { Joint, type Tone } from "./Joint";
import { nextStep } from "./nextStep";

export function Empty({
  title,
  children,
  action,
}: {
  title: string;
  children?: ReactNode;
  action?: ReactNode;
}) {
  return (
    <div className="empty">
      <Joint fit="drawn" size={44} />
      <h2>{title}</h2>
      {children && <p className="soft">{children}</p>}
      {action}
    </div>
  );
}

export function Loading({ children = "Loading…" }: { children?: ReactNode }) {
  return (
    <div className="empty loading" role="status">
      <Joint fit="working" size={28} />
      <p className="soft">{children}</p>
    </div>
  );
}

export function Callout({ tone = "plain", children }: { tone?: Tone; children: ReactNode }) {
  const Icon = { bad: CircleAlert, warn: TriangleAlert, good: Info, plain: Info }[tone];
  return (
    <div className="callout" data-tone={tone} role={tone === "bad" ? "alert" : undefined}>
      <Icon />
      <div className="stack tight grow">{children}</div>
    </div>
  );
}

export function placeOf(finding: Finding): string {
  const line = finding.line && (finding.path ? `:${finding.line}` : `line ${finding.line}`);
  return [`${finding.path ?? ""}${line ?? ""}`, finding.field].filter(Boolean).join(", ");
}

export function Findings({ findings }: { findings: Finding[] }) {
  const lines = findings.map((finding) => [placeOf(finding), `${finding.message} ${finding.hint ?? ""}`]);
  return (
    <ul className="stack tight small">
      {[...new Map(lines.map((line) => [line.join(), line]))].map(([key, [place, text]]) => (
        <li key={key}>
          {place && <code>{place}: </code>}
          {text}
        </li>
      ))}
    </ul>
  );
}

/** What went wrong, what to do next, and the buttons that do it. */
export function Problem({ error, children }: { error: TenonError; children?: ReactNode }) {
  return (
    <Callout tone={error.kind === "stopped" ? "plain" : "bad"}>
      <strong className="prose">{error.message}</strong>
      {error.findings.length > 0 && <Findings findings={error.findings} />}
      <p className="prose">{nextStep(error)}</p>
      {children && <div className="row wrap">{children}</div>}
    </Callout>
  );
}

/** Shows a query's reply, or that it is on its way, or why it failed. */
export function Loaded<T>({ query, children }: { query: Query<T>; children: (data: T) => ReactNode }) {
  if (query.error) {
    return (
      <div className="padded">
        <Problem error={query.error}>
          <Button onClick={query.reload}>Try again</Button>
        </Problem>
      </div>
    );
  }
  return query.data === undefined ? <Loading /> : children(query.data);
}

export function Meter({ label, value, max }: { label: string; value: number; max: number }) {
  const percent = max > 0 ? Math.min(100, Math.round((100 * value) / max)) : 0;
  return (
    <div className="meter" role="progressbar" aria-label={label} aria-valuenow={percent}>
      <div style={{ width: `${percent}%` }} />
    </div>
  );
}

export function Section({
  title,
  aside,
  children,
}: {
  title: string;
  aside?: ReactNode;
  children: ReactNode;
}) {
  return (
    <section className="stack">
      <div className="row">
        <h2 className="grow">{title}</h2>
        {aside}
      </div>
      {children}
    </section>
  );
}
