import type { Finding } from "../../backend/types";

/** The errors at a field, or anywhere inside it. */
export function errorsAt(findings: Finding[], field: string): Finding[] {
  const within = (at: string | null) =>
    at === field || at?.startsWith(`${field}.`) || at?.startsWith(`${field}[`);
  return findings.filter((finding) => finding.severity === "error" && within(finding.field));
}

export const inWords = ({ message, hint }: Finding) => `${message} ${hint ?? ""}`.trim();

/** The editor's own faults, then the engine's findings. At one field, the engine's error says more. */
export function merged(faults: Finding[], findings: Finding[]): Finding[] {
  const errorAt = (at: string | null) =>
    findings.find(({ severity, field }) => severity === "error" && field === at);
  return [
    ...faults.map((fault) => errorAt(fault.field) ?? fault),
    ...findings.filter(({ field }) => !faults.some((fault) => fault.field === field)),
  ];
}
