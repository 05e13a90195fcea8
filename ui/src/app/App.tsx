import { lazy, Suspense, useEffect, useState } from "react";
import { call, useNotices, useSignals } from "../backend";
import type { Notice } from "../backend/types";
import { Loading } from "../components/States";
import { VERDICTS } from "../components/Verdict";
import { Compose } from "../features/compose/Compose";
import { importProjects } from "../features/library/importing";
import { Boundary } from "./Boundary";
import { onShortcut, runCommand, usePalette } from "./commands";
import { openProject, type Route, screenKey, useNavigation } from "./navigation";
import { Sidebar } from "./Sidebar";
import { useShared } from "./shared";
import { Toaster } from "./Toaster";
import { applyTheme } from "./theme";
import { attempt, toast } from "./toasts";
import "./app.css";

const Library = lazy(() => import("../features/library/Library"));
const ProjectScreen = lazy(() => import("../features/project/ProjectScreen"));
const Settings = lazy(() => import("../features/settings/Settings"));
const Palette = lazy(() => import("./Palette"));

export function App() {
  const route = useNavigation((state) => state.route);
  const palette = usePalette((state) => state.open);
  const theme = useShared().settings?.theme;
  const [dragging, setDragging] = useState(false);

  useEffect(() => theme && applyTheme(theme), [theme]);
  useEffect(() => {
    window.addEventListener("keydown", onShortcut);
    return () => window.removeEventListener("keydown", onShortcut);
  }, []);
  useNotices((notices) => notices.forEach(announce));
  useSignals((signal) => {
    if (signal.type === "refused") attempt(Promise.reject(signal.error));
    if (signal.type === "command") runCommand(signal.id);
    if (signal.type === "drag" || signal.type === "drop") setDragging(signal.type === "drag" && signal.over);
    // The prompt takes a drop as attachments.
    if (signal.type === "drop" && route.screen !== "compose") importProjects("drop");
  });

  return (
    <div className="app">
      <Sidebar />
      <main className="fill">
        <Boundary key={screenKey(route)}>
          <Suspense fallback={<Loading />}>
            <Screen route={route} />
          </Suspense>
        </Boundary>
      </main>
      {dragging && (
        <div className="drop">
          {route.screen === "compose" ? "Drop files to attach them" : "Drop a folder or a ZIP to import it"}
        </div>
      )}
      <Suspense>{palette && <Palette />}</Suspense>
      <Toaster />
    </div>
  );
}

function Screen({ route }: { route: Route }) {
  switch (route.screen) {
    case "compose":
      return <Compose />;
    case "library":
      return <Library />;
    case "project":
      return <ProjectScreen id={route.id} place={route} />;
    case "settings":
      return <Settings tab={route.tab} />;
  }
}

/** Says that a run has ended, unless its project is on screen. */
function announce(notice: Notice) {
  if (notice.type !== "run" || notice.event.kind !== "ended") return;
  const { run: id, state, verdict, error } = notice.event;
  const show = ({ project, title }: { project: string; title: string }) => {
    if (screenKey(useNavigation.getState().route) === project) return;
    const look = state === "done" && verdict ? VERDICTS[verdict] : undefined;
    const detail = look
      ? `Done: ${look.name.toLowerCase()}.`
      : (error?.message ??
        (state === "done" ? "There is a reply to your request." : "The plan is ready for your review."));
    toast({
      title,
      details: [detail],
      tone: look?.tone,
      actions: {
        Open: () => openProject(project, state === "done" && !verdict ? { tab: "activity" } : undefined),
      },
    });
  };
  attempt(call("get_run", { id }).then(show));
}
