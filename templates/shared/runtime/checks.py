"""What an answer must be, and how one that falls short goes back."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from .job import Job
from .turn import UnusableAnswerError, require_text


class UnfitAnswerError(Exception):
    """Says what is wrong with an answer. Only the model is given the advice."""

    def __init__(self, fault: str, advice: str = "") -> None:
        super().__init__(fault)
        self.for_model = f"{fault}\n{advice}".strip()


class Check(ABC):
    # The most answers that may fail it.
    tries = 3
    # The form of the answer, for a model that can be held to one.
    schema: dict[str, Any] | None = None

    @abstractmethod
    def instruction(self, job: Job) -> str:
        """What the prompt says about it."""

    @abstractmethod
    async def accept(self, answer: str, job: Job) -> str:
        """The answer as it is passed on. Raises UnfitAnswerError."""


def correction(answer: str, fault: UnfitAnswerError) -> str:
    return (
        f"Your earlier answer:\n{answer}\n\n{fault.for_model}\n\n"
        "Give the whole answer again. Whatever your tools did for the earlier one is "
        "done; do not do it twice."
    )


async def checked_answer(
    attempt: Callable[[str, int], Awaitable[str]],
    prompt: str,
    checks: Sequence[Check],
    job: Job,
) -> str:
    """The first answer that passes. `attempt` takes a prompt and the attempt's number."""
    first = "\n\n".join([prompt, *(check.instruction(job) for check in checks)])
    failures: Counter[Check] = Counter()
    prompt = first
    while True:
        answer = require_text(await attempt(prompt, failures.total()))
        for check in checks:
            try:
                answer = await check.accept(answer, job)
            except UnfitAnswerError as fault:
                failures[check] += 1
                if failures[check] >= check.tries:
                    message = f"No answer passed in {check.tries} tries. {fault}"
                    raise UnusableAnswerError(message) from None
                prompt = f"{first}\n\n{correction(answer, fault)}"
                break
        else:
            return answer
