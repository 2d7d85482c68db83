"""A server that can list its tools before any of them is loaded, and passes calls on once they are.

Loading them all takes longer than the SDK itself does, and some clients hold up the user's first
message until they have the list. So the list is kept in `listing.json`, which `make format` writes.
"""

import asyncio
import json
from importlib.metadata import version
from importlib.resources import files
from typing import Any

from mcp.server.mcpserver import Context as Call
from mcp.types import CallToolResult, InputRequiredResult, Tool

from planner import registry
from planner.config.settings import Settings
from planner.errors import WetinkError
from planner.toolkit.strict_server import StrictServer, failure
from planner.tools import prompts
from planner.tools.instructions import instructions

LISTING = files(__package__) / "listing.json"
# Long enough for the answer to be written before loading takes the interpreter.
ANSWER_SECONDS = 0.05


def introduction(settings: Settings) -> dict[str, Any]:
    words = instructions(
        settings.mode,
        hosted=settings.hosted,
        anonymous=settings.anonymous,
        accounts=settings.oauth,
        venues=list(filter(settings.is_on, registry.BUILT_IN)),
        families=settings.families,
    )
    return {
        "name": "wetink",
        "instructions": words,
        "version": version("wetink"),
        "log_level": "WARNING",
    }


class LazyServer(StrictServer):
    def __init__(self, settings: Settings) -> None:
        super().__init__(**introduction(settings))
        prompts.register(self, settings)
        self._switched_on = {settings.mode, *filter(settings.is_on, registry.opt_in_names())}
        self.wanted = asyncio.Event()
        self.behind: asyncio.Future[StrictServer | WetinkError] = asyncio.Future()

    async def list_tools(self) -> list[Tool]:
        asyncio.get_running_loop().call_later(ANSWER_SECONDS, self.wanted.set)
        listing = json.loads(LISTING.read_bytes())
        # It was written with other venues, and those add fields to the results of shared tools.
        if listing["venues"] != list(registry.BUILT_IN):
            behind = await asyncio.shield(self.behind)
            if not isinstance(behind, WetinkError):
                return await behind.list_tools()
        listed = listing["tools"]
        return [Tool(**it["tool"]) for it in listed if self._switched_on.issuperset(it["needs"])]

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Call[None, Any] | None = None
    ) -> CallToolResult | InputRequiredResult:
        self.wanted.set()
        behind = await asyncio.shield(self.behind)
        if isinstance(behind, WetinkError):
            return failure(behind)
        return await behind.call_tool(name, arguments, context)
