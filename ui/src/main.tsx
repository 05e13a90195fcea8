import "@fontsource-variable/instrument-sans/wght.css";
import "@fontsource-variable/jetbrains-mono/wght.css";
import "./styles/tokens.css";
import "./styles/base.css";
import "./styles/controls.css";
import "./styles/surfaces.css";
import { flushSync } from "react-dom";
import { createRoot } from "react-dom/client";
import { App } from "./app/App";
import { loadLargeDrafts } from "./app/drafts";
import { SharedProvider } from "./app/shared";
import { startTheme } from "./app/theme";
import { startListening } from "./backend";

startTheme();

// The web view's own menu offers Back and Reload; it is of use only on text.
window.addEventListener("contextmenu", (event) => {
  const editable = (event.target as Element).closest("input, textarea, .cm-content");
  if (!editable && getSelection()?.isCollapsed) event.preventDefault();
});

const root = createRoot(document.getElementById("root") as HTMLElement);
// Where the data directory cannot be written there are no drafts, and the page explains why.
await loadLargeDrafts().catch(() => {});
startListening();
flushSync(() =>
  root.render(
    <SharedProvider>
      <App />
    </SharedProvider>,
  ),
);
