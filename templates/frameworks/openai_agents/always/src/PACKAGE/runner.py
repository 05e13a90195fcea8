"""Runs an agent with the SDK's Runner, up to its answer or to a call that must wait."""

import asyncio
import json
from collections.abc import Sequence
from typing import Any

from agents import (
    Agent,
    AgentOutputSchemaBase,
    Handoff,
    ModelBehaviorError,
    ModelRefusalError,
    RunConfig,
    Runner,
    RunResult,
    RunResultStreaming,
    RunState,
    ToolApprovalItem,
    TResponseInputItem,
    handoff,
)

from .model import TAKES_SCHEMA
from .turn import (
    REFUSED_CALL,
    Colleague,
    Outcome,
    Pause,
    PendingCall,
    Resume,
    Turn,
    UnusableAnswerError,
)

# A turn is one model call, and the tool calls that it asks for.
MAX_TURNS = 25

RunInput = list[TResponseInputItem] | RunState[Any, Agent]


class JsonText(AgentOutputSchemaBase):
    """Holds the model to a schema. The answer stays text, which its task checks."""

    def __init__(self, schema: dict[str, Any]) -> None:
        self.schema = schema

    def name(self) -> str:
        return "answer"

    def json_schema(self) -> dict[str, Any]:
        return self.schema

    def is_plain_text(self) -> bool:
        return False

    def is_strict_json_schema(self) -> bool:
        # A strict schema can have no optional property.
        return False

    def validate_json(self, json_str: str) -> str:
        return json_str


async def ask(agent: Agent, prompt: str, turn: Turn) -> Outcome:
    # Some providers refuse a schema together with tools.
    if TAKES_SCHEMA and turn.schema and not agent.tools and not turn.colleagues:
        agent.output_type = JsonText(turn.schema)
    # Making a colleague may wait on a tool's server.
    await asyncio.to_thread(add_handoffs, agent, turn.colleagues, {agent.name: agent})
    start: RunInput
    if turn.resume:
        start = await decided_state(agent, turn.resume)
    else:
        start = [{"role": m["role"], "content": m["content"]} for m in turn.history]
        start.append({"role": "user", "content": prompt})

    try:
        result = await run_agent(agent, start, turn)
    except ModelRefusalError as error:
        raise UnusableAnswerError(f"The model refused: {error.refusal}") from error
    except ModelBehaviorError as error:
        raise UnusableAnswerError(f"The model gave no whole answer. {error}") from error
    if result.interruptions:
        calls = [pending_call(item) for item in result.interruptions]
        return Pause(calls, result.to_state().to_string())
    return str(result.final_output)


async def run_agent(
    agent: Agent, start: RunInput, turn: Turn
) -> RunResult | RunResultStreaming:
    config = RunConfig(tool_not_found_behavior="return_error_to_model")
    if turn.on_text is None:
        return await Runner.run(agent, start, max_turns=MAX_TURNS, run_config=config)
    result = Runner.run_streamed(agent, start, max_turns=MAX_TURNS, run_config=config)
    async for event in result.stream_events():
        if (
            event.type == "raw_response_event"
            and event.data.type == "response.output_text.delta"
            and event.data.delta
        ):
            turn.on_text(event.data.delta)
    return result


def add_handoffs(
    agent: Agent, colleagues: Sequence[Colleague], team: dict[str, Agent]
) -> None:
    """`team` has the agents made so far, since handoffs may lead in a circle."""
    for colleague in colleagues:
        if colleague.id not in team:
            team[colleague.id] = colleague.agent()
            add_handoffs(team[colleague.id], colleague.colleagues(), team)
        agent.handoffs.append(handoff_to(team[colleague.id], colleague))


def handoff_to(agent: Agent, colleague: Colleague) -> Handoff[Any, Agent]:
    made = handoff(
        agent,
        tool_name_override=colleague.tool_name,
        tool_description_override=colleague.tool_description,
    )
    # The colleague reads the note in the conversation. As an `input_type`, it could
    # not be left out.
    made.input_json_schema = colleague.tool_schema
    made.strict_json_schema = False
    return made


def pending_call(item: ToolApprovalItem) -> PendingCall:
    try:
        arguments = json.loads(item.arguments or "{}")
    except ValueError:
        arguments = None
    if not isinstance(arguments, dict):
        # The tool will turn these down, but the person still sees what was sent.
        arguments = {"unreadable": item.arguments}
    return PendingCall(str(item.call_id), str(item.name), arguments)


async def decided_state(agent: Agent, resume: Resume) -> RunState[Any, Agent]:
    state = await RunState.from_string(agent, resume.state)
    for item in state.get_interruptions():
        if resume.decisions.get(str(item.call_id)):
            state.approve(item)
        else:
            state.reject(item, rejection_message=REFUSED_CALL)
    return state
