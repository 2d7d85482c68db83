"""Exit rules, the watchlist, price charts and paper trading in the console."""

from planner.tools.watcher import Watcher
from planner.venues.polymarket import watchlist
from scripts.scenes.markets import READ, trading
from scripts.scenes.studio import WIDE, Studio
from tests.planner.venues.polymarket.stories import order
from tests.support.portfolio import console_url


async def console_exits(outer: Studio) -> None:
    async with trading(outer) as (studio, levers):
        agent, wallet = studio.agent, levers.deploy_wallet(studio.chain.owner)
        levers.give_cash(wallet, 120)
        levers.give_shares(wallet, "rain", "Yes", 80)
        levers.give_shares(wallet, "cup", "Yes", 150)
        await agent.call("set_watch", when="stop_loss", target="rain Yes", level="0.45")
        await agent.call("set_watch", when="stop_loss", target="cup Yes", level="0.25")
        await agent.call("set_watch", when="take_profit", target="cup Yes", level="0.5")
        for name in ("Marlow", "quiet-heron"):
            await watchlist.watch(agent.tool_context.context, levers.trader(name), name)
        await agent.call("set_watch", when="trader_buys", target="Marlow", arguments={"amount": 10})
        await agent.call("paper_order", **order("comet", amount="50"))
        levers.set_book("rain", bids=[("0.42", 500)], asks=[("0.44", 500)])
        watcher = Watcher(agent.tool_context, "wetink")
        await watcher.round()
        await watcher.aclose()
        page = await (await studio.person()).open(await console_url(agent))
        await studio.shoot(page, "console-exits", READ, WIDE)
        await page.close()
