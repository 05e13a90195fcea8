"""The loop of reasoning and acting."""

import inspect
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from pydantic import TypeAdapter

# A turn is one model call, and the tool calls that it asks for.
MAX_TURNS = 25

@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    schema: dict[str, Any]
    call: Callable[[dict[str, Any]], str]

def offered_as(name: str) -> Callable[[Callable[..., str]], Tool]:
    """Make a tool of a function. Its signature says which arguments are valid."""

    def decorate(function: Any) -> Tool:
        checked: TypeAdapter[str] = TypeAdapter(function)
        description = inspect.getdoc(function) or name
        return Tool(name, description, checked.json_schema(), checked.validate_python)

    return decorate

@dataclass(frozen=True)
class Call:
    id: str
    name: str
    # An object, or its JSON text.
    arguments: Any

class Conversation(Protocol):
    """One exchange with a model, kept in the form that its provider wants back."""

    def reply(self) -> tuple[str, list[Call]]: ...

    def report(self, results: Sequence[tuple[Call, str]]) -> None: ...

@dataclass(frozen=True)
class Agent:
    name: str
    model: Callable[[str, str, Sequence[Tool]], Conversation]
    instructions: str
    tools: Sequence[Tool] = ()

    def answer(self, prompt: str) -> str:
        conversation = self.model(self.instructions, prompt, self.tools)
        for _ in range(MAX_TURNS):
            text, calls = conversation.reply()
            if not calls:
                return text
            conversation.report([(call, self.act(call)) for call in calls])
        raise RuntimeError(f"{self.name} had no answer after {MAX_TURNS} turns.")

    def act(self, call: Call) -> str:
        """A wrong call is explained to the model, which can then mend it."""
        tools = {tool.name: tool for tool in self.tools}
        if call.name not in tools:
            return f"Error: there is no tool {call.name}. There are: {list(tools)}."
        try:
            given = call.arguments or {}
            arguments = json.loads(given) if isinstance(given, str) else given
            return tools[call.name].call(arguments)
        except ValueError as error:
            return f"Error: the arguments are not valid: {error}"
