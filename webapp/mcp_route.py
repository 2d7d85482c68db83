"""MCP as stateless Streamable HTTP, behind the same guard as the pages."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from fastapi import FastAPI
from mcp.server.transport_security import TransportSecuritySettings
from starlette.types import ASGIApp

from planner.toolkit.tool_context import ToolContext
from planner.tools.server import build_server
from webapp.guard import MCP


@asynccontextmanager
async def serving_mcp(
    app: FastAPI, tool_context: ToolContext, admit: Callable[[ASGIApp], ASGIApp] | None = None
) -> AsyncIterator[None]:
    """`admit` wraps the transport, on a server where each caller must be signed in."""
    server = build_server(tool_context, await tool_context.context.seal_key())
    transport = server.streamable_http_app(
        stateless_http=True,
        json_response=True,
        json_cancel_on_disconnect=True,
        # The guard has checked Host and Origin already.
        transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),
    )
    endpoint = admit(transport) if admit else transport
    # POST alone: a stateless server has nothing to say on a stream that a GET would hold open.
    app.router.add_route(MCP, endpoint, methods=["POST"])  # type: ignore[arg-type]
    async with server.session_manager.run():
        yield
