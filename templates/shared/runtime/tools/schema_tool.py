"""A tool whose arguments a JSON Schema describes."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from jsonschema import Draft202012Validator, FormatChecker

from ..schemas import faults_of


@dataclass(frozen=True)
class SchemaTool:
    name: str
    description: str
    schema: dict[str, Any]
    function: Callable[..., str]

    def call(self, arguments: dict[str, Any]) -> str:
        # Models write null for an argument that they mean to leave out.
        required = self.schema.get("required", ())
        given = {k: v for k, v in arguments.items() if v is not None or k in required}
        validator = Draft202012Validator(self.schema, format_checker=FormatChecker())
        if faults := faults_of(given, validator):
            raise ValueError(f"The arguments are not valid.\n{faults}")
        return self.function(**given)
