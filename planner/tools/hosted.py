"""The tools as a hosted server offers them: for whoever is signed in, or else for the owner that
each call names. A node keeps nothing about a caller, so any node can answer any call."""

import asyncio
import json
from collections.abc import AsyncIterator, Mapping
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
ACCOUNT_WORDS = {
    "shares their wallet's address. It signs nothing.": "signs to add a wallet.",
    "With no name it becomes the default; hosted, pass the address on as `owner`.": "Give a name.",
}


class SharedServer(ActingServer):
    """What every server for many people has."""

    def __init__(self, tool_context: ToolContext, **options: Any) -> None:
        super().__init__(tool_context, **options)
        self._admission = asyncio.Semaphore(MOST_PREPARING)

    def missing(self, name: str, known: list[str]) -> WetinkError:
        error = super().missing(name, known)
        if error.code == "read_mode":
            return WetinkError(error.code, error.message, HOSTED_SWITCH)
        return error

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


class AccountsServer(SharedServer):
    """Each caller has the tools of one person's Wetink, inside their own account."""

    def offered(self, tool: Tool) -> Tool:
        if tool.name == "wallet_connect":
            said = _reworded(" ".join((tool.description or "").split()), ACCOUNT_WORDS)
            tool = tool.model_copy(update={"description": said})
        return super().offered(tool)


class HostedServer(SharedServer):
    requests_at_once = True
    argument = "owner"
    description = "The user's wallet: its address or ENS name"

    def acts(self, tool: str) -> bool:
        return super().acts(tool) or tool in ALSO_TAKE_OWNER

    def offered(self, tool: Tool) -> Tool:
        anonymous = self._tool_context.context.settings.anonymous
        words = HOSTED_WORDS | (ANONYMOUS_WORDS if anonymous else {})
        schema = json.loads(_reworded(json.dumps(tool.input_schema), words))
        if tool.name == "wallet_connect":
            del schema["properties"]["name"]
        if needs_owner(tool.name) and not self._tool_context.context.settings.owner:
            schema["required"] = ["owner", *schema.get("required", ())]
        changes = {"input_schema": schema, "description": _reworded(tool.description or "", words)}
        return super().offered(tool.model_copy(update=changes))

    async def choose(self, typed: str, arguments: dict[str, Any]) -> tuple[str, str]:
        owner = await find_owner(self._tool_context.context, typed, arguments.get("chain"))
        return owner, owner

    def missing(self, name: str, known: list[str]) -> WetinkError:
        if name != "list_plans":
            return super().missing(name, known)
        message = "This server's callers are strangers to each other, so it lists no plans."
        return WetinkError("unknown_tool", message, "Keep each plan_id, and call plan_status.")


def _reworded(text: str, words: Mapping[str, str]) -> str:
    for local, hosted in words.items():
        text = text.replace(local, hosted)
    return text
