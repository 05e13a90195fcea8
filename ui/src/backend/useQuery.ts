import { useEffect, useRef, useState } from "react";
import { asError, call, subscribe } from ".";
import type { Name, Reply, Request } from "./host";
import type { TenonError } from "./types";

export type Query<T> = { data?: T; error?: TenonError; reload: () => void };

type Options = {
  /**
   * When to ask again: whenever the library changes; only after the user has done something or come
   * back to the window; or never, for an answer that cannot change.
   */
  refresh?: "library" | "user" | "never";
  /** Go on showing the last reply while the reply to a changed request is on its way. */
  keep?: boolean;
  /** Milliseconds for which the request must stay the same before it is sent. */
  delay?: number;
};

/** A busy run changes the library many times a second; a screen follows at this pace. */
const PAUSE = 200;

const userActed = new EventTarget();

/** Makes the queries on screen ask again. */
export function refreshQueries() {
  userActed.dispatchEvent(new Event("acted"));
}
window.addEventListener("focus", refreshQueries);

/** The reply to a request, kept current. A null request asks nothing. `asked` is the request that it answers. */
export function useQuery<N extends Name>(
  name: N,
  request: Request<N> | null,
  options: Options = {},
): Query<Reply<N>> & { asked?: Request<N>; current: boolean } {
  const { refresh = "library", keep = false, delay = 0 } = options;
  const key = JSON.stringify(request);
  const [answer, setAnswer] = useState<{
    key: string;
    asked: Request<N>;
    data?: Reply<N>;
    error?: TenonError;
  }>();
  const reload = useRef(() => {});

  useEffect(() => {
    const asked: Request<N> | null = JSON.parse(key);
    if (asked === null) return;
    let [wanted, busy, stale, last] = [true, false, false, ""];
    const ask = async () => {
      stale = true;
      if (busy) return;
      busy = true;
      while (wanted && stale) {
        stale = false;
        const outcome = await call(name, asked).then(
          (data) => ({ data }),
          (thrown) => ({ error: asError(thrown) }),
        );
        const seen = refresh === "never" ? "" : JSON.stringify(outcome);
        if (wanted && (seen === "" || seen !== last)) setAnswer({ key, asked, ...outcome });
        last = seen;
        await new Promise((resume) => setTimeout(resume, PAUSE));
      }
      busy = false;
    };
    reload.current = ask;
    const timer = delay > 0 ? setTimeout(ask, delay) : void ask();
    if (refresh !== "never") userActed.addEventListener("acted", ask);
    const unsubscribe = subscribe((signal) => {
      const changed =
        signal.type === "notices" && signal.notices.some(({ type }) => type === "library_changed");
      if (changed && refresh === "library") void ask();
    });
    return () => {
      wanted = false;
      clearTimeout(timer);
      userActed.removeEventListener("acted", ask);
      unsubscribe();
    };
  }, [name, key, refresh, delay]);

  const current = answer?.key === key;
  const shown = current || (keep && request !== null) ? answer : undefined;
  return {
    data: shown?.data,
    error: shown?.error,
    asked: shown?.asked,
    current,
    reload: () => reload.current(),
  };
}
