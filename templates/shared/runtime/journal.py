"""What a run has done and been told.

A run that must wait for a person ends. Once they have decided, it starts again with
the same journal, so that no model is asked and no tool is called a second time.
"""

import hashlib
import json
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from .turn import PendingCall


def key_of(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:24]


@dataclass(frozen=True)
class Question:
    """Whether a task may run or, if there is a tool, whether a call may be made."""

    # Made from all that the person is shown, so a decision holds for nothing else.
    id: str
    text: str
    task: str
    tool: str | None = None
    arguments: dict[str, Any] | None = None

    @classmethod
    def about_task(cls, place: str, task: str, prompt: str) -> "Question":
        return cls(key_of(place, prompt), f"{prompt}\n\nMay the task {task} run?", task)

    @classmethod
    def about_call(cls, place: str, task: str, call: PendingCall) -> "Question":
        arguments = dict(call.arguments)
        shown = json.dumps(arguments, ensure_ascii=False, indent=2)
        text = f"{shown}\n\nMay the task {task} call {call.tool} with this?"
        return cls(key_of(place, call.id, text), text, task, call.tool, arguments)

    @property
    def subject(self) -> str:
        return f"call of {self.tool}" if self.tool else f"task {self.task}"


class NotApprovedError(Exception):
    def __init__(self, question: Question) -> None:
        super().__init__(f"The {question.subject} was not approved, so the run stopped.")


class WaitingError(NotApprovedError):
    """The run can go on once these are decided."""

    def __init__(self, questions: Sequence[Question]) -> None:
        super().__init__(questions[0])
        self.questions = questions


def raise_first(errors: Iterable[BaseException]) -> None:
    """Raise a failure if there is one, or else one error with every open question."""
    questions: list[Question] = []
    for error in errors:
        if not isinstance(error, WaitingError):
            raise error
        questions += error.questions
    if questions:
        raise WaitingError(questions)


@dataclass
class Journal:
    """It holds nothing but what JSON can, so that it can be saved."""

    # The tasks and tools that were agreed to beforehand.
    approved_tasks: Sequence[str] = ()
    approved_tools: Sequence[str] = ()
    # By the question's id.
    decisions: dict[str, bool] = field(default_factory=dict)
    results: dict[str, Any] = field(default_factory=dict)

    async def once(self, key: str, work: Callable[[], Awaitable[Any]]) -> Any:
        if key not in self.results:
            self.results[key] = await work()
        return self.results[key]

    def decided(self, *questions: Question) -> list[bool]:
        """Whether each was agreed to. If any is still open, the run waits."""
        found = [self.decision(question) for question in questions]
        if None in found:
            raise WaitingError([q for q in questions if self.decision(q) is None])
        return [bool(decision) for decision in found]

    def decision(self, question: Question) -> bool | None:
        names = self.approved_tools if question.tool else self.approved_tasks
        if (question.tool or question.task) in names:
            return True
        return self.decisions.get(question.id)
