import { lazy } from "react";

// CodeMirror is large, so it loads when a file is first shown.
export const Editor = lazy(() => import("./Editor"));
export const Diff = lazy(() => import("./Diff"));
export type { Note } from "./Editor";
