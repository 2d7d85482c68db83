"""The one read that remembers: each checkup is the next one's baseline."""

from mcp.server.mcpserver import MCPServer

from planner.products.vaults.checkup.run import check_up
from planner.products.vaults.results.checkup import Checkup
from planner.toolkit.tool_context import ToolContext, stores


def register(server: MCPServer[None], tool_context: ToolContext) -> None:
    @server.tool(annotations=stores(idempotent=False, chain=True))
    async def checkup() -> Checkup:
        """Does anything need the user? Earnings and changes since the last checkup, a fallen APY,
        a closed vault, rewards, leftover allowances and unfinished plans, each with a next_action.
        A change is reported once, so pass it on. Read `items` even if none is urgent, and
        ask the user before acting on any."""
        return await check_up(tool_context.context, await tool_context.context.wallets_in_view())
