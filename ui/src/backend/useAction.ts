import { useRef, useState } from "react";
import { asError } from ".";
import type { TenonError } from "./types";
import { refreshQueries } from "./useQuery";

/** Something that the user asks for: it runs one at a time, and keeps its error to be shown in place. */
export function useAction<Arguments extends unknown[]>(action: (...args: Arguments) => Promise<unknown>) {
  const [state, setState] = useState<{ busy: boolean; error?: TenonError }>({ busy: false });
  const running = useRef(false);
  const run = async (...args: Arguments) => {
    if (running.current) return;
    running.current = true;
    setState({ busy: true });
    try {
      await action(...args);
      setState({ busy: false });
    } catch (thrown) {
      setState({ busy: false, error: asError(thrown) });
    }
    running.current = false;
    refreshQueries();
  };
  const onSubmit = (event: { preventDefault(): void; stopPropagation(): void }, ...args: Arguments) => {
    event.preventDefault();
    // React passes an event from a dialog's form on to the form that opened it.
    event.stopPropagation();
    void run(...args);
  };
  return { ...state, run, onSubmit, clear: () => setState({ busy: running.current }) };
}
