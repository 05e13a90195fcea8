"""A run as server-sent events."""

import json
import queue
import threading
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from .job import Job

KEEP_ALIVE_SECONDS = 15

# An event's name and its data.
RunEvent = tuple[str, dict[str, Any]]


def event_stream(job: Job, conclude: Callable[[Job], RunEvent]) -> Iterator[str]:
    """Starts the run. It goes on to its end even if the caller hangs up."""
    events: queue.SimpleQueue[RunEvent | None] = queue.SimpleQueue()
    job = replace(
        job,
        on_text=lambda task, text: events.put(("text", {"task": task, "text": text})),
        on_finished=lambda task: events.put(("task", {"task": task})),
    )

    def work() -> None:
        try:
            events.put(conclude(job))
        finally:
            events.put(None)

    threading.Thread(target=work, daemon=True).start()
    return encoded_events(events)


def encoded_events(events: queue.SimpleQueue[RunEvent | None]) -> Iterator[str]:
    while True:
        try:
            event = events.get(timeout=KEEP_ALIVE_SECONDS)
        except queue.Empty:
            # A proxy closes a connection that stays silent.
            yield ": working\n\n"
            continue
        if event is None:
            return
        yield f"event: {event[0]}\ndata: {json.dumps(event[1])}\n\n"
