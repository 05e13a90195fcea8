import { useState } from "react";

// What the user has typed and not yet sent outlives the screen, and the window.
const held = new Map<string, unknown>();

export function readDraft<T>(key: string): T | undefined {
  if (held.has(key)) return held.get(key) as T | undefined;
  try {
    return JSON.parse(localStorage.getItem(key) ?? "null") ?? undefined;
  } catch {
    return undefined;
  }
}

export function writeDraft(key: string, value: unknown) {
  held.set(key, value);
  try {
    localStorage.removeItem(key);
    if (value !== undefined) localStorage.setItem(key, JSON.stringify(value));
  } catch {
    // Past the page's quota, the draft lasts as long as the window does.
  }
}

export function useDraft<T>(key: string, empty: T) {
  const [value, setValue] = useState(() => readDraft<T>(key) ?? empty);
  const change = (next: T) => {
    writeDraft(key, next === empty ? undefined : next);
    setValue(next);
  };
  return [value, change] as const;
}
