"""An agent of this project, and how it takes one turn."""

from collections.abc import Sequence
from typing import Any, cast

import crewai
from crewai.agents.agent_executor import AgentExecutor
from crewai.events.stream_context import add_stream_sink, reset_stream_sinks
from crewai.llms.base_llm import EmptyLLMResponseError
from crewai.llms.providers.openai.completion import OpenAICompletion
from crewai.tools import BaseTool

from .executor import Executor, Progress
from .toolkit import tool_for_schema
from .turn import (
    Colleague,
    Outcome,
    Transfer,
    Turn,
    UnusableAnswerError,
    require_finished,
)


class Brief(crewai.Task):
    """A task whose description is the whole prompt."""

    def prompt(self) -> str:
        return self.description


class Member(crewai.Agent):
    executor_class: type[AgentExecutor] = Executor
    # A tool may have effects, so a repeated call must not come from a cache.
    cache: bool = False
    # The model's client retries a call; starting over would repeat the tools'.
    max_retry_limit: int = 0

    def take_turn(self, brief: Brief, turn: Turn, tools: Sequence[BaseTool]) -> Outcome:
        progress = Progress(turn)
        offered = [*tools, *(handoff_tool(each, progress) for each in turn.colleagues)]
        # Some providers refuse a schema together with tools.
        self._hold_to(None if offered else turn.schema)
        self.create_agent_executor(offered, brief)
        executor = cast(Executor, self.agent_executor)
        executor.follow(progress)
        sink = add_stream_sink(progress.observe)
        try:
            answer = super().execute_task(brief, tools=offered)
        except EmptyLLMResponseError:
            require_finished(progress.finish_reason)
            raise UnusableAnswerError("The model refused, or gave no answer.") from None
        finally:
            reset_stream_sinks(sink)
            executor.follow(None)
        # An agent that has used up its steps is asked once more, outside its loop.
        require_finished(progress.finish_reason)
        return progress.ending or cast(str, answer)

    def _hold_to(self, schema: dict[str, Any] | None) -> None:
        """Only this client of CrewAI's takes a schema and leaves the answer as it is."""
        if not isinstance(self.llm, OpenAICompletion):
            return
        form = {"name": "answer", "schema": schema, "strict": False}
        fields = form if self.llm.api == "responses" else {"json_schema": form}
        self.llm.response_format = cast(Any, schema and {"type": "json_schema", **fields})

    def _build_execution_prompt(self, raw_tools: list[BaseTool]) -> Any:
        """The executor fills the places in. A stop word would cut an answer short."""
        places = {name: f"{{{name}}}" for name in ("role", "goal", "backstory")}
        blank = self.model_copy(update=places)
        prompt, _, rate_limit = crewai.Agent._build_execution_prompt(blank, raw_tools)
        return prompt, [], rate_limit


def handoff_tool(colleague: Colleague, progress: Progress) -> BaseTool:
    def pass_on(arguments: dict[str, Any]) -> str:
        transfer = Transfer(colleague.id, str(arguments.get("note", "")))
        progress.ending = progress.ending or transfer
        return "It is passed on."

    name, about = colleague.tool_name, colleague.tool_description
    return tool_for_schema(name, about, colleague.tool_schema, pass_on)
