import { RotateCcw } from "lucide-react";
import { named, useDisplayName, useShared } from "../../app/shared";
import type { Detection, Kind, RunOptions } from "../../backend/types";
import { Action, AnyOf, Chip, Dropdown, OneOf, Separator } from "../../components/Menus";
import { whyNot } from "../plan/matrix";
import { BudgetChip, ModelChip } from "../run/RunChips";

type Props = {
  detected?: Detection;
  options: RunOptions;
  onChange: (options: RunOptions) => void;
  onGetModel: () => void;
};

const AUTOMATIC = { value: "", label: "Automatic", detail: "Go by the description" };
const KINDS = [
  { value: "agents", label: "Agents", detail: "A team of AI agents, built from templates" },
  { value: "code", label: "Code", detail: "A program with tests, written by a model" },
];

/** What was detected in the prompt, each part of which the user can override. */
export default function Choices({ detected, options, onChange, onGetModel }: Props) {
  const { catalog, languages } = useShared();
  const name = useDisplayName();
  const set = (change: RunOptions) => onChange({ ...options, ...change });
  const kind = options.kind ?? detected?.kind;
  const framework = options.framework ?? detected?.framework;
  const language = options.language ?? detected?.language;
  const tools = options.tools ?? detected?.tools ?? [];
  const setKind = (kind: string) =>
    set({
      kind: (kind as Kind) || undefined,
      framework: undefined,
      language: undefined,
      tools: undefined,
      no_llm: undefined,
    });

  return (
    <>
      <Dropdown
        trigger={
          <Chip
            label="Kind"
            shown={KINDS.find(({ value }) => value === kind)?.label ?? "Automatic"}
            chosen={Boolean(options.kind)}
          />
        }
      >
        <OneOf value={options.kind ?? ""} choices={[AUTOMATIC, ...KINDS]} onChange={setKind} />
      </Dropdown>
      {kind === "agents" && catalog && (
        <>
          <Dropdown
            trigger={
              <Chip
                label="Framework"
                shown={framework ? name("framework", framework) : "Automatic"}
                chosen={Boolean(options.framework)}
              />
            }
          >
            <OneOf
              value={options.framework ?? ""}
              choices={[
                AUTOMATIC,
                ...catalog.frameworks.map((one) => ({ ...named(one), detail: one.description })),
              ]}
              onChange={(id) => set({ framework: id || undefined })}
            />
          </Dropdown>
          <Dropdown
            trigger={
              <Chip
                label="Tools"
                shown={tools.map((id) => name("tool", id)).join(", ") || "None"}
                chosen={Boolean(options.tools)}
              />
            }
          >
            <AnyOf
              value={tools}
              choices={catalog.tools.map((one) => ({
                ...named(one),
                forbidden: framework && whyNot(catalog, framework, undefined, "tools", one.id),
              }))}
              onChange={(tools) => set({ tools })}
            />
            <Separator />
            <Action icon={RotateCcw} onClick={() => set({ tools: undefined })}>
              Go by the description
            </Action>
          </Dropdown>
        </>
      )}
      {kind === "code" && (
        <Dropdown
          trigger={
            <Chip
              label="Language"
              shown={language ? name("language", language) : "Best fit"}
              chosen={Boolean(options.language)}
            />
          }
        >
          <OneOf
            value={options.language ?? ""}
            choices={[AUTOMATIC, ...(languages ?? []).map(named)]}
            onChange={(id) => set({ language: id || undefined })}
          />
        </Dropdown>
      )}
      <ModelChip kind={kind} options={options} onChange={onChange} onGetModel={onGetModel} />
      <BudgetChip kind={kind} options={options} onChange={onChange} />
    </>
  );
}
