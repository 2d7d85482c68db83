"""A vote: worked out from the market, held against a simulation, and put in words."""

import asyncio
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from planner.chains.solana.dry_run import LABEL
from planner.chains.solana.node import SolanaNode
from planner.chains.solana.requests import Counter, Request
from planner.chains.solana.transactions import LEAST_PRICE, unsigned
from planner.chains.solana.transfers import short_of_sol
from planner.context import Context
from planner.core.build import Build, Fee, Terms
from planner.core.head import Head
from planner.core.intent import Intent
from planner.core.payments import exactly
from planner.core.settlement import Settlement
from planner.core.step import Effect, Step
from planner.core.warnings import PlanWarning, warning
from planner.errors import WetinkError
from planner.interfaces.venues import Snapshot
from planner.lifecycle.handlers import IntentHandler
from planner.policy.inputs import OwnRules
from planner.store.plans import StoreTransaction
from planner.text import moment, percent
from planner.values import BPS
from planner.venues.pnl import payouts
from planner.venues.pnl.accounts import (
    OTHER,
    POSITION_BYTES,
    SHARES_OFFSET,
    Market,
    Position,
    position_in,
)
from planner.venues.pnl.chain import market_at, node_of, why_no_market
from planner.venues.pnl.intents import Side, VoteIntent
from planner.venues.pnl.payouts import LEAST_VOTE, SOL, Purchase, shares_of
from planner.venues.pnl.program import Program, decode_vote, program_on
from planner.venues.pnl.settings import Policy

# Another vote can land between the read and the simulation.
MOST_READS = 3
ADMIN = "One admin key of PNL's can drain any market at any time, your vote included."
LOST = "Nothing. You lose what you paid, and the rent."


@dataclass(frozen=True)
class Quote:
    program: Program
    head: Head
    market: Market
    position: Position | None
    vault: int
    # What is due for the position's account, and what a wallet must keep.
    rent: int
    wallet_rent: int
    bought: Purchase
    # The shares and the payment that the simulation added to the position, where those are not
    # the formula's.
    simulated: tuple[int, int] | None = None

    @property
    def most(self) -> int:
        """What the instruction names. Were it the whole of a vote that is cut, all of that would
        be taken if the founder lifted the cap first."""
        return max(self.bought.paid, LEAST_VOTE)


class VoteHandler(IntentHandler[VoteIntent]):
    async def snapshot(
        self, context: Context, intent: VoteIntent, settled: Sequence[Settlement]
    ) -> Snapshot:
        node, last = node_of(context), None
        for _ in range(MOST_READS):
            head, quote = await _read(node, intent)
            if isinstance(quote, PlanWarning):
                return halted(intent, head, quote)
            quote = await _simulated(node, intent, quote)
            if quote.simulated is None or (last and last.market == quote.market):
                return Snapshot(head, partial(build_vote, intent, quote))
            last = quote
        message = "Votes on this idea are coming in too fast to work out the shares."
        raise WetinkError("quote_unavailable", message, "Try again in a moment.")

    def rules(
        self, store: StoreTransaction, intent: VoteIntent, build: Build, asking: str | None
    ) -> OwnRules:
        return partial(vote_cap, sum(it.limit for it in build.payments if it.kind == "spend"))


def halted(intent: Intent, head: Head, halt: PlanWarning) -> Snapshot:
    return Snapshot(head, lambda _terms: Build(summary=f"{intent.title}.", warnings=(halt,)))


def vote_cap(lamports: int, policy: object) -> Iterator[PlanWarning]:
    assert isinstance(policy, Policy)
    if policy.vote_cap_sol is not None and lamports > policy.vote_cap_sol:
        message = (
            f"This vote is {exactly(SOL, lamports)}, over the cap of "
            f"{exactly(SOL, policy.vote_cap_sol)} a vote (vote_cap_sol)."
        )
        yield warning("policy_vote_cap", "halt", message)


def why_closed(market: Market, now: int) -> str | None:
    """Why it takes no vote from anyone."""
    if market.resolution != "unresolved":
        return "This market has been resolved, so voting is over."
    if now >= market.expiry:
        return f"Voting on this idea ended on {moment(market.expiry)}."
    return "The pool is full, so it takes no more votes." if market.room == 0 else None


async def _read(node: SolanaNode, intent: VoteIntent) -> tuple[Head, Quote | PlanWarning]:
    program = program_on(node.chain)
    own, vault = program.position(intent.market, intent.owner), program.vault(intent.market)
    read, rent, wallet_rent = await asyncio.gather(
        node.accounts([intent.market, own, vault], intent.owner),
        node.rent(POSITION_BYTES),
        node.rent(0),
    )
    if (market := market_at(node, read, intent.market)) is None:
        why = why_no_market(node, intent.market, read[intent.market])
        return read.head, warning("voting_closed", "halt", why)
    position = position_in(read[own], program.address)
    there, pooled = (it.lamports if it else 0 for it in (read[own], read[vault]))
    due = 0 if position else max(0, rent - there)
    bought = payouts.purchase(market, intent.side, intent.amount)
    quote = Quote(program, read.head, market, position, pooled, due, wallet_rent, bought)
    return read.head, _refusal(intent, quote) or quote


def _refusal(intent: VoteIntent, quote: Quote) -> PlanWarning | None:
    if closed := why_closed(quote.market, quote.head.timestamp):
        return warning("voting_closed", "halt", closed)
    if quote.position and quote.position.shares[other := OTHER[intent.side]]:
        message = f"This wallet has voted {other.upper()} on this idea, and can take only one side."
        return warning("other_side_held", "halt", message)
    if intent.amount < LEAST_VOTE:
        message = f"A vote is at least {exactly(SOL, LEAST_VOTE)}."
        return warning("amount_too_small", "halt", message)
    if quote.market.reserves[intent.side] - quote.bought.shares < payouts.LEAST_RESERVE:
        message = f"The market has too few {intent.side.upper()} shares left for a vote this large."
        return warning("vote_too_large", "halt", message)
    return None


async def _simulated(node: SolanaNode, intent: VoteIntent, quote: Quote) -> Quote:
    """One that fails is left to the dry run that every plan has, which says why."""
    program, own = quote.program, quote.program.position(intent.market, intent.owner)
    voting = program.vote(intent.market, intent.owner, intent.side, quote.most)
    wire = unsigned(intent.owner, Request(instructions=(voting,)), LEAST_PRICE, LABEL).wire
    run = await node.simulate(wire, quote.head.number, [own])
    if run.err is not None:
        return quote
    after = position_in(next(iter(run.accounts or ()), None), program.address)
    (shares, paid), (had, invested) = _stake(intent, after), _stake(intent, quote.position)
    added = (shares - had, paid - invested)
    agrees = added == (quote.bought.shares, quote.bought.paid)
    return quote if agrees else replace(quote, simulated=added)


def _stake(intent: VoteIntent, position: Position | None) -> tuple[int, int]:
    return (position.shares[intent.side], position.invested) if position else (0, 0)


def build_vote(intent: VoteIntent, quote: Quote, terms: Terms) -> Build:
    bought, shares = quote.bought, shares_of(intent.market, intent.side)
    if quote.simulated:
        message = (
            f"In a simulation PNL's program gave {exactly(shares, quote.simulated[0])} for "
            f"{exactly(SOL, quote.simulated[1])}, where its published rules give "
            f"{exactly(shares, bought.shares)} for {exactly(SOL, bought.paid)}. It may have been "
            "changed, so Wetink cannot say what a vote would pay."
        )
        halt = warning("program_differs", "halt", message)
        return Build(summary=f"{intent.title}.", warnings=(halt,))
    held = quote.head.native_balance
    return Build(
        summary=f"{intent.title} with {exactly(SOL, bought.paid)}, which includes PNL's fee of "
        f"{exactly(SOL, bought.fee)}, for about {shares.show(bought.shares)}. A vote cannot be "
        "sold or taken back.",
        steps=(_step(intent, quote, terms),),
        warnings=(
            *short_of_sol(SOL, held, quote.most, quote.rent, quote.wallet_rent),
            *_cut(intent, bought),
            warning("admin_can_drain", "info", ADMIN),
        ),
        fees=(Fee(name="pnl_fee", label="PNL's fee, included", token=SOL, amount=bought.fee),),
        facts=tuple(_facts(intent, quote)),
    )


def _cut(intent: VoteIntent, bought: Purchase) -> Iterator[PlanWarning]:
    if bought.paid < intent.amount:
        message = (
            f"The pool has no room for {exactly(SOL, intent.amount)}, so the vote is cut to "
            f"{exactly(SOL, bought.paid)}, which fills it. The rest stays in your wallet."
        )
        yield warning("vote_cut", "warn", message)


def _step(intent: VoteIntent, quote: Quote, terms: Terms) -> Step:
    program, bought, owner = quote.program, quote.bought, intent.owner
    shares, own = shares_of(intent.market, intent.side), program.position(intent.market, owner)
    pays = Effect(
        kind="spend",
        token=SOL,
        party=intent.market,
        limit=quote.most,
        expected=bought.paid,
        witness=None,
        available=quote.head.native_balance,
    )
    gets = Effect(
        kind="receive",
        token=shares,
        party=owner,
        limit=terms.at_least(shares, bought.shares, intent.slippage_bps),
        expected=bought.shares,
        enforced=False,
        witness=None,
    )
    had = _stake(intent, quote.position)[0]
    request = Request(
        instructions=(program.vote(intent.market, owner, intent.side, quote.most),),
        lamports={pays.key: (program.vault(intent.market), program.treasury)},
        counters={gets.key: Counter(account=own, offset=SHARES_OFFSET[intent.side], before=had)},
        rent={own: quote.rent},
    )
    market, side, most = decode_vote(request.instructions[0])
    return Step(
        id="vote",
        chain_id=intent.chain_id,
        call=request.call,
        request=request.stored,
        title=f"Vote {side.upper()}",
        decoded=(f"Vote {side.upper()} with up to {exactly(SOL, most)} in the market {market}.",),
        effects=(pays, gets),
    )


def _facts(intent: VoteIntent, quote: Quote) -> Iterator[tuple[str, str]]:
    market, bought, side = quote.market, quote.bought, intent.side
    had, invested = _stake(intent, quote.position)
    if had:
        yield "Earlier votes", f"The outcomes below include your {SOL.show(invested)} so far."
    yield f"If {side.upper()} wins", _winnings(quote, side, had + bought.shares)
    yield f"If {OTHER[side].upper()} wins", LOST
    back = SOL.show(payouts.refund(invested + bought.paid))
    yield "If neither wins", f"{back} back. That is if the pool does not fill, or the sides tie."
    ends = f"Ends by {moment(market.expiry)}. The side with more shares wins a full pool."
    yield "Voting", f"{ends} Your vote cannot be sold or taken back."
    if quote.rent:
        rent = f"{exactly(SOL, quote.rent)}, counted in the network fee. A claim gives it back."
        yield "Account rent", rent
    if intent.name:
        yield "Its name", "Its founder chose that, and another idea can have the same."
    yield "Market", market.address


def _winnings(quote: Quote, side: Side, shares: int) -> str:
    """Only a full pool can be won, so the rest of it is taken to come from the same side."""
    market, bought = quote.market, quote.bought
    net = max(bought.net, market.room or 0)
    every = market.shares[side] + payouts.shares_for(market, side, net)
    when = f"if other {side.upper()} votes fill the pool" if net > bought.net else "as the pool is"
    if side == "no":
        sol = SOL.show(payouts.winnings(quote.vault + net, shares, every))
        return f"About {sol}, {when}. Later votes can change that."
    return (
        "A new token, which may be worth nothing, and no SOL. You get about "
        f"{percent(shares * BPS // (every or 1))} of the voters' tokens, {when}."
    )
