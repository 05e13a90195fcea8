import { create } from "zustand";
import { subscribe } from "../../backend";

type Console = { text: string; closed: boolean; status?: number | null };

/** The end of what a program printed; more would slow the page and help nobody. */
const KEPT = 40_000;

/** Each program's output, by its session. Output can arrive before the reply that names the session. */
export const useConsoles = create<Record<string, Console>>(() => ({}));

/** The program last started for each project. It keeps running while the user is on other screens. */
export const usePrograms = create<Record<string, { session: string; ports: number[]; notes: string[] }>>(
  () => ({}),
);

export function append(session: string, text: string) {
  useConsoles.setState(({ [session]: old = { text: "", closed: false } }) => ({
    [session]: { ...old, text: (old.text + text).slice(-KEPT) },
  }));
}

// biome-ignore lint/suspicious/noControlCharactersInRegex: a terminal's colour codes begin with one
const ESCAPES = /\x1b\[[0-9;?]*[A-Za-z]/g;

export const withoutEscapes = (text: string) => text.replace(ESCAPES, "");

subscribe((signal) => {
  for (const notice of signal.type === "notices" ? signal.notices : []) {
    if (notice.type === "console") append(notice.session, notice.text);
    if (notice.type === "console_closed") {
      const { session, status } = notice;
      useConsoles.setState((all) => ({
        [session]: { text: all[session]?.text ?? "", closed: true, status },
      }));
    }
  }
});
