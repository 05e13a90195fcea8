import { native } from "../backend";
import { readDraft, writeDraft } from "./drafts";

type Theme = "system" | "light" | "dark";

const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
// The last theme is kept in the page too, so that the first frame has it.
let chosen = readDraft<Theme>("theme") ?? "system";
let framed: Theme = "system";

function paint() {
  document.documentElement.dataset.theme =
    chosen === "system" ? (systemIsDark.matches ? "dark" : "light") : chosen;
}

export function startTheme() {
  paint();
  systemIsDark.addEventListener("change", paint);
}

export function applyTheme(theme: Theme) {
  chosen = theme;
  writeDraft("theme", theme);
  paint();
  if (theme === framed) return;
  framed = theme;
  void native("set_theme", { theme: theme === "system" ? null : theme });
}
