"""Watches for an idea's result, for rewards that lie unclaimed, and for PNL's notifications."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from planner.chains.solana import CHAIN_ID
from planner.context import Context
from planner.core.watch import Terms, Watch
from planner.errors import WetinkError
from planner.products.watches.interface import (
    Asked,
    Conditions,
    Proposal,
    ToolCall,
    Verdict,
    check_each,
)
from planner.venues.pnl.accounts import DAY, position_in
from planner.venues.pnl.chain import (
    Holding,
    market_at,
    node_of,
    read_holdings,
    read_market,
    why_no_market,
)
from planner.venues.pnl.checkup import outcome_words
from planner.venues.pnl.intents import idea_words
from planner.venues.pnl.program import program_on
from planner.venues.pnl.site import Site

CLAIM = ToolCall("prepare_idea_claim", {})
RESULTS = {"yes_won": "YES won", "no_won": "NO won", "refund": "every vote is refunded"}
REMINDER_SECONDS = 7 * DAY
# Tokens get one more reminder, so long before their market can be closed.
LAST_CALL_SECONDS = 3 * DAY


class IdeaConditions:
    name = "ideas"
    conditions: Collection[str] = ("idea_resolved", "idea_unclaimed", "pnl_notification")
    seconds = 5 * 60

    def __init__(self, context: Context) -> None:
        self._context, self._node = context, node_of(context)

    async def terms(self, asked: Asked) -> Terms | Proposal:
        asked.takes("chain", *["target"] * (asked.condition == "idea_resolved"))
        if asked.chain is not None and self._context.chain(asked.chain).id != CHAIN_ID:
            message = f"PNL is only on {self._node.chain.name}."
            raise WetinkError("invalid_argument", message, "Leave `chain` out.")
        words = "when PNL has a new notification for you"
        terms = Terms(condition=asked.condition, chain_id=CHAIN_ID, words=words)
        if asked.condition == "pnl_notification":
            return terms
        changes: dict[str, object] = {"fills": ("market",)}
        if asked.condition == "idea_unclaimed":
            changes["words"] = "each week while a reward on PNL is unclaimed"
        elif asked.target is None:
            held, _ = await read_holdings(self._node, asked.owner)
            lost = [it.position.market for it in held if it.is_over and not it.reward.amount]
            words = "when an idea that you voted on has resolved"
            changes |= {"words": words, "subject": {"lost": lost}}
        else:
            site = Site(self._node)
            market = await read_market(self._node, await site.address_of(asked.target))
            idea = idea_words(market.address, await site.name_of(market.address))
            changes |= {"words": f"when {idea} has resolved", "target": market.address}
        remark = "A claim is drafted only if the market then owes this wallet something."
        return Proposal(terms.model_copy(update=changes), asked.adjusting(CLAIM), remark)

    async def check(self, watches: Sequence[Watch]) -> Mapping[str, Verdict]:
        return await check_each(self._judge, watches)

    async def aclose(self) -> None:
        pass

    async def _judge(self, watch: Watch) -> Verdict:
        if watch.terms.condition == "pnl_notification":
            return await self._notifications(watch)
        if watch.terms.target:
            return await self._one_market(watch.owner, watch.terms.target)
        held, now = await read_holdings(self._node, watch.owner)
        # When each market was last told of. One is told at each check.
        told = {it: at for it, at in watch.memory.items() if it in _markets(held)}
        if watch.terms.condition == "idea_unclaimed":
            due = [it for it in held if _needs_reminder(it, told.get(it.position.market), now)]
        else:
            known = {*told, *watch.terms.subject["lost"]}
            due = [it for it in held if it.is_over and it.position.market not in known]
        verdict = Verdict(memory=told)
        if due:
            verdict = replace(await self._news(due[0]), memory=told | {_markets(due)[0]: now})
        if unread := [it for it in held if not (it.market or it.closed)]:
            problem, parts = unread[0].reward.why, tuple(_markets(unread))
            return replace(verdict, problem=problem, unchecked=parts)
        return verdict

    async def _one_market(self, owner: str, address: str) -> Verdict:
        node, program = self._node, program_on(self._node.chain)
        read = await node.accounts([address, own := program.position(address, owner)])
        if (market := market_at(node, read, address)) is None:
            return Verdict(problem=why_no_market(node, address, read[address]))
        if market.resolution == "unresolved":
            return Verdict()
        if position := position_in(read[own], program.address):
            return replace(await self._news(Holding(position, market, closed=False)), ends=True)
        idea = idea_words(address, await Site(node).name_of(address))
        news = f"On PNL, {idea} has resolved: {RESULTS[market.resolution]}. It owes you nothing."
        return Verdict(news=news, drafts=False, ends=True)

    async def _news(self, holding: Holding) -> Verdict:
        market = holding.position.market
        return Verdict(
            news=outcome_words(holding, await Site(self._node).name_of(market)),
            arguments={"market": market},
            drafts=holding.reward.amount > 0,
        )

    async def _notifications(self, watch: Watch) -> Verdict:
        """Only their number is sent out, since strangers can write in them."""
        ids = [each.id for each in await Site(self._node).unread(watch.owner)]
        count = len(set(ids) - set(watch.memory.get("told", ())))
        what = "a new notification" if count == 1 else f"{count} new notifications"
        news = f"PNL has {what} for you. Look on its site, or ask your agent for a checkup."
        return Verdict(memory={"told": ids}, news=news if count else None)


def _markets(held: Sequence[Holding]) -> list[str]:
    return [each.position.market for each in held]


def _needs_reminder(holding: Holding, last: int | None, now: int) -> bool:
    owed = holding.reward
    if not (owed.amount and holding.market):
        return False
    if last is None or now - last >= REMINDER_SECONDS:
        return True
    return not owed.token.is_native and last < holding.market.closable_at - LAST_CALL_SECONDS <= now


def conditions(context: Context) -> list[Conditions]:
    return [IdeaConditions(context)]
