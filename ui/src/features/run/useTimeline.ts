import { useEffect, useState } from "react";
import { asError, call, subscribe } from "../../backend";
import type { RunEvent, TenonError } from "../../backend/types";
import { advance, EMPTY, isAhead } from "./timeline";

/** A run's stored events followed by its live ones, whichever process it runs in. */
export function useTimeline(id: string) {
  const [shown, setShown] = useState(EMPTY);
  const [error, setError] = useState<TenonError>();
  useEffect(() => {
    let [timeline, wanted, reading, stale] = [EMPTY, true, false, false];
    let early: RunEvent[] = [];
    const apply = (events: RunEvent[]) => {
      const waiting = early;
      early = [];
      // Among events of one number the stored one comes first, and the deltas keep their order.
      const ordered = [...waiting, ...events].sort(
        (a, b) => a.seq - b.seq || Number(a.kind === "delta") - Number(b.kind === "delta"),
      );
      for (const event of ordered) {
        if (isAhead(timeline, event)) early.push(event);
        else timeline = advance(timeline, event);
      }
      if (wanted) setShown(timeline);
    };
    const read = async () => {
      stale = true;
      if (reading) return;
      reading = true;
      while (wanted && stale) {
        stale = false;
        await call("run_events", { id, after: timeline.seq }).then(apply, (thrown) =>
          setError(asError(thrown)),
        );
      }
      reading = false;
    };
    const unsubscribe = subscribe((signal) => {
      if (signal.type !== "notices") return;
      apply(
        signal.notices.flatMap((notice) =>
          notice.type === "run" && notice.event.run === id ? [notice.event] : [],
        ),
      );
      if (early.length > 0 || signal.notices.some((notice) => notice.type === "library_changed")) void read();
    });
    void read();
    return () => {
      wanted = false;
      unsubscribe();
    };
  }, [id]);
  return { timeline: shown, error };
}
