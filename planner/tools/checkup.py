"""The one read that remembers: each checkup is the next one's baseline."""

from mcp.server.mcpserver import MCPServer

from planner.products.vaults.checkup.run import check_up, summary_of
from planner.products.vaults.reads.wallets import wallets_on
from planner.products.vaults.results.checkup import Checkup
from planner.products.watches.overview import NoticeResult, waiting_notices
from planner.toolkit.tool_context import ToolContext, stores


class CheckupWithNotices(Checkup):
    watch_notices: list[NoticeResult]


def register(server: MCPServer[None], tool_context: ToolContext) -> None:
    context = tool_context.context

    @server.tool(annotations=stores(idempotent=False, chain=True))
    async def checkup() -> CheckupWithNotices:
        """Does anything need the user? Earnings and changes since the last checkup, a fallen APY,
        a closed vault, rewards, leftover allowances, unfinished plans and watches' notices.
        A change is reported once, so pass it on. Read `items` even if none is urgent, and
        ask the user before acting on any."""
        found = await check_up(context, await wallets_on(context, context.settings.enabled_chains))
        notices = await waiting_notices(context, mark_read=True)
        if any(each.kind in ("fired", "unchecked") for each in notices):
            found.needs_attention, found.summary = True, summary_of(context, found, watch_news=True)
        return CheckupWithNotices(**dict(found), watch_notices=notices)
