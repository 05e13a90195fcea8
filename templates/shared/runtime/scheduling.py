"""Runs tasks with asyncio, each as soon as those that it waits for have finished."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from .job import Job
from .journal import WaitingError, raise_first
from .steps import Review, Task, Update, carry_out, merged


@dataclass(frozen=True)
class Schedule:
    tasks: Mapping[str, Task]
    # A task that runs only on another's choice: that task, and the choice.
    branches: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    # What a task in or after a loop waits for, in place of its dependencies.
    waits: Mapping[str, Sequence[str]] = field(default_factory=dict)

    def is_ready(self, task: Task, finished: set[str]) -> bool:
        return finished.issuperset(self.waits.get(task.id, task.depends_on))

    def is_chosen(self, task: Task, answers: Mapping[str, str]) -> bool:
        if task.id not in self.branches:
            return True
        chooser, choice = self.branches[task.id]
        return self.tasks[chooser].chose(choice, answers)

    def due(self, answers: Mapping[str, str], finished: set[str]) -> list[Task]:
        """The tasks that can start. One that is answered or skipped joins `finished`."""
        while True:
            others = (task for task in self.tasks.values() if task.id not in finished)
            ready = [task for task in others if self.is_ready(task, finished)]
            over = {t.id for t in ready if t.id in answers or not self.is_chosen(t, answers)}
            if not over:
                return ready
            finished |= over

    async def run(self, job: Job) -> dict[str, str]:
        answers: dict[str, str] = {}
        reviews: list[Review] = []
        finished: set[str] = set()
        running: dict[asyncio.Task[Update], str] = {}
        # What waits for a person holds up only the tasks after it.
        waiting: dict[str, WaitingError] = {}
        try:
            while True:
                taken = {*waiting, *running.values()}
                for task in self.due(answers, finished):
                    if task.id not in taken:
                        step = carry_out(task, job, answers, reviews)
                        running[asyncio.create_task(step)] = task.id
                if not running:
                    break
                done, _ = await asyncio.wait(running, return_when="FIRST_COMPLETED")
                future = done.pop()
                name = running.pop(future)
                try:
                    update = future.result()
                except WaitingError as error:
                    waiting[name] = error
                    continue
                answers = merged(answers, update["answers"])
                reviews = reviews + update["reviews"]
                if update["reviews"]:
                    # Going back starts from the top, past the tasks that kept an answer.
                    finished.clear()
        finally:
            for future in running:
                future.cancel()
            await asyncio.gather(*running, return_exceptions=True)
        raise_first(waiting[name] for name in self.tasks if name in waiting)
        return answers
