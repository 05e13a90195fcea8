"""Asks the person at the terminal for approval."""

import sys
from collections.abc import Callable

from .job import Job
from .journal import WaitingError


def run_asking(run: Callable[[Job], dict[str, str]], job: Job) -> dict[str, str]:
    """With nobody to answer, the run stops at its first question."""
    while True:
        try:
            return run(job)
        except WaitingError as waiting:
            question = waiting.questions[0]
            print(f"{visible(question.text)} [y/N] ", end="", file=sys.stderr, flush=True)
            reply = sys.stdin.readline() if sys.stdin else ""
            if not reply:
                print(file=sys.stderr)
                raise
            job.journal.decisions[question.id] = reply.strip().lower() in ("y", "yes")


def visible(text: str) -> str:
    """A model's text could otherwise move the cursor and hide what is agreed to."""
    return "".join(c if c.isprintable() or c in "\n\t" else ascii(c)[1:-1] for c in text)
