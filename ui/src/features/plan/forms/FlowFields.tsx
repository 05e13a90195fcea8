// When a task runs, and how often.

import { BLANK_FOR_EACH, BLANK_REPEAT } from "../../../backend/types";
import { NumberField, SelectField, Switch } from "../../../components/Fields";
import type { DraftTask } from "../draft";
import { mayComeBefore } from "../order";
import { listsIn, readSchema } from "../schemas";
import { ids, plain, type TaskFields } from "./form";

/** The lists in a task's typed answer. One that itself runs for each item answers with a list. */
function listsOf(task?: DraftTask): string[] {
  const schema = task?.output ? readSchema(task.output) : null;
  if (!schema) return [];
  return task?.for_each ? [""] : listsIn(schema);
}

export function ForEachFields({ spec, task, edit, at, lacks }: TaskFields) {
  const { for_each: each } = task;
  const sources = mayComeBefore(spec.tasks, task).filter((other) => listsOf(other).length > 0);
  const listsOfTask = (id: string) => listsOf(spec.tasks.find((other) => other.id === id));
  const onListOf = (id = "") => ({ ...(each ?? BLANK_FOR_EACH), task: id, field: listsOfTask(id)[0] ?? "" });
  const usual = sources.find(({ id }) => task.depends_on.includes(id)) ?? sources[0];
  const forbidden =
    lacks("for_each") ??
    (task.choices.length > 0 ? "Not for a task that makes a choice" : null) ??
    (usual ? null : "Give an earlier task a typed answer with a list first");
  return (
    <>
      <Switch
        label="Run for each item of a list"
        checked={each !== null}
        forbidden={forbidden}
        onChange={(on) => edit({ for_each: on ? onListOf(usual?.id) : null })}
      />
      {each && (
        <div className="columns">
          <SelectField
            label="In the answer of"
            value={each.task}
            error={at("for_each.task")}
            choices={plain(ids(sources))}
            onChange={(id) => edit({ for_each: onListOf(id) })}
          />
          <SelectField
            label="The list"
            value={each.field}
            error={at("for_each.field")}
            choices={listsOfTask(each.task).map((value) => ({ value, label: value || "The whole answer" }))}
            onChange={(field) => edit({ for_each: { ...each, field } })}
          />
          <NumberField
            label="Items at most"
            whole
            value={each.max}
            error={at("for_each.max")}
            onChange={(max) => edit({ for_each: { ...each, max: max ?? 0 } })}
          />
        </div>
      )}
    </>
  );
}

export function WhenFields({ spec, task, edit, at, lacks }: TaskFields) {
  const { when } = task;
  const deciders = spec.tasks.filter((other) => other !== task && other.choices.length > 0);
  const choicesOf = (id: string) => spec.tasks.find((other) => other.id === id)?.choices ?? [];
  const onChoiceOf = (id = "") => ({ task: id, is: choicesOf(id)[0] ?? "" });
  return (
    <>
      <Switch
        label="Run only on a choice"
        checked={when !== null}
        forbidden={lacks("when") ?? (deciders.length === 0 ? "Give another task choices first" : null)}
        onChange={(on) => edit({ when: on ? onChoiceOf(deciders[0]?.id) : null })}
      />
      {when && (
        <div className="columns">
          <SelectField
            label="When"
            value={when.task}
            error={at("when.is") ? undefined : at("when")}
            choices={plain(ids(deciders))}
            onChange={(id) => edit({ when: onChoiceOf(id) })}
          />
          <SelectField
            label="Chooses"
            value={when.is}
            error={at("when.is")}
            choices={plain(choicesOf(when.task))}
            onChange={(is) => edit({ when: { ...when, is } })}
          />
        </div>
      )}
    </>
  );
}

export function RepeatFields({ spec, task, edit, at, lacks }: TaskFields) {
  const { repeat } = task;
  return (
    <>
      <Switch
        label="Repeat until it is right"
        checked={repeat !== null}
        forbidden={lacks("repeat") ?? (task.choices.length === 0 ? "Give this task choices first" : null)}
        onChange={(on) =>
          edit({
            repeat: on
              ? { ...BLANK_REPEAT, from: task.depends_on[0] ?? task.id, until: task.choices[0] ?? "" }
              : null,
          })
        }
      />
      {repeat && (
        <div className="columns">
          <SelectField
            label="Go back to"
            value={repeat.from}
            error={at("repeat.from")}
            choices={plain(ids(spec.tasks))}
            onChange={(from) => edit({ repeat: { ...repeat, from } })}
          />
          <SelectField
            label="Until it chooses"
            value={repeat.until}
            error={at("repeat.until")}
            choices={plain(task.choices)}
            onChange={(until) => edit({ repeat: { ...repeat, until } })}
          />
          <NumberField
            label="Rounds at most"
            whole
            value={repeat.max}
            error={at("repeat.max")}
            onChange={(max) => edit({ repeat: { ...repeat, max: max ?? 0 } })}
          />
        </div>
      )}
    </>
  );
}
