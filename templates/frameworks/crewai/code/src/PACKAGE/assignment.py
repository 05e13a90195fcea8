"""One task of the crew: what its agent is given, and what the answer must pass."""

import asyncio
import logging
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import Future
from typing import Any

from crewai import Crew, TaskOutput
from crewai.agent.utils import format_task_with_context
from crewai.tools import BaseTool
from pydantic import PrivateAttr

from .asking import answer_of
from .checks import Check, UnfitAnswerError, correction
from .crew_member import CrewMember, CrewTurn, LeadingTask
from .job import Job
from .journal import WaitingError, key_of, raise_first
from .turn import UnusableAnswerError, require_text

logger = logging.getLogger(__name__)


class Assignment(LeadingTask):
    _job: Job = PrivateAttr()
    _checks: Sequence[Check] = PrivateAttr()
    _failures: Counter[Check] = PrivateAttr(default_factory=Counter)
    # What the agent is told about its last answer, if that went back.
    _correction: str = PrivateAttr(default="")
    _running: Future[TaskOutput] | None = PrivateAttr(default=None)

    def __init__(self, job: Job, checks: Sequence[Check], **options: Any) -> None:
        if checks:
            # Each check counts its own tries.
            tries = sum(check.tries for check in checks)
            options |= {"guardrail": self._check, "guardrail_max_retries": tries}
        super().__init__(**options)
        self._job, self._checks = job, checks

    def answer_by(self, member: CrewMember, context: str, tools: list[BaseTool]) -> Any:
        name, job = str(self.name), self._job
        if self._correction:
            # On a further try, CrewAI leaves the earlier tasks' answers out.
            context = self.prompt_context or ""
        parts = [format_task_with_context(self.prompt(), context)]
        parts += [*(check.instruction(job) for check in self._checks), self._correction]
        turn = CrewTurn(
            history=job.history,
            schema=next((check.schema for check in self._checks if check.schema), None),
            # An answer that may yet go back is shown to nobody.
            on_text=None if self.guardrail or self.guardrails else job.stream_of(name),
            task=self,
            member=member,
            tools=tools,
        )
        prompt, place = "\n\n".join(filter(None, parts)), f"{name}/{self.retry_count}"
        try:
            answer = asyncio.run(answer_of(member.maker, prompt, turn, job, name, place))
            return require_text(answer)
        except UnusableAnswerError as error:
            raise UnusableAnswerError(f"The task {name} failed. {error}") from error

    def execute_async(self, *arguments: Any, **options: Any) -> Future[TaskOutput]:
        self._running = super().execute_async(*arguments, **options)
        return self._running

    def final_error(self) -> BaseException | None:
        """Waits for the task, if it was started beside others."""
        return self._running.exception() if self._running else None

    def _check(self, output: TaskOutput) -> tuple[bool, Any]:
        answer = output.raw
        for check in self._checks:
            try:
                answer = asyncio.run(check.accept(answer, self._job))
            except UnfitAnswerError as fault:
                self._failures[check] += 1
                if self._failures[check] >= check.tries:
                    raise UnusableAnswerError(
                        f"The task {self.name} failed. "
                        f"No answer passed in {check.tries} tries. {fault}"
                    ) from None
                self._correction = correction(answer, fault)
                return False, str(fault)
        return True, answer

    def _execute_core(self, *arguments: Any, **options: Any) -> TaskOutput:
        output = super()._execute_core(*arguments, **options)
        # It is reported once, although a run that waited starts again from the top.
        key, results = key_of("finished", self.name), self._job.journal.results
        if key not in results:
            results[key] = True
            logger.info("Finished the task %s", self.name)
            if self._job.on_finished:
                self._job.on_finished(str(self.name))
        return output


def assign(
    job: Job,
    *,
    name: str,
    description: str,
    expected_output: str,
    checks: Sequence[Check] = (),
    **options: Any,
) -> Assignment:
    """Each answer must pass the checks, in their order. They are the task's guardrail."""
    return Assignment(
        job,
        checks,
        name=name,
        description=f"Task {name}:\n{job.assignment(description)}",
        expected_output=job.fill(expected_output),
        **options,
    )


def answers_from(crew: Crew) -> dict[str, str]:
    """Runs the crew, and gives every task's answer by its name."""
    try:
        # The inputs are filled in already. Given any, CrewAI would refuse other braces.
        crew.kickoff()
    except WaitingError as first:
        # Tasks beside it come to rest first, so that none is cut short in a tool's call.
        others = [t.final_error() for t in crew.tasks if isinstance(t, Assignment)]
        raise_first([first, *(error for error in others if error and error is not first)])
    return {str(task.name): task.output.raw for task in crew.tasks if task.output}
