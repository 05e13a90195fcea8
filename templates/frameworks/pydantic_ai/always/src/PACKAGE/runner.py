"""Runs an agent until it answers, pauses or passes the work on."""

from collections.abc import AsyncIterable, Callable
from dataclasses import dataclass, replace
from typing import Any

from pydantic_ai import (
    Agent,
    AgentRunResult,
    AgentStreamEvent,
    DeferredToolRequests,
    DeferredToolResults,
    ModelMessage,
    ModelMessagesTypeAdapter,
    ModelRequest,
    ModelResponse,
    ModelRetry,
    PartDeltaEvent,
    PartStartEvent,
    RunContext,
    TextPart,
    TextPartDelta,
    ToolDenied,
    ToolOutput,
    UsageLimits,
    UserPromptPart,
)
from pydantic_ai.agent import EventStreamHandler
from pydantic_ai.capabilities import AbstractCapability
from pydantic_ai.models import ModelRequestContext
from pydantic_ai.output import OutputObjectDefinition

from .turn import (
    REFUSED_CALL,
    ChatMessage,
    Colleague,
    Outcome,
    Pause,
    PendingCall,
    Resume,
    Transfer,
    Turn,
    require_finished,
    require_text,
)

# A turn is one model call, and the tool calls that it asks for.
MAX_TURNS = 25
# How often in a row a model may mend a call whose name or arguments are wrong.
MAX_MENDED_CALLS = 3


class WholeReplies(AbstractCapability[Any]):
    """Pydantic AI would accept a reply that is cut off, and ask again after an empty one."""

    async def after_model_request(
        self,
        ctx: RunContext[Any],
        *,
        request_context: ModelRequestContext,
        response: ModelResponse,
    ) -> ModelResponse:
        details = response.provider_details or {}
        reason = response.finish_reason or details.get("finish_reason")
        require_finished(reason, details.get("refusal"))
        if not response.tool_calls:
            require_text(response.text or "")
        return response


@dataclass
class HeldToSchema(AbstractCapability[Any]):
    """Asks for native output, but leaves the answer as text for the task's checks."""

    schema: dict[str, Any] | None

    async def before_model_request(
        self, ctx: RunContext[Any], request_context: ModelRequestContext
    ) -> ModelRequestContext:
        parameters = request_context.model_request_parameters
        is_able = request_context.model.profile.get("supports_json_schema_output")
        # Some providers refuse a schema together with tools.
        if self.schema and is_able and not parameters.tool_defs:
            form = OutputObjectDefinition(self.schema, name="answer")
            parameters = replace(parameters, output_mode="native", output_object=form)
        return replace(request_context, model_request_parameters=parameters)


def handoff_output(colleague: Colleague) -> ToolOutput[Transfer]:
    def hand_off(ctx: RunContext[Any], note: str = "") -> Transfer:
        """Pass the task on.

        Args:
            note: What the colleague should know.
        """
        # An output ends the run, and would drop a call that still waits for approval.
        reply = ctx.messages[-1]
        if isinstance(reply, ModelResponse) and len(reply.tool_calls) > 1:
            raise ModelRetry("Not passed on. Make this call alone, after your others.")
        return Transfer(colleague.id, note)

    about = colleague.tool_description
    return ToolOutput(hand_off, name=colleague.tool_name, description=about)


def model_message(message: ChatMessage) -> ModelMessage:
    if message["role"] == "user":
        return ModelRequest([UserPromptPart(message["content"])])
    return ModelResponse([TextPart(message["content"])])


def approvals_in(resume: Resume) -> DeferredToolResults:
    results = DeferredToolResults()
    for call, is_agreed in resume.decisions.items():
        results.approvals[call] = is_agreed or ToolDenied(REFUSED_CALL)
    return results


def streaming_to(on_text: Callable[[str], None]) -> EventStreamHandler[Any]:
    """`run_stream` would take the first text for the answer, and skip calls after it."""

    async def handle(_: RunContext[Any], events: AsyncIterable[AgentStreamEvent]) -> None:
        async for event in events:
            match event:
                case (
                    PartStartEvent(part=TextPart(content=text))
                    | PartDeltaEvent(delta=TextPartDelta(content_delta=text))
                ) if text:
                    on_text(text)

    return handle


async def ask(agent: Agent, prompt: str, turn: Turn) -> Outcome:
    history = [model_message(message) for message in turn.history]
    if turn.resume:
        history = ModelMessagesTypeAdapter.validate_json(turn.resume.state)
    outputs: list[Any] = [str, DeferredToolRequests, *map(handoff_output, turn.colleagues)]
    result: AgentRunResult[str | Transfer | DeferredToolRequests] = await agent.run(
        None if turn.resume else prompt,
        message_history=history,
        deferred_tool_results=approvals_in(turn.resume) if turn.resume else None,
        output_type=outputs,
        capabilities=[WholeReplies(), HeldToSchema(turn.schema)],
        event_stream_handler=streaming_to(turn.on_text) if turn.on_text else None,
        usage_limits=UsageLimits(request_limit=MAX_TURNS),
        retries=MAX_MENDED_CALLS,
    )
    if not isinstance(result.output, DeferredToolRequests):
        return result.output
    calls = [
        PendingCall(call.tool_call_id, call.tool_name, call.args_as_dict())
        for call in result.output.approvals
    ]
    return Pause(calls, result.all_messages_json().decode())
