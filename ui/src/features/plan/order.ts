import type { DraftTask } from "./draft";

const awaited = ({ depends_on, when, for_each }: DraftTask) => [...depends_on, when?.task, for_each?.task];

/** The tasks that can run before this one: all but itself and those that wait for it, directly or not. */
export function mayComeBefore(tasks: DraftTask[], task: DraftTask): DraftTask[] {
  const later = new Set([task.id]);
  // A set's iterator also visits what is added on the way.
  for (const id of later) {
    for (const other of tasks) if (awaited(other).includes(id)) later.add(other.id);
  }
  return tasks.filter(({ id }) => !later.has(id));
}
