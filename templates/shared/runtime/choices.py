"""A choice is a typed answer or a whole line. A word in a sentence is never one."""

import json
import re
from collections.abc import Sequence

from .checks import Check, UnfitAnswerError
from .job import Job


class Choices(Check):
    tries = 2

    def __init__(self, options: Sequence[str], field: str | None = None) -> None:
        self.options = options
        # The property that holds the choice, if the task's answer is typed.
        self.field = field

    def instruction(self, job: Job) -> str:
        listed = "\n".join(self.options)
        if self.field:
            return f"The value of {self.field!r} is exactly one of these:\n{listed}"
        return f"End your answer with a line that is exactly one of these:\n{listed}"

    async def accept(self, answer: str, job: Job) -> str:
        if self.made_in(answer) is None:
            listed = ", ".join(self.options)
            raise UnfitAnswerError(f"Its last line is not just one of: {listed}.")
        return answer

    def made_in(self, answer: str) -> str | None:
        try:
            typed = json.loads(answer)
        except ValueError:
            typed = None
        if isinstance(typed, dict):
            value = typed.get(self.field or "choice")
            return self.named_by(value) if isinstance(value, str) else None
        named = [self.named_by(line) for line in answer.strip().splitlines()]
        # An answer that lists several choices, each on a line, has made none.
        is_clear = len(set(named) - {None}) == 1
        return named[-1] if is_clear else None

    def named_by(self, line: str) -> str | None:
        """The choice that is the whole line, in any letter case, bold or in quotes."""
        bare = line.strip().lstrip("#*_`'\"“ ").rstrip("*_`'\"”.!。 ")
        for spelling in (str.casefold, spaced):
            for text in (line.strip(), bare):
                found = [o for o in self.options if spelling(o) == spelling(text)]
                if len(found) == 1:
                    return found[0]
        return None


def spaced(text: str) -> str:
    return re.sub(r"(?<=\w)[\s_-]+(?=\w)", " ", text.casefold())
