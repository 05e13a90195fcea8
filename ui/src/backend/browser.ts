import { base64Of, pickFiles, refusal, save } from "./files";
import { type Host, type Native, type Signal, wellFormed } from "./host";
import type { Notice, TenonError } from "./types";

/** Milliseconds between attempts to reconnect to the server. */
const RETRY = 1000;

/** The token arrives in the fragment, which no server sees, and is kept for this tab only. */
function takeToken(): boolean {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token === null) return false;
  sessionStorage.setItem("token", token);
  history.replaceState(null, "", location.pathname);
  return true;
}

async function ask(path: string, body?: string): Promise<Response> {
  const headers = { Authorization: `Bearer ${sessionStorage.getItem("token")}` };
  const response = await fetch(`/api/${path}`, { method: body ? "POST" : "GET", headers, body }).catch(() => {
    const hint = "Start `tenon serve` again, and open the address that it prints.";
    throw refusal("no_server", "Tenon's server does not answer.", hint);
  });
  if (!response.ok) throw (await response.json()).error;
  return response;
}

const call: Host["call"] = async (name, request) =>
  (await ask(name, JSON.stringify(wellFormed(request)))).json();

async function newTicket(): Promise<string> {
  return (await (await ask("tickets", "{}")).json()).ticket;
}

/** Files that were dropped on the page, until it says what they are for. */
let dropped: File[] = [];

const actions: { [A in keyof Native]?: (request: Native[A][0]) => Promise<Native[A][1]> } = {
  async attach(request) {
    const files = request.dropped ? dropped.splice(0) : await pickFiles({ multiple: true });
    const read = async (file: File) => {
      const base64 = await base64Of(file, 50, "Attach only the pages or the parts that matter.");
      return call("read_attachment", { name: file.name, base64 });
    };
    return Promise.all(files.map(read));
  },
  async import({ from }) {
    const file = from === "drop" ? dropped.pop() : (await pickFiles({ accept: ".zip" }))[0];
    if (!file) return null;
    // A larger ZIP would not fit in a request once it is encoded.
    const base64 = await base64Of(file, 95, "Import it in Tenon's window, or with `tenon import`.");
    return call("import_zip", { name: file.name, base64 });
  },
  async export_zip({ request: { id, version } }) {
    // Asked first, so that a project which is gone is an error on the page and not a failed download.
    await call("get_project", { id, version });
    const query = new URLSearchParams({
      ticket: await newTicket(),
      ...(version && { version: `${version}` }),
    });
    save(`/api/projects/${encodeURIComponent(id)}/zip?${query}`);
    return null;
  },
  async export_patch({ request, name }) {
    const url = URL.createObjectURL(new Blob([await call("version_patch", request)]));
    save(url, `${name}.patch`);
    setTimeout(() => URL.revokeObjectURL(url), 60_000);
    return null;
  },
  async open_url({ url }) {
    if (/^https?:/i.test(url)) window.open(url, "_blank", "noopener");
    return null;
  },
  set_theme: async () => null,
};

async function hear(onSignal: (signal: Signal) => void) {
  const again = () => void setTimeout(hear, RETRY, onSignal);
  const onNotices = (notices: Notice[]) => onSignal({ type: "notices", notices });
  let ticket: string;
  try {
    ticket = await newTicket();
  } catch (thrown) {
    // Retrying cannot fix a wrong token.
    const error = thrown as TenonError;
    return error.code === "unauthorized" ? onSignal({ type: "refused", error }) : again();
  }
  const socket = new WebSocket(`ws://${location.host}/api/notices?ticket=${ticket}`);
  // Notices may have been missed while disconnected, so refresh every screen.
  socket.onopen = () => onNotices([{ type: "library_changed" }]);
  socket.onmessage = ({ data }) => onNotices(JSON.parse(data));
  socket.onclose = again;
}

function watchDrops(onSignal: (signal: Signal) => void) {
  const on = (name: "dragover" | "dragleave" | "drop", react: (event: DragEvent) => void) =>
    window.addEventListener(name, (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      react(event);
    });
  on("dragover", () => onSignal({ type: "drag", over: true }));
  on("dragleave", (event) => event.relatedTarget === null && onSignal({ type: "drag", over: false }));
  on("drop", (event) => {
    dropped = [...(event.dataTransfer?.files ?? [])];
    onSignal({ type: "drop" });
  });
}

/** The page as `tenon serve` shows it. */
export const browser: Host = {
  call,
  async native(action, request) {
    const act = actions[action];
    if (act) return act(request);
    throw refusal("needs_desktop", "A browser cannot do that.", "Use Tenon's window or its command line.");
  },
  listen(onSignal) {
    takeToken();
    // Opening a restarted server's address in this tab changes only the fragment.
    window.addEventListener("hashchange", () => takeToken() && location.reload());
    watchDrops(onSignal);
    void hear(onSignal);
  },
};
