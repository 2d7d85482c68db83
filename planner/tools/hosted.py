"""The tools as a hosted server offers them: each call names its owner. Nothing is kept about a
caller, so any node can answer any call."""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext
from typing import Any

from mcp.server.mcpserver import Context as Call
from mcp.types import CallToolResult, InputRequiredResult, Tool

from planner import registry
from planner.errors import BusyError, WetinkError
from planner.lifecycle.accounts import find_owner
from planner.toolkit.owner_tools import needs_owner
from planner.toolkit.tool_context import ToolContext
from planner.tools.acting import ActingServer
from planner.tools.instructions import HOSTED_SWITCH

# More at once would only make each slower. The rest wait their turn, for less than a client does.
MOST_PREPARING = 16
ADMISSION_SECONDS = 25
ALSO_TAKE_OWNER = (
    "wallet_status",
    "policy_status",
    "list_watches",
    *(name for it in registry.built_in() for name in it.may_take_owner),
)
# Passages of the tools' descriptions that are true only of one person's Wetink.
HOSTED_WORDS = {
    "every linked wallet": "the owner's wallet",
    "the linked wallets": "the owner's wallet",
    "With no name it becomes the default; hosted, pass": "Pass",
}
ANONYMOUS_WORDS = {
    " or list_plans": "",
    "Label, wallet name, address or ENS. Default: owner": "Leave it out: only the owner is paid",
}


class HostedServer(ActingServer):
    requests_at_once = True
    argument = "owner"
    description = "The user's wallet: its address or ENS name"

    def __init__(self, tool_context: ToolContext, **options: Any) -> None:
        super().__init__(tool_context, **options)
        self._admission = asyncio.Semaphore(MOST_PREPARING)

    def acts(self, tool: str) -> bool:
        return super().acts(tool) or tool in ALSO_TAKE_OWNER

    def offered(self, tool: Tool) -> Tool:
        schema = json.loads(self._reworded(json.dumps(tool.input_schema)))
        if tool.name == "wallet_connect":
            del schema["properties"]["name"]
        if needs_owner(tool.name) and not self._tool_context.context.settings.owner:
            schema["required"] = ["owner", *schema.get("required", ())]
        changes = {"input_schema": schema, "description": self._reworded(tool.description or "")}
        return super().offered(tool.model_copy(update=changes))

    async def choose(self, typed: str, arguments: dict[str, Any]) -> tuple[str, str]:
        owner = await find_owner(self._tool_context.context, typed, arguments.get("chain"))
        return owner, owner

    def _reworded(self, text: str) -> str:
        anonymous = self._tool_context.context.settings.anonymous
        for local, hosted in (HOSTED_WORDS | (ANONYMOUS_WORDS if anonymous else {})).items():
            text = text.replace(local, hosted)
        return text

    def missing(self, name: str, known: list[str]) -> WetinkError:
        error = super().missing(name, known)
        if error.code == "read_mode":
            return WetinkError(error.code, error.message, HOSTED_SWITCH)
        if name != "list_plans":
            return error
        message = "This server's callers are strangers to each other, so it lists no plans."
        return WetinkError("unknown_tool", message, "Keep each plan_id, and call plan_status.")

    async def run_unlinked(
        self, name: str, arguments: dict[str, Any], call: Call[None, Any] | None
    ) -> CallToolResult | InputRequiredResult:
        builds = name.startswith("prepare_") or name == "group_plans"
        async with self._admitted() if builds else nullcontext():
            return await super().run_unlinked(name, arguments, call)

    @asynccontextmanager
    async def _admitted(self) -> AsyncIterator[None]:
        try:
            async with asyncio.timeout(ADMISSION_SECONDS):
                await self._admission.acquire()
        except TimeoutError:
            raise BusyError from None
        try:
            yield
        finally:
            self._admission.release()
