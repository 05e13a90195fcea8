import type { Reply } from "../../backend/host";

type Catalog = Reply<"catalog">;
type Framework = Catalog["frameworks"][number];
type List = "modes" | "providers" | "tools" | "features";

const list = new Intl.ListFormat("en", { type: "disjunction" });

function lacksInMode(framework: Framework, mode: string | undefined, value: string): boolean {
  const limits = framework.limits.find((limits) => limits.mode === mode);
  return [...(limits?.without_features ?? []), ...(limits?.without_tools ?? [])].includes(value);
}

/** Reads the catalog's matrix for a picker: why a framework cannot have `value`, or null if it can. */
export function whyNot(
  catalog: Catalog,
  id: string,
  mode: string | undefined,
  among: List,
  value: string,
): string | null {
  const has = (framework: Framework) => (framework[among] as string[]).includes(value);
  const framework = catalog.frameworks.find((framework) => framework.id === id);
  if (!framework) return null;
  if (has(framework)) return lacksInMode(framework, mode, value) ? "Not in this output mode" : null;
  const others = catalog.frameworks.filter(has).map(({ name }) => name);
  return others.length > 0 && others.length <= 3
    ? `Needs ${list.format(others)}`
    : `Not in ${framework.name}`;
}
