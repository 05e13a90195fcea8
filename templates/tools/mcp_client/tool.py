"""The tools of a Model Context Protocol server."""

import atexit
import contextlib
import functools
import logging
import os
import threading
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass
from typing import Any

import anyio
from anyio.from_thread import BlockingPortal, start_blocking_portal
from mcp import ClientSession, StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared._httpx_utils import create_mcp_http_client
from mcp.types import PaginatedRequestParams

logger = logging.getLogger(__name__)

MCP_SECONDS = 120


@dataclass(frozen=True)
class RemoteTool:
    name: str
    description: str
    schema: dict[str, Any]
    call: Callable[[dict[str, Any]], str]


class McpConnection:
    """One session, kept open because a server may remember earlier calls."""

    def __init__(self, command: tuple[str, ...], url: str, auth_env_var: str) -> None:
        self.command, self.url, self.auth_env_var = command, url, auth_env_var
        self.lock, self.stack = threading.Lock(), contextlib.ExitStack()
        self.opened: tuple[BlockingPortal, ClientSession] | None = None
        atexit.register(self.close)

    @contextlib.asynccontextmanager
    async def connect(self) -> AsyncIterator[ClientSession]:
        token = os.getenv(self.auth_env_var, "")
        if self.auth_env_var and not token:
            raise LookupError(f"{self.auth_env_var} is not set.")
        async with contextlib.AsyncExitStack() as stack:
            transport: contextlib.AbstractAsyncContextManager[Any]
            if self.command:
                # The server gets a few basic variables and its token, but no other key.
                program, *args = self.command
                env = {self.auth_env_var: token} if token else None
                server = StdioServerParameters(command=program, args=args, env=env)
                transport = stdio_client(server)
            elif self.url:
                headers = {"Authorization": f"Bearer {token}"} if token else None
                http = await stack.enter_async_context(create_mcp_http_client(headers))
                transport = streamable_http_client(self.url, http_client=http)
            else:
                raise LookupError("MCP_SERVER_URL is not set.")
            read, write, *_ = await stack.enter_async_context(transport)
            session = await stack.enter_async_context(ClientSession(read, write))
            with anyio.fail_after(MCP_SECONDS):
                await session.initialize()
            yield session

    def request(self, send: Callable[[ClientSession], Awaitable[Any]]) -> Any:
        """The reply, as the protocol's own JSON."""

        async def timed(session: ClientSession) -> Any:
            with anyio.fail_after(MCP_SECONDS):
                reply = await send(session)
            return reply.model_dump(mode="json", by_alias=True)

        with self.lock:
            try:
                if self.opened is None:
                    portal = self.stack.enter_context(start_blocking_portal())
                    session = portal.wrap_async_context_manager(self.connect())
                    self.opened = portal, self.stack.enter_context(session)
                return self.opened[0].call(timed, self.opened[1])
            except Exception as error:
                self.close()  # The next call starts afresh.
                while isinstance(error, ExceptionGroup):
                    error = error.exceptions[0]
                raise RuntimeError(f"The MCP server failed: {error!r}") from error

    def close(self) -> None:
        self.opened = None
        with contextlib.suppress(Exception):
            self.stack.close()

    def tools(self, cursor: str | None = None) -> list[dict[str, Any]]:
        params = PaginatedRequestParams(cursor=cursor)
        page = self.request(lambda session: session.list_tools(params=params))
        rest = self.tools(page["nextCursor"]) if page.get("nextCursor") else []
        return [*page["tools"], *rest]

    def call(self, name: str, arguments: dict[str, Any]) -> str:
        result = self.request(lambda session: session.call_tool(name, arguments))
        parts = [part.get("text", f"[{part['type']}]") for part in result["content"]]
        text = "\n".join(parts) or str(result.get("structuredContent") or "Done.")
        return f"Error: {text}" if result.get("isError") else text


mcp_connection = functools.cache(McpConnection)


def discover_tools(
    name: str,
    *,
    command: list[str],
    url: str,
    allowed_tools: list[str],
    auth_env_var: str,
) -> list[RemoteTool]:
    """The allowed tools. If the server fails, one tool that tells the model why."""
    url = url or os.getenv("MCP_SERVER_URL", "")
    connection = mcp_connection(tuple(command), url, auth_env_var)
    try:
        offered = connection.tools()
    except RuntimeError as error:
        logger.warning("The tool %s cannot be used. %s", name, error)
        fault, schema = f"Error: {error}", {"type": "object", "properties": {}}
        return [RemoteTool(name, "A server out of reach.", schema, lambda _: fault)]

    for absent in set(allowed_tools) - {entry["name"] for entry in offered}:
        logger.warning("The server of %s has no tool %s.", name, absent)
    return [
        RemoteTool(
            # Providers accept fewer characters in a name than the protocol does.
            entry["name"].replace(".", "_").replace("/", "_")[:64],
            entry.get("description") or entry["name"],
            entry["inputSchema"],
            functools.partial(connection.call, entry["name"]),
        )
        for entry in offered
        if not allowed_tools or entry["name"] in allowed_tools
    ]
