"""Runs an agent in a session of its own, up to its answer, a handoff or a pause."""

import contextlib
import functools
from collections.abc import Sequence
from typing import Any

from google.adk.agents import LlmAgent
from google.adk.agents.callback_context import CallbackContext
from google.adk.agents.run_config import RunConfig, StreamingMode, ToolThreadPoolConfig
from google.adk.events import Event
from google.adk.flows.llm_flows.functions import REQUEST_CONFIRMATION_FUNCTION_CALL_NAME
from google.adk.models import LlmRequest, LlmResponse
from google.adk.runners import InMemoryRunner
from google.adk.sessions import Session
from google.adk.tools import BaseTool, FunctionTool, ToolContext
from google.genai.types import Content, FunctionResponse, Part

from .model import takes_schema
from .turn import (
    REFUSED_CALL,
    Colleague,
    Outcome,
    Pause,
    PendingCall,
    Resume,
    Transfer,
    Turn,
    require_finished,
)

MAX_MODEL_CALLS = 25
# The key of a session's state that says to whom the work was passed on.
HANDOFF = "handoff"


async def ask(agent: LlmAgent, prompt: str, turn: Turn) -> Outcome:
    prepare_agent(agent, turn)
    if turn.resume:
        earlier = Session.model_validate_json(turn.resume.state).events
        message = confirmations(turn.resume)
    else:
        earlier = history_events(agent, turn)
        message = Content(role="user", parts=[Part(text=prompt)])

    async with InMemoryRunner(agent) as runner:
        sessions = runner.session_service
        session = await sessions.create_session(app_name=runner.app_name, user_id="user")
        for event in earlier:
            await sessions.append_event(session, event)
        events = runner.run_async(
            user_id=session.user_id,
            session_id=session.id,
            new_message=message,
            run_config=run_config(turn),
        )
        news = []
        async with contextlib.aclosing(events):
            async for event in events:
                if not event.partial:
                    news.append(event)
                elif turn.on_text and (piece := text_in(event.content)):
                    turn.on_text(piece)
        ended = await sessions.get_session(
            app_name=session.app_name, user_id=session.user_id, session_id=session.id
        )
    return outcome_of(ended or session, news)


def run_config(turn: Turn) -> RunConfig:
    return RunConfig(
        max_llm_calls=MAX_MODEL_CALLS,
        streaming_mode=StreamingMode.SSE if turn.on_text else StreamingMode.NONE,
        # On the event loop, one slow tool would hold up every task.
        tool_thread_pool_config=ToolThreadPoolConfig(max_workers=16),
    )


def prepare_agent(agent: LlmAgent, turn: Turn) -> None:
    agent.tools += [handoff_tool(colleague) for colleague in turn.colleagues]
    # Some providers refuse a schema together with tools.
    if turn.schema and not agent.tools and takes_schema(turn.schema):
        agent.output_schema = turn.schema
    agent.before_model_callback = stop_after_handoff
    agent.after_model_callback = functools.partial(require_whole, bool(turn.on_text))
    agent.before_tool_callback = explain_refusal


def handoff_tool(colleague: Colleague) -> FunctionTool:
    """ADK's `sub_agents` must form a tree, and handoffs need not."""

    async def transfer(tool_context: ToolContext, note: str = "") -> str:
        tool_context.state[HANDOFF] = {"to": colleague.id, "note": str(note or "")}
        return "It is passed on."

    transfer.__name__ = colleague.tool_name
    transfer.__doc__ = (
        f"{colleague.tool_description}\n\n"
        "Args:\n    note: What the colleague should know."
    )
    return FunctionTool(transfer)


def stop_after_handoff(
    callback_context: CallbackContext, llm_request: LlmRequest
) -> LlmResponse | None:
    if HANDOFF not in callback_context.state:
        return None
    return LlmResponse(content=Content(role="model", parts=[Part(text="Passed on.")]))


def require_whole(
    is_streamed: bool, callback_context: CallbackContext, llm_response: LlmResponse
) -> None:
    """ADK would pass on half an answer, and make the calls that came with it."""
    if not llm_response.partial:
        reason = llm_response.finish_reason
        # A stream that ends with no reason has broken off.
        unsaid = "incomplete" if is_streamed else None
        require_finished(reason or llm_response.error_code or unsaid)


def explain_refusal(
    tool: BaseTool, args: dict[str, Any], tool_context: ToolContext
) -> dict[str, Any] | None:
    confirmation = tool_context.tool_confirmation
    is_refused = confirmation is not None and not confirmation.confirmed
    return {"result": REFUSED_CALL} if is_refused else None


def history_events(agent: LlmAgent, turn: Turn) -> list[Event]:
    events = []
    for said in turn.history:
        author, role = ("user", "user") if said["role"] == "user" else (agent.name, "model")
        content = Content(role=role, parts=[Part(text=said["content"])])
        events.append(Event(author=author, content=content))
    return events


def confirmations(resume: Resume) -> Content:
    responses = [
        FunctionResponse(
            id=call_id,
            name=REQUEST_CONFIRMATION_FUNCTION_CALL_NAME,
            response={"confirmed": is_agreed},
        )
        for call_id, is_agreed in resume.decisions.items()
    ]
    return Content(role="user", parts=[Part(function_response=r) for r in responses])


def outcome_of(session: Session, news: Sequence[Event]) -> Outcome:
    pending = [
        pending_call(str(call.id), (call.args or {})["originalFunctionCall"])
        for event in news
        for call in event.get_function_calls()
        if call.id in (event.long_running_tool_ids or ())
    ]
    if pending:
        return Pause(pending, session.model_dump_json(exclude_none=True))
    if HANDOFF in session.state:
        return Transfer(**session.state[HANDOFF])
    return text_in(news[-1].content) if news else ""


def pending_call(request_id: str, call: dict[str, Any]) -> PendingCall:
    return PendingCall(request_id, call["name"], call.get("args") or {})


def text_in(content: Content | None) -> str:
    parts = content.parts or [] if content else []
    return "".join(part.text or "" for part in parts if not part.thought)
