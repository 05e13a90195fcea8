import { del, get, set } from "idb-keyval";
import { useState } from "react";

// What the user has typed and not yet sent outlives the screen, and the window.
const held = new Map<string, unknown>();

// localStorage is written at once, even as the window closes, but it is small.
// A draft that does not fit goes to IndexedDB, and leaves this in its place.
const LARGE = "large";

/** Call it before any draft is read. */
export async function loadLargeDrafts() {
  for (const [key, value] of Object.entries(localStorage)) {
    if (value === LARGE) held.set(key, await get(key));
  }
}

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
  // With no storage at all, the draft lasts as long as the window does.
  store(key, value).catch(() => {});
}

async function store(key: string, value: unknown) {
  const wasLarge = localStorage.getItem(key) === LARGE;
  try {
    if (value === undefined) localStorage.removeItem(key);
    else localStorage.setItem(key, JSON.stringify(value));
  } catch {
    localStorage.setItem(key, LARGE);
    return set(key, value);
  }
  if (wasLarge) await del(key);
}

export function useDraft<T>(key: string, empty: T) {
  const [value, setValue] = useState(() => readDraft<T>(key) ?? empty);
  const change = (next: T) => {
    writeDraft(key, next === empty ? undefined : next);
    setValue(next);
  };
  return [value, change] as const;
}
