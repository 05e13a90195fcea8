import { create } from "zustand";

export type ProjectTab = "verdict" | "files" | "readme" | "report" | "plan" | "versions" | "try" | "activity";
export type SettingsTab = "models" | "general" | "doctor";

/** A place in a project. Without a tab, the project opens on what matters now. */
export type ProjectPlace = { tab?: ProjectTab; path?: string; line?: number };

export type Route =
  | { screen: "compose" }
  | { screen: "library" }
  | ({ screen: "project"; id: string } & ProjectPlace)
  | { screen: "settings"; tab: SettingsTab };

export const useNavigation = create<{ route: Route; past: Route[] }>(() => ({
  route: { screen: "compose" },
  past: [],
}));

/** What tells one screen from another; tabs and files within a screen are not steps of the history. */
export const screenKey = (route: Route) => (route.screen === "project" ? route.id : route.screen);

export function go(next: Route) {
  useNavigation.setState(({ route, past }) => ({
    route: next,
    past: screenKey(route) === screenKey(next) ? past : [...past.slice(-50), route],
  }));
}

export function back() {
  useNavigation.setState(({ route, past }) => ({ route: past.at(-1) ?? route, past: past.slice(0, -1) }));
}

export function openProject(id: string, place: ProjectPlace = {}) {
  go({ screen: "project", id, ...place });
}

export function openSettings(tab: SettingsTab) {
  go({ screen: "settings", tab });
}
