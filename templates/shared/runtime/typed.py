"""A typed answer: JSON that fits a schema."""

import json
import re
from typing import Any, NoReturn

from jsonschema import Draft202012Validator, FormatChecker

from .checks import Check, UnfitAnswerError
from .job import Job
from .schemas import faults_of, portable_schema


class TypedAnswer(Check):
    def __init__(self, schema: dict[str, Any]) -> None:
        self.validator = Draft202012Validator(schema, format_checker=FormatChecker())
        self.described = json.dumps(schema, ensure_ascii=False)
        self.schema = portable_schema(schema)

    def instruction(self, job: Job) -> str:
        return f"Answer with JSON alone, which fits this JSON Schema:\n{self.described}"

    async def accept(self, answer: str, job: Job) -> str:
        text = json_in(answer)
        try:
            value = json.loads(text, parse_constant=refuse_constant)
        except ValueError as error:
            raise UnfitAnswerError(f"It is not JSON: {error}.") from error
        if faults := faults_of(value, self.validator):
            raise UnfitAnswerError(f"It does not fit the schema:\n{faults}")
        return text


def json_in(answer: str) -> str:
    """What the answer's one fenced block holds, or else all of it."""
    blocks = re.findall(r"(?ms)^```\w*\s*\n(.*?)\n```\s*$", answer)
    return str(blocks[0] if len(blocks) == 1 else answer).strip()


def refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not a number")
