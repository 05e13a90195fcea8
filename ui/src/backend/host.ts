import type { Attachment, Notice, Operations, TenonError } from "./types";

export type Name = keyof Operations;
export type Request<N extends Name> = Operations[N]["request"];
export type Reply<N extends Name> = Operations[N]["reply"];

export type Signal =
  | { type: "notices"; notices: Notice[] }
  | { type: "command"; id: string }
  | { type: "drag"; over: boolean }
  | { type: "drop" }
  | { type: "refused"; error: TenonError };

/** Each action that needs the desktop, with its request and its reply. Null means a dismissed dialog. */
export type Native = {
  attach: [{ dropped: boolean }, Attachment[]];
  import: [{ from: "folder" | "zip" | "drop" }, Reply<"import_zip"> | null];
  choose_export_folder: [object, Reply<"get_settings"> | null];
  export: [{ request: Request<"export_project"> }, Reply<"export_project">];
  export_folder: [{ request: Request<"export_project"> }, Reply<"export_project"> | null];
  export_zip: [{ request: Request<"export_project">; name: string }, Reply<"export_project"> | null];
  export_patch: [
    { request: Request<"compare_versions">; name: string },
    { path: string; withheld: string[] } | null,
  ];
  reveal: [{ id: string }, null];
  reveal_export: [{ path: string }, null];
  open_in_editor: [{ id: string }, null];
  grant_folder: [object, string | null];
  start_with_folder: [{ request: Request<"start_program"> }, Reply<"start_program">];
  back_up: [object, string | null];
  restore_backup: [object, string | null];
  open_url: [{ url: string }, null];
  set_theme: [{ theme: "light" | "dark" | null }, null];
};

/** The transport to the engine. A failed request rejects with a `TenonError`. */
export interface Host {
  call<N extends Name>(name: N, request: Request<N>): Promise<Reply<N>>;
  native<A extends keyof Native>(action: A, request: Native[A][0]): Promise<Native[A][1]>;
  listen(onSignal: (signal: Signal) => void): void;
}

/** Half of a surrogate pair, as a paste can leave, is not Unicode, and would make the request invalid. */
export function wellFormed(request: unknown): unknown {
  return JSON.parse(
    JSON.stringify(request, (_, value) => (typeof value === "string" ? value.toWellFormed() : value)),
  );
}
