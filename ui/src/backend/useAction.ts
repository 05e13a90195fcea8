import { useMutation } from "@tanstack/react-query";
import { type RefObject, useRef } from "react";
import { asError } from ".";
import { queryClient, refreshQueries } from "./queryClient";
import type { TenonError } from "./types";

type Running = RefObject<(() => Promise<unknown>) | null>;

/**
 * The cache keeps a mutation's function, variables and result, any of which could contain a pasted key.
 * So it is given only a ref, which is emptied when the action ends.
 */
async function mutationFn(running: Running) {
  try {
    await running.current?.();
  } catch (thrown) {
    throw asError(thrown);
  } finally {
    running.current = null;
    refreshQueries();
  }
}

/** Something that the user asks for: it runs one at a time, and keeps its error to be shown in place. */
export function useAction<Arguments extends unknown[]>(action: (...args: Arguments) => Promise<unknown>) {
  const running: Running = useRef(null);
  const { mutate, reset, isPending, error } = useMutation<void, TenonError, Running>(
    { mutationFn },
    queryClient,
  );
  const run = (...args: Arguments) => {
    if (running.current) return;
    running.current = () => action(...args);
    mutate(running);
  };
  const onSubmit = (event: { preventDefault(): void; stopPropagation(): void }, ...args: Arguments) => {
    event.preventDefault();
    // React passes an event from a dialog's form on to the form that opened it.
    event.stopPropagation();
    run(...args);
  };
  const clear = () => {
    if (!running.current) reset();
  };
  return { busy: isPending, error: error ?? undefined, run, onSubmit, clear };
}
