import { Channel, invoke } from "@tauri-apps/api/core";
import { type Host, type Signal, wellFormed } from "./host";

export const tauri: Host = {
  call: (name, request) => invoke("call", { name, request: wellFormed(request) }),
  native: (action, request) => invoke("native", { request: wellFormed({ action, ...request }) }),
  listen: (onSignal) => void invoke("listen", { channel: new Channel<Signal>(onSignal) }),
};
