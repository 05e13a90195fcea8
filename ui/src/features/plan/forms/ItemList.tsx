import type { ComponentType } from "react";
import { CommitField } from "../../../components/Fields";
import { sentence } from "../../../components/format";
import { Section } from "../../../components/States";
import type { DraftSpec } from "../draft";
import { type Listed, reidentify } from "../edits";
import { errorsAt, inWords } from "../findings";
import { AddButton, Fold } from "../PlanFrame";
import type { Form, ItemForm } from "./form";

export type Opening = {
  /** The open item, named as findings name it: `tasks[2]`. */
  open?: string;
  onOpen: (item?: string) => void;
};

/** The state of the fold named `item`, which holds the forms of `fields`. */
export const folding = ({ errorAt }: Form, { open, onOpen }: Opening, item: string, fields = [item]) => ({
  open: open === item,
  invalid: fields.some(errorAt),
  onToggle: () => onOpen(open === item ? undefined : item),
});

type List = Listed | "inputs" | "evals";

const hasIds = (list: List): list is Listed => list !== "inputs" && list !== "evals";

type Props<L extends List> = {
  form: Form;
  opening: Opening;
  list: L;
  noun: string;
  /** Why the list can have no items. */
  forbidden?: string | null;
  fresh: () => DraftSpec[L][number];
  summary: (item: DraftSpec[L][number], index: number) => [title: string, detail: string];
  Body: ComponentType<ItemForm>;
};

/** One of the spec's lists, with a fold for each item. */
export function ItemList<L extends List>(props: Props<L>) {
  const { form, opening, list, noun, forbidden, fresh, summary, Body } = props;
  const { spec, set, errorAt, findings } = form;
  const items: DraftSpec[L][number][] = spec[list];
  const add = () => {
    set({ [list]: [...items, fresh()] });
    opening.onOpen(`${list}[${items.length}]`);
  };
  const remove = (index: number) =>
    set(hasIds(list) ? reidentify(spec, list, index, null) : { [list]: items.toSpliced(index, 1) });
  const error = errorsAt(findings, list)
    .filter(({ field }) => field === list)
    .map(inWords)[0];
  return (
    <Section
      title={sentence(list)}
      aside={<AddButton noun={noun} disabled={Boolean(forbidden)} onClick={add} />}
    >
      {(error || forbidden) && <p className={error ? "fault" : "soft small"}>{error || forbidden}</p>}
      {items.map((item, index) => {
        const at = `${list}[${index}]`;
        const [title, detail] = summary(item, index);
        return (
          <Fold
            key={at}
            title={title}
            detail={detail}
            {...folding(form, opening, at)}
            onRemove={() => remove(index)}
          >
            {hasIds(list) && "id" in item && (
              <CommitField
                label="Id"
                mono
                value={item.id}
                error={errorAt(`${at}.id`)}
                onChange={(id) => set(reidentify(spec, list, index, id))}
              />
            )}
            <Body {...form} index={index} />
          </Fold>
        );
      })}
    </Section>
  );
}
