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
from planner.toolkit.tool_context import ToolContext
from planner.tools.instructions import HOSTED_SWITCH
from planner.tools.linking import LinkingServer

# More at once would only make each slower. The rest wait their turn, for less than a client does.
MOST_PREPARING = 16
ADMISSION_SECONDS = 25
OWNER = {"type": "string", "description": "The user's wallet: its address or ENS name"}
# With every prepare tool.
NEED_OWNER = (
    "quote_cash_out",
    "checkup",
    *(name for it in registry.built_in() for name in it.owner_tools),
)
TAKE_OWNER = ("wallet_status", "get_positions", "get_history", "policy_status")
# Passages of the tools' descriptions that are true only of one person's Wetink.
HOSTED_WORDS = {"the linked wallet": "the owner's wallet"}
ANONYMOUS_WORDS = {
    " or list_plans": "",
    "Saved label, address or ENS name. Default: the owner": "Leave it out: only the owner is paid",
}


class HostedServer(LinkingServer):
    requests_at_once = True

    def __init__(self, tool_context: ToolContext, **options: Any) -> None:
        super().__init__(tool_context, **options)
        self._admission = asyncio.Semaphore(MOST_PREPARING)

    def offered(self, tool: Tool) -> Tool:
        needs = tool.name.startswith("prepare_") or tool.name in NEED_OWNER
        schema = json.loads(self._reworded(json.dumps(tool.input_schema)))
        if needs or tool.name in TAKE_OWNER:
            schema["properties"] = {"owner": OWNER} | schema.get("properties", {})
        if needs and not self._tool_context.context.settings.owner:
            schema["required"] = ["owner", *schema.get("required", ())]
        changes = {"input_schema": schema, "description": self._reworded(tool.description or "")}
        return super().offered(tool.model_copy(update=changes))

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
        context, typed = self._tool_context.context, arguments.pop("owner", None)
        owner = None
        if typed is not None:
            owner = await find_owner(context, str(typed), arguments.get("chain"))
        async with self._admitted() if builds else nullcontext():
            with context.acting_for(owner):
                result = await super().run_unlinked(name, arguments, call)
        if name in self._drafting and typed is not None and isinstance(result, CallToolResult):
            envelope = result.structured_content
            if envelope["status"] == "halted" and (instead := envelope["next_action"]):
                instead["arguments"]["owner"] = envelope["owner"]
        return result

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
