import { Popover } from "@base-ui/react/popover";
import { Plus } from "lucide-react";
import { useShared } from "../../app/shared";
import type { Budget, Effort, Kind, RunOptions } from "../../backend/types";
import { useQuery } from "../../backend/useQuery";
import { choicesOf, NumberField, SelectField, Switch } from "../../components/Fields";
import { money } from "../../components/format";
import { Action, Chip, Dropdown, OneOf, Separator } from "../../components/Menus";
import { describeModel } from "../settings/describeModel";

type Props = { kind?: Kind; options: RunOptions; onChange: (options: RunOptions) => void };

/** Cannot collide with a model's label, which always has a slash. */
const KEYWORDS = "keywords";

/** The model for one run. `usual` is what it has when none is chosen here, if not the one in the settings. */
export function ModelChip({
  kind,
  options,
  onChange,
  onGetModel,
  usual,
}: Props & { onGetModel: () => void; usual?: string }) {
  const current = useQuery("current_model", usual ? null : {}, { refresh: "user" });
  const fallback = usual ?? current.data?.label ?? (current.current ? "None yet" : "…");
  const value = options.no_llm ? KEYWORDS : (options.model ?? "");
  const choose = (chosen: string) =>
    onChange({
      ...options,
      no_llm: chosen === KEYWORDS || undefined,
      model: chosen.includes("/") ? chosen : undefined,
    });
  const plain = [
    { value: "", label: usual ?? "Automatic", detail: current.error?.message ?? current.data?.label },
    ...(kind === "code"
      ? []
      : [{ value: KEYWORDS, label: "No model", detail: "Plan agents from keywords alone" }]),
  ];
  return (
    <Dropdown
      trigger={
        <Chip
          label="Model"
          shown={options.no_llm ? "No model" : (options.model ?? fallback)}
          chosen={value !== ""}
        />
      }
    >
      <OneOf value={value} choices={plain} onChange={choose} />
      <Action icon={Plus} onClick={onGetModel}>
        Add a model…
      </Action>
      <UsableModels value={value} onChange={choose} />
    </Dropdown>
  );
}

type Picking = { value: string; onChange: (label: string) => void };

function UsableModels(picking: Picking) {
  const connections = useQuery("list_connections", {}, { refresh: "never" }).data ?? [];
  return connections
    .filter(({ usable }) => usable)
    .map(({ name }) => <ModelsOf key={name} connection={name} {...picking} />);
}

function ModelsOf({ connection, ...picking }: Picking & { connection: string }) {
  const { data, error } = useQuery("list_models", { connection }, { refresh: "never" });
  const choices = data?.map((model) => ({
    value: model.label,
    label: model.label,
    detail: describeModel(model),
  }));
  return (
    <>
      <Separator />
      <OneOf
        {...picking}
        choices={
          choices ?? [
            { value: connection, label: connection, forbidden: error?.message ?? "Asking for its models…" },
          ]
        }
      />
    </>
  );
}

const EFFORTS: Record<Effort, string> = {
  low: "Low: no drafts and no review",
  medium: "Medium: more drafts only in doubt",
  high: "High: more drafts, and longer repair",
};

/** The limits of one run. `usual` are those that hold when none is set here, if not the ones in the settings. */
export function BudgetChip({ kind, options, onChange, usual }: Props & { usual?: Budget }) {
  const { settings } = useShared();
  const budget = usual ?? settings?.budget;
  const { budget_usd, max_calls, max_tokens, max_minutes, quick, effort, history, fresh } = options;
  const set = (change: RunOptions) => onChange({ ...options, ...change });
  const manner = quick ? ", quick" : effort ? `, ${effort} effort` : "";
  const shown = budget ? money(budget_usd ?? budget.usd) + manner : "…";
  const chosen = [budget_usd, max_calls, max_tokens, max_minutes, quick, effort, history, fresh].some(
    (value) => value !== undefined,
  );
  return (
    <Popover.Root>
      <Popover.Trigger render={<Chip label="Budget" shown={shown} chosen={chosen} />} />
      <Popover.Portal>
        <Popover.Positioner className="floating" align="start" sideOffset={5}>
          <Popover.Popup className="popup padded stack" aria-label="Budget and effort">
            <p className="soft small">The run stops at the first limit that it reaches. Its work is kept.</p>
            <div className="row top">
              <NumberField
                label="US dollars"
                placeholder={String(budget?.usd ?? "")}
                value={budget_usd ?? null}
                onChange={(value) => set({ budget_usd: value ?? undefined })}
              />
              <NumberField
                label="Model calls"
                whole
                placeholder={String(budget?.calls ?? "")}
                value={max_calls ?? null}
                onChange={(value) => set({ max_calls: value ?? undefined })}
              />
            </div>
            <div className="row top">
              <NumberField
                label="Tokens"
                whole
                placeholder={String(budget?.tokens ?? "")}
                value={max_tokens ?? null}
                onChange={(value) => set({ max_tokens: value ?? undefined })}
              />
              <NumberField
                label="Minutes"
                placeholder={String(budget?.minutes ?? "No limit")}
                value={max_minutes ?? null}
                onChange={(value) => set({ max_minutes: value ?? undefined })}
              />
            </div>
            {!usual && kind !== "agents" && (
              <>
                <SelectField
                  label="Effort"
                  value={effort ?? "medium"}
                  choices={choicesOf(EFFORTS)}
                  onChange={(value) => set({ effort: value === "medium" ? undefined : (value as Effort) })}
                />
                <Switch
                  label="Quick"
                  help="Skip the drafts, the review and the mutants. You can check it fully later."
                  checked={Boolean(quick)}
                  onChange={(on) => set({ quick: on || undefined })}
                />
                <Switch
                  label="Keep the first attempt"
                  help="Adds the code as first written, and as finished, under .tenon."
                  checked={Boolean(history)}
                  onChange={(on) => set({ history: on || undefined })}
                />
              </>
            )}
            {!usual && kind !== "code" && (
              <Switch
                label="Plan afresh"
                help="Ask the model again, even for a description that it has planned before."
                checked={Boolean(fresh)}
                onChange={(on) => set({ fresh: on || undefined })}
              />
            )}
          </Popover.Popup>
        </Popover.Positioner>
      </Popover.Portal>
    </Popover.Root>
  );
}
