"""What one run is asked to do, and which of its answers are the result."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from .journal import Journal
from .project import DECISIONS, FINAL_TASKS, INPUTS
from .turn import ChatMessage


class UsageError(Exception):
    """An input or a setting is missing or wrong."""


@dataclass(frozen=True)
class Job:
    request: str = ""
    inputs: Mapping[str, str] = field(default_factory=dict)
    # The earlier turns of a chat.
    history: Sequence[ChatMessage] = ()
    journal: Journal = field(default_factory=Journal)
    # Gets a final task's id, and each piece of its answer as the model writes it.
    on_text: Callable[[str, str], None] | None = None
    # Gets each task's id as it finishes.
    on_finished: Callable[[str], None] | None = None

    @classmethod
    def create(
        cls, request: str = "", given: Mapping[str, str] | None = None, **others: Any
    ) -> "Job":
        """Complete the inputs. If just one has no value, it takes the request."""
        values = {**INPUTS, **(given or {})}
        if unknown := sorted(values.keys() - INPUTS.keys()):
            known = ", ".join(INPUTS) or "none"
            raise UsageError(f"No input is named {unknown[0]!r}. The inputs: {known}.")
        missing = [name for name, value in values.items() if value is None]
        if len(missing) > (1 if request else 0):
            raise UsageError(f"These inputs need a value: {', '.join(missing)}.")
        inputs = {name: request if v is None else v for name, v in values.items()}
        return cls(request, inputs, **others)

    def saved(self) -> list[Any]:
        """All that it needs to go on in another process, as JSON can hold it."""
        return [self.request, dict(self.inputs), self.history, asdict(self.journal)]

    @classmethod
    def restored(cls, saved: list[Any], decisions: Mapping[str, bool]) -> "Job":
        request, inputs, history, journal = saved
        decided = {**journal["decisions"], **decisions}
        return cls(request, inputs, history, Journal(**journal | {"decisions": decided}))

    def fill(self, text: str) -> str:
        """Put the inputs in place. Every other brace stays as it is."""
        return re.sub(r"\{(\w+)\}", lambda at: self.inputs.get(at[1], at[0]), text)

    def assignment(self, description: str) -> str:
        """A task's description, followed by what this run is about."""
        request = f"\n\nThe user's request:\n{self.request}" if self.request else ""
        return self.fill(description) + request

    def stream_of(self, task: str) -> Callable[[str], None] | None:
        """Where a task's text goes as it comes. Only final answers leave the run."""
        on_text = self.on_text
        if on_text is None or task not in FINAL_TASKS:
            return None
        return lambda piece: on_text(task, piece)


def final_answers(answers: Mapping[str, str]) -> dict[str, str]:
    """Those of the last tasks, after any decision that left nothing more to do."""
    ends = [task for task, ways in DECISIONS.items() if not answers.keys() & set(ways)]
    shown = [task for task in [*ends, *FINAL_TASKS] if task in answers]
    # A branch that ran may lead only to a last task that was skipped.
    shown = shown or [task for task in DECISIONS if task in answers]
    return {task: answers[task] for task in shown}


def as_text(answers: Mapping[str, str]) -> str:
    if len(answers) == 1:
        return "".join(answers.values())
    return "\n".join(f"## {task}\n\n{answer}\n" for task, answer in answers.items())
