import { notifyManager, type Query, QueryClient } from "@tanstack/react-query";
import { subscribe } from ".";

/**
 * When a query is fetched again: whenever the library changes; only after the user has done something
 * or come back to the window; or never, for a reply that cannot change.
 */
export type Refresh = "library" | "user" | "never";

/** Milliseconds from a reply to the next request. A busy run changes the library many times a second. */
const PAUSE = 200;

// The engine is local, so requests work offline and a retry would fail the same way.
// Nothing stays in the cache once it is off the screen.
const defaults = { networkMode: "always", retry: false, gcTime: 0 } as const;

export const queryClient = new QueryClient({
  defaultOptions: {
    // Only `refetch` below fetches a query again.
    queries: { ...defaults, staleTime: Number.POSITIVE_INFINITY },
    mutations: defaults,
  },
});

// With the default, a timer, a button would stay enabled for a moment after its action has started.
notifyManager.setScheduler(queueMicrotask);

const queued = new WeakSet<Query>();

/**
 * Fetches a query again, after any request in flight and the pause. `invalidateQueries` would either
 * cancel that request, starving a slow one, or reuse it, missing the last change.
 */
async function refetch(query: Query) {
  if (queued.has(query)) return;
  queued.add(query);
  // Errors are cached as values, so a fetch rejects only when its cache entry is removed.
  await query.promise?.catch(() => {});
  // Capped, in case the clock was set back.
  const wait = Math.min(PAUSE, query.state.dataUpdatedAt + PAUSE - Date.now());
  if (wait > 0) await new Promise((resume) => setTimeout(resume, wait));
  queued.delete(query);
  if (query.isActive()) await query.fetch().catch(() => {});
}

export function refetchWhere(predicate: (query: Query) => boolean) {
  for (const query of queryClient.getQueryCache().findAll({ type: "active", predicate })) void refetch(query);
}

/** Refreshes the queries on screen after the user has done something. */
export function refreshQueries() {
  refetchWhere(({ meta }) => meta?.refresh !== "never");
}

// TanStack Query watches only visibility, which does not change when another window takes the focus.
window.addEventListener("focus", refreshQueries);

subscribe((signal) => {
  if (signal.type === "notices" && signal.notices.some(({ type }) => type === "library_changed"))
    refetchWhere(({ meta }) => meta?.refresh === "library");
});
