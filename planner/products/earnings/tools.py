"""The tool that says what was earned."""

from typing import Annotated

from mcp.server.mcpserver import MCPServer
from pydantic import Field, StrictInt

from planner.products.earnings.account import read_accounts
from planner.products.earnings.report import earnings
from planner.products.earnings.results import Earnings
from planner.toolkit.tool_context import READS_CHAIN, ToolContext

# A year may come as a number.
When = str | StrictInt | None
SinceArg = Annotated[
    When, Field(description='UTC date, "2026-03", "last month", "all". Default 30d')
]
UntilArg = Annotated[When, Field(description="Inclusive. Default: now, or that month's end")]


def register(server: MCPServer[None], tool_context: ToolContext) -> None:
    @server.tool(annotations=READS_CHAIN)
    async def get_earnings(since: SinceArg = None, until: UntilArg = None) -> Earnings:
        """What vaults earned in a period, for every linked wallet: yield and claimed rewards, less
        fees and gas. Pass on any gaps."""
        last = None if until is None else str(until)
        return await earnings(await read_accounts(tool_context.context, str(since or "30d"), last))
