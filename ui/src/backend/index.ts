import { useEffect, useEffectEvent } from "react";
import { browser } from "./browser";
import type { Host, Signal } from "./host";
import { tauri } from "./tauri";
import type { Notice, TenonError } from "./types";

/** False in a browser, which has no folders, editor or file manager to offer. */
export const onDesktop = "__TAURI_INTERNALS__" in window;

const host: Host = onDesktop ? tauri : browser;
export const { call, native } = host;

const listeners = new Set<(signal: Signal) => void>();

/** Call it when the page is ready to handle the first signal. */
export function startListening() {
  host.listen((signal) => {
    for (const listener of listeners) listener(signal);
  });
}

export function subscribe(listener: (signal: Signal) => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function useSignals(listener: (signal: Signal) => void) {
  const latest = useEffectEvent(listener);
  useEffect(() => subscribe(latest), []);
}

/** Subscribes to the engine's notices, a batch at a time. */
export function useNotices(listener: (notices: Notice[]) => void) {
  useSignals((signal) => signal.type === "notices" && listener(signal.notices));
}

export function asError(thrown: unknown): TenonError {
  if (typeof thrown === "object" && thrown !== null && "code" in thrown && "hint" in thrown)
    return thrown as TenonError;
  const hint = "This is a bug in Tenon. Please report it with this message.";
  return { kind: "internal", code: "internal", message: String(thrown), hint, findings: [] };
}
