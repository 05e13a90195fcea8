export type History<T> = { past: T[]; now: T; future: T[]; changedAt: number };

/** Changes that follow each other this closely are undone together, as a typed word is. */
const BURST = 700;

export const begin = <T>(now: T): History<T> => ({ past: [], now, future: [], changedAt: -Infinity });

export function change<T>(history: History<T>, now: T, at: number): History<T> {
  const past = at - history.changedAt < BURST ? history.past : [...history.past.slice(-200), history.now];
  return { past, now, future: [], changedAt: at };
}

export function undo<T>(history: History<T>): History<T> {
  const now = history.past.at(-1);
  return now === undefined
    ? history
    : { ...begin(now), past: history.past.slice(0, -1), future: [history.now, ...history.future] };
}

export function redo<T>(history: History<T>): History<T> {
  const [now, ...future] = history.future;
  return now === undefined ? history : { ...begin(now), past: [...history.past, history.now], future };
}
