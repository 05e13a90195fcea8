"""What a task is, and how one is carried out."""

import logging
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol, TypedDict

from .asking import AgentMaker, answer_of
from .checks import Check, checked_answer
from .choices import Choices
from .job import Job
from .journal import NotApprovedError, Question, key_of
from .turn import Turn, UnusableAnswerError

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Repeat:
    back_to: str
    until: str
    max_rounds: int
    # The tasks that must run again after going back.
    redo: Sequence[str]


class Review(TypedDict):
    """One round that was sent back."""

    task: str
    back_to: str
    redo: list[str]
    feedback: str


class Update(TypedDict):
    """What a task adds to the run. None withdraws an answer, so its task runs again."""

    answers: dict[str, str | None]
    reviews: list[Review]


class Repetition(Protocol):
    async def answer(
        self,
        answers: Mapping[str, str],
        work: Callable[[int, str, Mapping[str, str]], Awaitable[str]],
    ) -> str: ...


@dataclass(frozen=True)
class Task:
    id: str
    agent: AgentMaker
    description: str
    expected_output: str
    depends_on: Sequence[str] = ()
    # What each answer must pass, in this order.
    checks: Sequence[Check] = ()
    for_each: Repetition | None = None
    repeat: Repeat | None = None
    needs_approval: bool = False

    def prompt(self, job: Job, answers: Mapping[str, str]) -> str:
        parts = [
            f"Task {self.id}:\n{job.assignment(self.description)}",
            f"Expected output:\n{job.fill(self.expected_output)}",
        ]
        # A task that was skipped has no answer.
        earlier = [task for task in self.depends_on if task in answers]
        parts += [f"The answer of the task {task}:\n{answers[task]}" for task in earlier]
        return "\n\n".join(parts)

    def chose(self, choice: str, answers: Mapping[str, str]) -> bool:
        choices = (check for check in self.checks if isinstance(check, Choices))
        return next(choices).made_in(answers.get(self.id, "")) == choice


def by_id(*tasks: Task) -> dict[str, Task]:
    return {task.id: task for task in tasks}


def merged(answers: Mapping[str, str], news: Mapping[str, str | None]) -> dict[str, str]:
    return {task: a for task, a in {**answers, **news}.items() if a is not None}


async def carry_out(
    task: Task, job: Job, answers: Mapping[str, str], reviews: Sequence[Review] = ()
) -> Update:
    """Raises WaitingError if a person must decide something first."""
    if task.id in answers:
        # This round changed nothing that the task builds on.
        return Update(answers={}, reviews=[])
    answer = await perform(task, job, answers, reviews)
    if review := sent_back(task, answer, answers, reviews):
        return Update(answers=dict.fromkeys(review["redo"]), reviews=[review])
    return Update(answers={task.id: answer}, reviews=[])


async def perform(
    task: Task, job: Job, answers: Mapping[str, str], reviews: Sequence[Review] = ()
) -> str:
    place = f"{task.id}/{sum(task.id in review['redo'] for review in reviews)}"
    feedback = [r["feedback"] for r in reviews if r["back_to"] == task.id][-1:]
    # The person sees all that the agent would be given.
    prompt = "\n\n".join([task.prompt(job, answers), *feedback])
    if task.needs_approval:
        question = Question.about_task(place, task.id, prompt)
        if not all(job.journal.decided(question)):
            raise NotApprovedError(question)

    async def for_item(number: int, item: str, others: Mapping[str, str]) -> str:
        parts = [task.prompt(job, others), f"Do this for one item:\n{item}", *feedback]
        return await respond(task, job, "\n\n".join(parts), f"{place}/{number}")

    async def work() -> str:
        logger.info("Starting the task %s", task.id)
        if task.for_each:
            answer = await task.for_each.answer(answers, for_item)
        else:
            answer = await respond(task, job, prompt, place)
        logger.info("Finished the task %s", task.id)
        if job.on_finished:
            job.on_finished(task.id)
        return answer

    return str(await job.journal.once(key_of(place, prompt), work))


async def respond(task: Task, job: Job, prompt: str, place: str) -> str:
    # An answer that may yet go back is shown to nobody.
    on_text = None if task.checks or task.for_each else job.stream_of(task.id)
    schema = next((check.schema for check in task.checks if check.schema), None)
    turn = Turn(history=job.history, schema=schema, on_text=on_text)

    async def attempt(text: str, number: int) -> str:
        return await answer_of(task.agent, text, turn, job, task.id, f"{place}/{number}")

    try:
        return await checked_answer(attempt, prompt, task.checks, job)
    except UnusableAnswerError as error:
        raise UnusableAnswerError(f"The task {task.id} failed. {error}") from error


def sent_back(
    task: Task, answer: str, answers: Mapping[str, str], reviews: Sequence[Review]
) -> Review | None:
    """What the earlier task is told, if this answer asks for another round."""
    repeat = task.repeat
    if repeat is None or task.chose(repeat.until, {task.id: answer}):
        return None
    rounds = 1 + sum(review["task"] == task.id for review in reviews)
    if rounds >= repeat.max_rounds:
        logger.warning("After %d rounds, %s goes on unsatisfied.", rounds, task.id)
        return None
    feedback = f"The task {task.id} asked for another round:\n{answer}"
    if repeat.back_to in answers:
        feedback = f"Your earlier answer:\n{answers[repeat.back_to]}\n\n{feedback}"
    redo = list(repeat.redo)
    return Review(task=task.id, back_to=repeat.back_to, redo=redo, feedback=feedback)
