"""The argument that says whose wallet a tool acts for, and the wallet's name in each result."""

import json
from collections.abc import Iterator
from typing import Any

from mcp.server.mcpserver import Context as Call
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, InputRequiredResult, Tool

from planner import registry
from planner.errors import WetinkError
from planner.lifecycle.accounts import linked_names
from planner.store.wallets import find_wallet
from planner.toolkit.owner_tools import acts_for_owner
from planner.tools.instructions import switched_off
from planner.tools.lazy_server import LISTING
from planner.tools.linking import LinkingServer, json_result
from planner.tools.wallet_advice import advise_on_error, advise_on_result


class ActingServer(LinkingServer):
    """One person's server, where `wallet` chooses among the linked wallets."""

    argument = "wallet"
    description = "Name, if not the default"

    def acts(self, tool: str) -> bool:
        return acts_for_owner(tool)

    def offered(self, tool: Tool) -> Tool:
        if self.acts(tool.name):
            own = {self.argument: {"type": "string", "description": self.description}}
            properties = tool.input_schema.get("properties", {}) | own
            schema = tool.input_schema | {"properties": properties}
            tool = tool.model_copy(update={"input_schema": schema})
        return super().offered(tool)

    def missing(self, name: str, known: list[str]) -> WetinkError:
        error, settings = super().missing(name, known), self._tool_context.context.settings
        listed = json.loads(LISTING.read_bytes())["tools"]
        needs = next((it["needs"] for it in listed if it["tool"]["name"] == name), ())
        off = [it for it in registry.built_in() if it.name in needs and not settings.is_on(it.name)]
        if off and error.code == "unknown_tool" and not settings.anonymous:
            error.hint = f"Tell the user. {switched_off(off)}"
        return error

    def meaning(self, argument: str, schema: dict[str, Any]) -> str | None:
        if argument != "chain":
            return super().meaning(argument, schema)
        chains = self._tool_context.context.settings.enabled_chains
        return f"One of {', '.join(each.name for each in chains)}"

    async def choose(self, typed: str, arguments: dict[str, Any]) -> tuple[str, str]:
        """The address, and how a later call should spell it."""
        if "address" in arguments:
            message = "wallet and address each say whose it is."
            raise WetinkError("invalid_argument", message, "Give one of them.")
        wallets = await self._tool_context.context.linked_wallets()
        try:
            wallet = find_wallet(wallets, typed)
        except WetinkError as error:
            if typed.strip().lower() == "all":
                error.hint += " Without `wallet`, get_positions, get_earnings and checkup read all."
            raise
        return wallet.address, wallet.name

    async def run_unlinked(
        self, name: str, arguments: dict[str, Any], call: Call[None, Any] | None
    ) -> CallToolResult | InputRequiredResult:
        context, typed = self._tool_context.context, arguments.pop(self.argument, None)
        owner, spelt = (None, None) if typed is None else await self.choose(str(typed), arguments)
        try:
            with context.acting_for(owner):
                result = await super().run_unlinked(name, arguments, call)
        except ToolError as error:
            # A watch that is being changed keeps its own wallet.
            if isinstance(error.__cause__, WetinkError) and "watch_id" not in arguments:
                await advise_on_error(context, error.__cause__, named=bool(owner))
            raise
        if not isinstance(result, CallToolResult) or result.is_error:
            return result
        by_default = not owner and not arguments.keys() & {"address", "watch_id"}
        noted = by_default and await advise_on_result(context, name, result.structured_content)
        parts = list(_objects(result.structured_content))
        # Advice that left the wallet out would spend from the default one.
        advice = [it for it in parts if spelt and "why" in it and self.acts(it.get("tool", ""))]
        for each in advice:
            each["arguments"][self.argument] = spelt
        plans = [it for it in parts if "plan_id" in it and "owner" in it]
        if plans and context.settings.links_wallets:
            names = await linked_names(context)
            for each in plans:
                each["wallet"] = names.get(each["owner"])
        return json_result(result.structured_content) if advice or plans or noted else result


def _objects(value: object) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    if isinstance(value, list):
        for each in value:
            yield from _objects(each)
