"""The nodes of the graph, and what they share in one run."""

from collections.abc import AsyncIterator
from dataclasses import dataclass, field

from google.adk.events import Event, EventActions
from google.adk.workflow import FunctionNode

from .job import Job
from .journal import WaitingError
from .steps import Review, Task, carry_out, merged

# The routes that a node can take.
NEXT = "next"
SKIP = "skip"
AGAIN = "again"


def routed(route: str) -> Event:
    return Event(actions=EventActions(route=route))


@dataclass
class Progress:
    job: Job
    answers: dict[str, str] = field(default_factory=dict)
    reviews: list[Review] = field(default_factory=list)
    waiting: dict[str, WaitingError] = field(default_factory=dict)

    def task_node(self, task: Task) -> FunctionNode:
        """Goes on to what is NEXT, or back AGAIN if its review asks for that."""

        async def work() -> AsyncIterator[Event]:
            try:
                update = await carry_out(task, self.job, self.answers, self.reviews)
            except WaitingError as error:
                # With no route, it holds up only the tasks after it.
                self.waiting[task.id] = error
                return
            self.answers = merged(self.answers, update["answers"])
            self.reviews = self.reviews + update["reviews"]
            yield routed(AGAIN if update["reviews"] else NEXT)

        return FunctionNode(name=f"task_{task.id}", func=work)

    def gate_node(self, name: str, chooser: Task, choice: str) -> FunctionNode:
        """Goes on to what is NEXT if that choice was made, and else takes SKIP."""

        async def decide() -> Event:
            return routed(NEXT if chooser.chose(choice, self.answers) else SKIP)

        return FunctionNode(name=name, func=decide)


def meeting_node(name: str) -> FunctionNode:
    """Where the ways through a task and around it meet again."""

    async def go_on() -> Event:
        return routed(NEXT)

    return FunctionNode(name=name, func=go_on)
