"""The loop of reasoning and acting."""

import inspect
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Protocol

from pydantic import TypeAdapter

from .turn import (
    REFUSED_CALL,
    ChatMessage,
    Colleague,
    Outcome,
    Pause,
    PendingCall,
    Transfer,
    Turn,
)

# A turn is one model call, and the tool calls that it asks for.
MAX_TURNS = 25


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    schema: dict[str, Any]
    call: Callable[[dict[str, Any]], str]
    needs_approval: bool = False


def offered_as(
    name: str, needs_approval: bool = False
) -> Callable[[Callable[..., str]], Tool]:
    """Make a tool of a function. Its signature says which arguments are valid."""

    def decorate(function: Any) -> Tool:
        checked: TypeAdapter[str] = TypeAdapter(function)
        about, schema = inspect.getdoc(function) or name, checked.json_schema()
        return Tool(name, about, schema, checked.validate_python, needs_approval)

    return decorate


def handoff_tool(colleague: Colleague) -> Tool:
    name, about = colleague.tool_name, colleague.tool_description
    return Tool(name, about, colleague.tool_schema, lambda _: "")


@dataclass(frozen=True)
class Call:
    id: str
    name: str
    # An object, or its JSON text.
    arguments: Any

    def parsed(self) -> dict[str, Any] | None:
        given = self.arguments or {}
        try:
            arguments = json.loads(given) if isinstance(given, str) else given
        except ValueError:
            return None
        return arguments if isinstance(arguments, dict) else None


@dataclass(frozen=True)
class Setup:
    """What stays the same throughout one exchange with a model."""

    system: str
    tools: Sequence[Tool]
    schema: dict[str, Any] | None
    on_text: Callable[[str], None] | None


class Conversation(Protocol):
    """One exchange with a model."""

    # In the form that the provider wants back, and as plain data, so it can be saved.
    messages: list[Any]

    def add(self, message: ChatMessage) -> None: ...

    def reply(self) -> tuple[str, list[Call]]: ...

    def report(self, results: Sequence[tuple[Call, str]]) -> None: ...


@dataclass(frozen=True)
class Agent:
    name: str
    model: Callable[[Setup], Conversation]
    instructions: str
    tools: Sequence[Tool] = ()

    def answer(self, prompt: str, turn: Turn) -> Outcome:
        offered = [*self.tools, *map(handoff_tool, turn.colleagues)]
        tools = {tool.name: tool for tool in offered}
        # Some providers refuse a schema together with tools.
        schema = None if offered else turn.schema
        conversation = self.model(Setup(self.instructions, offered, schema, turn.on_text))
        if turn.resume:
            saved = json.loads(turn.resume.state)
            conversation.messages = saved["messages"]
            calls = [Call(**call) for call in saved["calls"]]
            if transfer := act(conversation, calls, tools, turn, turn.resume.decisions):
                return transfer
        else:
            for message in [*turn.history, ChatMessage(role="user", content=prompt)]:
                conversation.add(message)

        for _ in range(MAX_TURNS):
            text, calls = conversation.reply()
            if not calls:
                return text
            if pending := needing_approval(calls, tools):
                state = {"messages": conversation.messages, "calls": [*map(asdict, calls)]}
                return Pause(pending, json.dumps(state))
            if transfer := act(conversation, calls, tools, turn, {}):
                return transfer
        raise RuntimeError(f"{self.name} had no answer after {MAX_TURNS} turns.")


def needing_approval(calls: Sequence[Call], tools: Mapping[str, Tool]) -> list[PendingCall]:
    """They go by their positions, since not every provider gives a call an id."""
    return [
        PendingCall(str(number), call.name, arguments)
        for number, call in enumerate(calls)
        if call.name in tools
        and tools[call.name].needs_approval
        and (arguments := call.parsed()) is not None
    ]


def act(
    conversation: Conversation,
    calls: Sequence[Call],
    tools: Mapping[str, Tool],
    turn: Turn,
    decisions: Mapping[str, bool],
) -> Transfer | None:
    """Makes the calls and reports their results. One of them may pass the work on."""
    agreed = [decisions.get(str(number), False) for number in range(len(calls))]
    pairs = zip(calls, agreed, strict=True)
    conversation.report([(call, result_of(call, tools, yes)) for call, yes in pairs])
    colleagues = {colleague.tool_name: colleague.id for colleague in turn.colleagues}
    for call in calls:
        if call.name in colleagues:
            return Transfer(colleagues[call.name], str((call.parsed() or {}).get("note", "")))
    return None


def result_of(call: Call, tools: Mapping[str, Tool], is_approved: bool) -> str:
    """A wrong call is explained to the model, which can then mend it."""
    if call.name not in tools:
        return f"Error: there is no tool {call.name}. There are: {list(tools)}."
    if (arguments := call.parsed()) is None:
        return "Error: the arguments are not a JSON object."
    if tools[call.name].needs_approval and not is_approved:
        return REFUSED_CALL
    try:
        return tools[call.name].call(arguments)
    except ValueError as error:
        return f"Error: the arguments are not valid: {error}"
