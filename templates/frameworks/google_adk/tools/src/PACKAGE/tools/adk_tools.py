"""Makes ADK's tools, from a function or from a JSON Schema."""

import asyncio
from collections.abc import Callable
from typing import Any

from google.adk.tools import BaseTool, FunctionTool, ToolContext
from google.genai.types import FunctionDeclaration


def offered_as(
    name: str, needs_approval: bool = False
) -> Callable[[Callable[..., str]], FunctionTool]:
    def decorate(function: Callable[..., str]) -> FunctionTool:
        # ADK names a tool after its function.
        function.__name__ = name
        return FunctionTool(function, require_confirmation=needs_approval)

    return decorate


class JsonSchemaTool(BaseTool):
    def __init__(
        self,
        name: str,
        description: str,
        schema: dict[str, Any],
        call: Callable[[dict[str, Any]], str],
        needs_approval: bool,
    ) -> None:
        super().__init__(name=name, description=description)
        self.schema, self.call, self.needs_approval = schema, call, needs_approval

    def _get_declaration(self) -> FunctionDeclaration:
        return FunctionDeclaration(
            name=self.name,
            description=self.description,
            parameters_json_schema=self.schema,
        )

    async def check_require_confirmation(
        self, args: dict[str, Any], tool_context: ToolContext
    ) -> bool:
        return self.needs_approval

    async def run_async(
        self, *, args: dict[str, Any], tool_context: ToolContext
    ) -> str:
        return await asyncio.to_thread(self.call, args)
