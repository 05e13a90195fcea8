"""A rule that every answer of a task must keep to."""

from .checks import Check, UnfitAnswerError
from .job import Job
from .judging import Judge, ruling_on


class Guardrail(Check):
    def __init__(self, rule: str, tries: int, judge: Judge) -> None:
        self.rule, self.tries, self.judge = rule, tries, judge

    def instruction(self, job: Job) -> str:
        return f"Your answer must keep to this rule:\n{job.fill(self.rule)}"

    async def accept(self, answer: str, job: Job) -> str:
        rule = job.fill(self.rule)
        ruling = await ruling_on(answer, rule, job, self.judge)
        if not ruling.passed:
            # The reason may quote what the rule keeps back, so only the model reads it.
            raise UnfitAnswerError(f"It breaks the rule: {rule}", advice=ruling.reason)
        return answer
