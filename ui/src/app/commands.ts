import { useEffect, useEffectEvent } from "react";
import { create } from "zustand";
import { call, onDesktop } from "../backend";
import { importProjects } from "../features/library/importing";
import { back, go, openSettings } from "./navigation";
import { attempt } from "./toasts";

/** Something that the palette, a shortcut or a native menu can ask for. `keys` go with Ctrl, or with ⌘. */
export type Command = { title: string; keys?: string; run: () => void };

const MAC = navigator.platform.startsWith("Mac");

export const usePalette = create(() => ({ open: false }));

const theme = (theme: string) => () => attempt(call("set_settings", { changes: { theme } }));

const open = (screen: "compose" | "library") => () => {
  go({ screen });
  document.querySelector<HTMLElement>("main [data-autofocus]")?.focus();
};

export const useCommands = create<Record<string, Command>>(() => ({
  new: { title: "New project", keys: "N", run: open("compose") },
  library: { title: "Open the library", keys: "L", run: open("library") },
  ...(onDesktop && {
    "import-folder": { title: "Import a folder", keys: "O", run: () => importProjects("folder") },
  }),
  "import-zip": { title: "Import a ZIP", keys: "Shift+O", run: () => importProjects("zip") },
  settings: { title: "Settings", keys: ",", run: () => openSettings("models") },
  doctor: { title: "Check this computer", run: () => openSettings("doctor") },
  back: { title: "Go back", keys: "[", run: back },
  light: { title: "Use the light theme", run: theme("light") },
  dark: { title: "Use the dark theme", run: theme("dark") },
  system: { title: "Use the system's theme", run: theme("system") },
  palette: { title: "Command palette", keys: "K", run: () => usePalette.setState({ open: true }) },
}));

/** Offers a command for as long as the component is on screen. */
export function useCommand(id: string, { title, keys, run }: Command) {
  const latest = useEffectEvent(run);
  useEffect(() => {
    useCommands.setState((others) => ({ [id]: { title, keys, run: latest }, ...others }), true);
    return () => useCommands.setState(({ [id]: _, ...others }) => others, true);
  }, [id, title, keys]);
}

export function runCommand(id: string) {
  useCommands.getState()[id]?.run();
}

/** The keys of an event that has the platform's modifier down, as commands name them. */
export function keysOf(
  event: Pick<KeyboardEvent, "key" | "metaKey" | "ctrlKey" | "altKey" | "shiftKey">,
): string | null {
  if (!(MAC ? event.metaKey : event.ctrlKey) || event.altKey) return null;
  return `${event.shiftKey ? "Shift+" : ""}${event.key.length === 1 ? event.key.toUpperCase() : event.key}`;
}

export function onShortcut(event: KeyboardEvent) {
  const keys = keysOf(event);
  const command = Object.values(useCommands.getState()).find((command) => command.keys === keys);
  if (!command || event.defaultPrevented || document.querySelector(".dialog")) return;
  event.preventDefault();
  command.run();
}

export function shortcut(keys: string): string {
  return MAC ? `⌘${keys.replace("Shift+", "⇧").replace("Enter", "↩")}` : `Ctrl+${keys}`;
}
