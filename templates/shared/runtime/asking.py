"""One request to an agent, followed through its pauses and handoffs to an answer."""

import functools
from collections.abc import Callable
from dataclasses import asdict, replace
from typing import Any

from .agents import HANDOFFS, consult
from .job import Job
from .journal import Question, key_of
from .turn import (
    Colleague,
    Outcome,
    Pause,
    PendingCall,
    Resume,
    Transfer,
    Turn,
    UnusableAnswerError,
)

# Makes the framework's agent for a job.
AgentMaker = Callable[[Job], Any]

MAX_HANDOFFS = 10


def colleagues_of(maker: AgentMaker, job: Job) -> list[Colleague]:
    return [
        Colleague(
            id=name,
            about=job.fill(about),
            agent=functools.partial(other, job),
            colleagues=functools.partial(colleagues_of, other, job),
        )
        for name, other, about in HANDOFFS.get(maker, ())
    ]


async def answer_of(
    maker: AgentMaker, prompt: str, turn: Turn, job: Job, task: str, place: str
) -> str:
    """`place` tells this request from every other in the run."""
    for hop in range(MAX_HANDOFFS + 1):
        turn = replace(turn, colleagues=colleagues_of(maker, job))
        outcome = await unpaused(maker, prompt, turn, job, task, f"{place}/{hop}")
        if isinstance(outcome, str):
            return outcome
        maker = next(other for name, other, _ in HANDOFFS[maker] if name == outcome.to)
        prompt += f"\n\nA colleague passed this on to {outcome.to}. {outcome.note}"
    raise UnusableAnswerError(f"It was passed on {MAX_HANDOFFS} times, unanswered.")


async def unpaused(
    maker: AgentMaker, prompt: str, turn: Turn, job: Job, task: str, place: str
) -> str | Transfer:
    async def work() -> Any:
        outcome = await consult(maker, job, prompt, turn)
        return outcome if isinstance(outcome, str) else asdict(outcome)

    key = key_of(place, prompt)
    while isinstance(outcome := restored(await job.journal.once(key, work)), Pause):
        questions = [Question.about_call(key, task, call) for call in outcome.calls]
        ids = [call.id for call in outcome.calls]
        decisions = dict(zip(ids, job.journal.decided(*questions), strict=True))
        turn = replace(turn, resume=Resume(outcome.state, decisions))
        key = key_of(key, decisions)
    return outcome


def restored(saved: Any) -> Outcome:
    if isinstance(saved, str):
        return saved
    if "calls" in saved:
        return Pause([PendingCall(**call) for call in saved["calls"]], saved["state"])
    return Transfer(**saved)
