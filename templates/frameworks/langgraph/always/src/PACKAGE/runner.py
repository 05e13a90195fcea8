"""Runs an agent with LangChain's loop, until it answers, pauses or passes the work on."""

import json
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from langchain.agents import create_agent
from langchain.agents.middleware import (
    AgentMiddleware,
    AgentState,
    HumanInTheLoopMiddleware,
    ModelCallLimitMiddleware,
    ModelRequest,
    ModelResponse,
    hook_config,
)
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import (
    AIMessage,
    BaseMessage,
    ToolMessage,
    messages_from_dict,
    messages_to_dict,
)
from langchain_core.runnables import RunnableConfig
from langchain_core.tools import BaseTool, StructuredTool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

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

# A turn is one model call, and the tool calls that it asks for.
MAX_TURNS = 25


@dataclass(frozen=True)
class Agent:
    """The arguments of `create_agent` that are the same for every task."""

    name: str
    model: BaseChatModel
    system_prompt: str
    tools: Sequence[BaseTool] = ()
    middleware: Sequence[AgentMiddleware[Any, Any]] = ()


def with_approval(gated: BaseTool) -> BaseTool:
    """Marks a tool whose every call a person must agree to."""
    gated.metadata = {**(gated.metadata or {}), "needs_approval": True}
    return gated


def handoff_tool(colleague: Colleague) -> BaseTool:
    def hand_off(note: Annotated[str, "What the colleague should know."] = "") -> str:
        return note

    return StructuredTool.from_function(
        hand_off, name=colleague.tool_name, description=colleague.tool_description
    )


def transfer_in(messages: Sequence[BaseMessage], turn: Turn) -> Transfer | None:
    ids = {colleague.tool_name: colleague.id for colleague in turn.colleagues}
    for result in messages:
        is_success = isinstance(result, ToolMessage) and result.status == "success"
        if is_success and result.name in ids:
            return Transfer(ids[result.name], str(result.text))
    return None


def finish_reason(reply: BaseMessage) -> str | None:
    """LangChain's word for it or, where it has none, the provider's."""
    facts = reply.response_metadata
    common = facts.get("normalized_finish_reason")
    own = facts.get("finish_reason") or facts.get("done_reason")
    return own or common if common in (None, "other") else common


class TurnMiddleware(AgentMiddleware):
    """Holds the model to the turn's schema, checks its replies and ends at a handoff."""

    def __init__(self, turn: Turn) -> None:
        self.turn = turn

    @hook_config(can_jump_to=["end"])
    async def abefore_model(self, state: AgentState, runtime: Any) -> dict[str, Any] | None:
        return {"jump_to": "end"} if transfer_in(state["messages"], self.turn) else None

    async def awrap_model_call(
        self,
        request: ModelRequest,
        handler: Callable[[ModelRequest], Awaitable[ModelResponse]],
    ) -> ModelResponse:
        # A model that LangChain has no profile of is taken to be able.
        profile = request.model.profile
        is_able = not profile or profile.get("structured_output")
        # Some providers refuse a schema together with tools.
        if self.turn.schema and is_able and not request.tools:
            # The agent's own `response_format` would raise on an answer that must go back.
            named = {"name": "answer", "schema": self.turn.schema}
            form = {"type": "json_schema", "json_schema": named}
            request = request.override(model_settings={"response_format": form})
        response = await handler(request)
        for reply in response.result:
            require_finished(finish_reason(reply), reply.additional_kwargs.get("refusal"))
        return response

    @hook_config(can_jump_to=["model"])
    async def aafter_model(self, state: AgentState, runtime: Any) -> dict[str, Any] | None:
        """The loop would take a call that is not JSON for the end of the work."""
        last = state["messages"][-1]
        if isinstance(last, AIMessage) and last.invalid_tool_calls and not last.tool_calls:
            return {"jump_to": "model"}
        return None


async def ask(agent: Agent, prompt: str, turn: Turn) -> Outcome:
    gated = [each.name for each in agent.tools if (each.metadata or {}).get("needs_approval")]
    middleware: list[AgentMiddleware[Any, Any]] = [
        HumanInTheLoopMiddleware(dict.fromkeys(gated, True)),
        TurnMiddleware(turn),
        ModelCallLimitMiddleware(run_limit=MAX_TURNS, exit_behavior="error"),
        *agent.middleware,
    ]
    loop = create_agent(
        agent.model,
        [*agent.tools, *map(handoff_tool, turn.colleagues)],
        name=agent.name,
        system_prompt=agent.system_prompt,
        middleware=middleware,
        checkpointer=InMemorySaver(),
    )
    # A thread of its own keeps the agent apart from the graph whose node this runs in.
    config: RunnableConfig = {"configurable": {"thread_id": agent.name}}
    start: Any = {"messages": [*turn.history, {"role": "user", "content": prompt}]}
    if turn.resume:
        # From the model's last reply, the loop comes to the same pause again.
        saved = messages_from_dict(json.loads(turn.resume.state))
        await loop.aupdate_state(config, {"messages": saved}, as_node="model")
        await loop.ainvoke(None, config)
        start = Command(resume={"decisions": decisions_for(turn.resume)})

    if turn.on_text:
        pieces: AsyncIterator[Any] = loop.astream(start, config, stream_mode="messages")
        async for piece, origin in pieces:
            if origin["langgraph_node"] == "model" and piece.text:
                turn.on_text(str(piece.text))
    else:
        await loop.ainvoke(start, config)

    snapshot = await loop.aget_state(config)
    messages = snapshot.values["messages"]
    if snapshot.interrupts:
        requests = enumerate(snapshot.interrupts[0].value["action_requests"])
        calls = [PendingCall(str(n), call["name"], call["args"]) for n, call in requests]
        return Pause(calls, json.dumps(messages_to_dict(messages)))
    return transfer_in(messages, turn) or str(messages[-1].text)


def decisions_for(resume: Resume) -> list[dict[str, str]]:
    """The middleware takes them in the order of the calls, whose ids are their positions."""
    agreed = (resume.decisions[str(n)] for n in range(len(resume.decisions)))
    refusal = {"type": "reject", "message": REFUSED_CALL}
    return [{"type": "approve"} if yes else refusal for yes in agreed]
