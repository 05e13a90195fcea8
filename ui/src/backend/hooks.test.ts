// @vitest-environment happy-dom
import { onlineManager } from "@tanstack/react-query";
import { act, cleanup, renderHook } from "@testing-library/react";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { startListening } from ".";
import type { Signal } from "./host";
import { queryClient } from "./queryClient";
import { useAction } from "./useAction";
import { useQuery } from "./useQuery";

type Sent = { request: unknown; resolve: (reply: unknown) => void; reject: (error: unknown) => void };

const engine = vi.hoisted(() => ({ sent: [] as Sent[], signal: (_: Signal) => {} }));
vi.mock("./browser", () => ({
  browser: {
    call: (_: string, request: unknown) =>
      new Promise((resolve, reject) => engine.sent.push({ request, resolve, reject })),
    listen: (listener: (signal: Signal) => void) => {
      engine.signal = listener;
    },
  },
}));
startListening();

const ERROR = { kind: "internal", code: "broken", message: "It broke.", hint: "", findings: [] };

const advance = (ms = 0) => act(async () => void (await vi.advanceTimersByTimeAsync(ms)));
const changeLibrary = () => engine.signal({ type: "notices", notices: [{ type: "library_changed" }] });
const focus = () => window.dispatchEvent(new Event("focus"));
function reply(data: unknown, index = -1) {
  engine.sent.at(index)?.resolve(data);
  return advance();
}
function fail() {
  engine.sent.at(-1)?.reject(ERROR);
  return advance();
}
function mount(options?: Parameters<typeof useQuery>[2]) {
  return renderHook((id: string | null) => useQuery("get_project", id === null ? null : { id }, options), {
    initialProps: "a" as string | null,
  });
}

beforeEach(() => {
  vi.useFakeTimers();
  engine.sent.length = 0;
});
afterEach(() => {
  cleanup();
  queryClient.clear();
  onlineManager.setOnline(true);
  vi.useRealTimers();
});

test.each([
  ["library", [2, 3, 4, 5]],
  ["user", [1, 2, 3, 4]],
  ["never", [1, 1, 1, 2]],
] as const)("refresh %s: after a change, focus, an action and a reload", async (refresh, expected) => {
  const query = mount({ refresh });
  const action = renderHook(() => useAction(async () => {}));
  const counts = [];
  for (const trigger of [changeLibrary, focus, action.result.current.run, query.result.current.reload]) {
    await reply("A");
    act(() => void trigger());
    await advance(1000);
    counts.push(engine.sent.length);
  }
  expect(counts).toEqual(expected);
});

test("a flood of changes sends five requests a second, and one after the last change", async () => {
  mount();
  for (let ms = 0; ms < 990; ms += 10) {
    await reply("A");
    changeLibrary();
    await advance(10);
  }
  expect(engine.sent).toHaveLength(5);
  await advance(10);
  await reply("A");
  await advance(5000);
  expect(engine.sent).toHaveLength(6);
});

test("a slow reply is shown despite changes, and is followed by one more request", async () => {
  const { result } = mount();
  for (const round of [1, 2]) {
    changeLibrary();
    await advance(1000);
    changeLibrary();
    expect(engine.sent).toHaveLength(round);
    await reply(round);
    expect(result.current.data).toBe(round);
    await advance(199);
    expect(engine.sent).toHaveLength(round);
    await advance(1);
    expect(engine.sent).toHaveLength(round + 1);
  }
});

test("an unchanged reply keeps its identity", async () => {
  const { result } = mount();
  await reply({ name: "A" });
  const first = result.current.data;
  changeLibrary();
  await advance(200);
  await reply({ name: "A" });
  expect(result.current.data).toBe(first);
});

test("an error replaces the data, is not retried, and stays until the next reply", async () => {
  const { result } = mount();
  await reply("A");
  changeLibrary();
  await advance(200);
  await fail();
  await advance(60_000);
  expect(engine.sent).toHaveLength(2);
  result.current.reload();
  await advance();
  expect([result.current.data, result.current.error]).toEqual([undefined, ERROR]);
  await reply("B");
  expect([result.current.data, result.current.error]).toEqual(["B", undefined]);
});

test("neither a new screen nor a changed request shows an earlier reply", async () => {
  const first = mount({ refresh: "never" });
  await reply("A");
  expect(mount({ refresh: "never" }).result.current.data).toBeUndefined();
  for (const id of ["b", "a"]) {
    first.rerender(id);
    expect([first.result.current.data, first.result.current.current]).toEqual([undefined, false]);
  }
  await reply("late B", -2);
  expect(first.result.current.data).toBeUndefined();
  expect(engine.sent).toHaveLength(4);
});

test("keep shows the last reply or error as not current, and nothing for a null request", async () => {
  const { result, rerender } = mount({ keep: true });
  await reply("A");
  rerender("b");
  expect(result.current).toMatchObject({ data: "A", asked: { id: "a" }, current: false });
  await fail();
  expect(result.current).toMatchObject({ error: ERROR, asked: { id: "b" }, current: true });
  rerender("c");
  expect(result.current).toMatchObject({ error: ERROR, asked: { id: "b" }, current: false });
  await reply("C");
  expect(result.current).toMatchObject({ data: "C", asked: { id: "c" }, current: true });
  rerender(null);
  focus();
  await advance(1000);
  expect([result.current.data, result.current.current]).toEqual([undefined, false]);
  expect(engine.sent).toHaveLength(3);
});

test("delay sends only a request that has stayed the same", async () => {
  const { rerender } = mount({ delay: 100 });
  await advance(99);
  rerender("b");
  await advance(99);
  expect(engine.sent).toEqual([]);
  await advance(1);
  expect(engine.sent.map(({ request }) => request)).toEqual([{ id: "b" }]);
});

test("an unmounted query drops its queued refresh and its cache entry", async () => {
  const { unmount } = mount();
  changeLibrary();
  unmount();
  await reply("A");
  await advance(1000);
  expect(engine.sent).toHaveLength(1);
  expect(queryClient.getQueryCache().getAll()).toEqual([]);
});

test("queries and actions run while offline", async () => {
  onlineManager.setOnline(false);
  const action = vi.fn(async () => {});
  mount();
  const { result } = renderHook(() => useAction(action));
  act(() => result.current.run());
  await advance();
  expect(engine.sent).toHaveLength(1);
  expect(action).toHaveBeenCalledOnce();
});

test("an action runs one at a time, is not retried, and keeps its error until cleared", async () => {
  const action = vi.fn(() => new Promise((_, reject) => setTimeout(reject, 100, ERROR)));
  const { result } = renderHook(() => useAction(action));
  act(() => {
    result.current.run();
    result.current.clear();
    result.current.run();
  });
  await advance();
  expect(result.current.busy).toBe(true);
  await advance(60_000);
  expect(action).toHaveBeenCalledOnce();
  expect(result.current).toMatchObject({ busy: false, error: ERROR });
  act(() => result.current.clear());
  await advance();
  expect(result.current.error).toBeUndefined();
});

test.each(["succeeds", "fails"])("an action that %s leaves no secret in the cache", async (ending) => {
  const { result, unmount } = renderHook(() =>
    useAction(async (key: string) => (ending === "fails" ? Promise.reject(ERROR) : key)),
  );
  act(() => result.current.run("secret"));
  await advance();
  const cache = queryClient.getMutationCache();
  expect(cache.getAll()).toMatchObject([{ state: { data: undefined, variables: { current: null } } }]);
  unmount();
  await advance();
  expect(cache.getAll()).toEqual([]);
});
