"""The MCP prompts: those whose words are in `instructions`, and each venue's own."""

import json
from typing import Annotated

from mcp.server.mcpserver import MCPServer
from pydantic import Field

from planner import registry
from planner.config.settings import Settings
from planner.text import clean
from planner.tools.instructions import Passages

LONGEST_DETAIL = 300

Amount = Annotated[str, Field(description='In whole tokens, such as "100"')]
Chain = Annotated[str, Field(description='Name or id, such as "base"')]


def register(server: MCPServer[None], settings: Settings) -> None:
    passages = Passages(settings.hosted, settings.anonymous, settings.oauth)

    def prompt(request: str, lesson: str, **details: str) -> str:
        given = {key: clean(value, LONGEST_DETAIL) for key, value in details.items()}
        if given := {key: value for key, value in given.items() if value}:
            request += f" The details so far: {json.dumps(given, ensure_ascii=False)}"
        return f"{request}\n\n{passages.basics()}\n\n{lesson}"

    if settings.mode == "write":

        @server.prompt(title="Deposit into a vault")
        def deposit(
            amount: Amount = "",
            vault: Annotated[str, Field(description="Its symbol or address")] = "",
            chain: Chain = "",
        ) -> str:
            """Choose a vault, draft a deposit, and follow it until the chain confirms it."""
            request = "Help me deposit into a vault."
            return prompt(request, passages.deposit(), amount=amount, vault=vault, chain=chain)

        @server.prompt(title="Cash out USDC")
        def cash_out(amount: Amount = "", to_chain: Chain = "") -> str:
            """Quote a cash-out, draft it, and follow the USDC until it arrives."""
            request = "Help me cash out USDC."
            return prompt(request, passages.cash_out(), amount=amount, to_chain=to_chain)

    @server.prompt(title="Recover a stuck plan")
    def recover_plan(
        plan_id: Annotated[str, Field(description="The plan's id, if you have it")] = "",
    ) -> str:
        """Find where a plan's money is, and finish the plan without sending anything twice."""
        return prompt("Help me with a plan that seems stuck.", passages.recover(), plan_id=plan_id)

    for spec in registry.built_in():
        if spec.prompts and settings.is_on(spec.name):
            spec.load("prompts")(server, settings, prompt)
