"""A watch for a market's result, which only the chain can give."""

from collections.abc import Collection, Mapping, Sequence

from planner.context import Context
from planner.core.watch import Terms, Watch
from planner.products.watches.interface import Asked, Proposal, ToolCall, Verdict, check_each
from planner.text import harmless, money
from planner.venues.polymarket.markets import ONE, MarketRef
from planner.venues.polymarket.wallets import find_wallet
from planner.venues.polymarket.watches.subjects import find_target, read_stake, venue_node
from planner.venues.polymarket.watches.words import market_words

REDEEM = ToolCall("prepare_outcome_action", {"action": "redeem"})


class Resolutions:
    name = "market_results"
    conditions: Collection[str] = ("market_resolved",)
    seconds = 2 * 60

    def __init__(self, context: Context) -> None:
        self._context = context

    async def terms(self, asked: Asked) -> Proposal:
        asked.takes("chain", "target")
        node = venue_node(self._context, asked)
        market = (await find_target(node, asked))[0].ref()
        terms = Terms(
            condition=asked.condition,
            chain_id=node.chain.id,
            target=market.id,
            words=f"when {market_words(market.question)} has resolved",
            fills=("market",),
            subject=market.model_dump(mode="json"),
        )
        remark = "A redemption is drafted only if the trading wallet then holds shares that pay."
        return Proposal(terms, asked.adjusting(REDEEM), remark)

    async def check(self, watches: Sequence[Watch]) -> Mapping[str, Verdict]:
        return await check_each(self._judge, watches)

    async def aclose(self) -> None:
        pass

    async def _judge(self, watch: Watch) -> Verdict:
        node = self._context.node(watch.terms.chain_id or 0)
        market = MarketRef.model_validate(watch.terms.subject)
        # Finding the trading wallet takes several requests, and can wait for the result.
        if (payouts := (await read_stake(node, market, watch.owner)).payouts) is None:
            return Verdict()
        wallet = await find_wallet(node, watch.owner)
        shares = (await read_stake(node, market, wallet.address)).shares
        pays = sum(size * rate for size, rate in zip(shares, payouts, strict=True)) // ONE
        names = [harmless(each.name, 40) for each in market.outcomes]
        result = (
            f"{names[payouts.index(ONE)]} won"
            if ONE in payouts
            else f"a share of {names[0]} pays {money(payouts[0])}, and one of {names[1]} "
            f"{money(payouts[1])}"
        )
        yours = "Your shares pay nothing." if any(shares) else "You hold no shares in it."
        if pays:
            yours = f"Your shares can be redeemed for {money(pays)}."
        return Verdict(
            news=f"{market_words(market.question)} has resolved: {result}. {yours}",
            arguments={"market": market.id},
            drafts=pays > 0,
            ends=True,
        )
