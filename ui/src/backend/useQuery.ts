import { keepPreviousData, useQuery as useTanStackQuery } from "@tanstack/react-query";
import { useEffect, useMemo, useState } from "react";
import { asError, call } from ".";
import type { Name, Reply, Request } from "./host";
import { queryClient, type Refresh, refetchWhere } from "./queryClient";
import type { TenonError } from "./types";

export type Query<T> = { data?: T; error?: TenonError; reload: () => void };

type Options = {
  refresh?: Refresh;
  /** Go on showing the last reply while the reply to a changed request is on its way. */
  keep?: boolean;
  /** Milliseconds for which the request must stay the same before it is sent. */
  delay?: number;
};

/** An error is cached as a value, so that it replaces the data and stays until the next reply. */
type Outcome<N extends Name> = { asked: Request<N>; data?: Reply<N>; error?: TenonError };

let lastId = 0;

/**
 * The reply to a request, kept up to date. A null request sends nothing. `asked` is the request that the
 * reply answers, and `current` is whether that is the one passed in.
 */
export function useQuery<N extends Name>(
  name: N,
  request: Request<N> | null,
  { refresh = "library", keep = false, delay = 0 }: Options = {},
): Query<Reply<N>> & { asked?: Request<N>; current: boolean } {
  const json = JSON.stringify(request);
  // Each mount and each change of request gets its own cache entry, so an older reply is never current.
  const { id, asked } = useMemo(
    () => ({ id: `${name}:${++lastId}`, asked: JSON.parse(json) as Request<N> }),
    [name, json],
  );
  const [debouncedId, setDebouncedId] = useState<string>();
  useEffect(() => {
    if (delay === 0) return;
    const timer = setTimeout(() => setDebouncedId(id), delay);
    return () => clearTimeout(timer);
  }, [id, delay]);

  const { data: outcome, isPlaceholderData } = useTanStackQuery<Outcome<N>>(
    {
      queryKey: [id],
      queryFn: () =>
        call(name, asked).then(
          (data) => ({ asked, data }),
          (thrown) => ({ asked, error: asError(thrown) }),
        ),
      enabled: request !== null && (delay === 0 || debouncedId === id),
      placeholderData: keep && request !== null ? keepPreviousData : undefined,
      meta: { refresh },
    },
    queryClient,
  );
  return {
    ...outcome,
    current: outcome !== undefined && !isPlaceholderData,
    reload: () => refetchWhere(({ queryKey }) => queryKey[0] === id),
  };
}
