"""An agent as the crew calls it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from crewai import Task
from crewai.tools import BaseTool
from pydantic import Field

from .member import Brief, Member
from .turn import Turn


class LeadingTask(Task):
    """A task that leads its agent to an answer, through any pauses and handoffs."""

    def answer_by(self, member: "CrewMember", context: str, tools: list[BaseTool]) -> Any:
        raise NotImplementedError


class CrewMember(Member):
    # The function that made it, by which its handoffs are listed.
    maker: Callable[..., Any] = Field(exclude=True)

    def execute_task(
        self, task: Task, context: str | None = None, tools: list[BaseTool] | None = None
    ) -> Any:
        if isinstance(task, LeadingTask):
            return task.answer_by(self, context or "", tools or [])
        return super().execute_task(task, context, tools)


@dataclass(frozen=True, kw_only=True)
class CrewTurn(Turn):
    """A turn at one of the crew's tasks, with what the crew chose for it."""

    task: Task
    member: CrewMember
    tools: Sequence[BaseTool]

    def brief(self, prompt: str) -> Brief:
        """It keeps the task's options, such as `human_input`."""
        options = {name: getattr(self.task, name) for name in Task.model_fields}
        options["description"] = prompt
        return Brief.model_construct(**options)
