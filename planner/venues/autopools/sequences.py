"""The router calls of each action, with their effects.

A sequence is always one multicall, and ends by emptying the router: anyone can take what is left.
"""

from dataclasses import dataclass, replace

from planner.chains.evm.abi.codec import address_topic
from planner.core.build import Terms
from planner.core.effects import receiving, spending, transfer_between
from planner.core.step import Effect, LogFilter
from planner.products.vaults.intents import VaultIntent
from planner.products.vaults.rules import Exit, size_exit
from planner.values import MAX_UINT256, Token, less
from planner.venues.autopools import abi
from planner.venues.autopools.layout import Layout
from planner.venues.autopools.reads import Quote
from planner.venues.autopools.swaps import Swap, exit_share


@dataclass(frozen=True)
class Draw:
    """Shares to unstake from one rewarder, and how many there are to draw on."""

    rewarder: str
    shares: int
    available: int


@dataclass(frozen=True)
class Sequence:
    calls: list[bytes]
    # What the owner pays comes first.
    effects: list[Effect]
    value: int = 0
    # What the router will not unstake, and so must be in the wallet before the calls run.
    unstaked_ahead: tuple[Draw, ...] = ()

    def then(self, calls: list[bytes], *effects: Effect) -> "Sequence":
        return replace(self, calls=[*self.calls, *calls], effects=[*self.effects, *effects])


def wrap(quote: Quote, wrapped: Token, intent: VaultIntent) -> Sequence:
    """Through the router, for a deadline and a Transfer log: WETH9's own `deposit` has neither."""
    router, owner, amount = quote.layout.router, intent.owner, intent.amount or 0
    spend = spending(intent.paid_in, owner, router, amount, available=quote.coins)
    witness = transfer_between(wrapped.address, router, owner)
    back = receiving(wrapped, owner, amount, amount, witness=witness)
    return Sequence(
        [abi.WRAP.encode(amount), _sweep(wrapped, amount, owner)], [spend, back], amount
    )


def deposit(quote: Quote, intent: VaultIntent, terms: Terms, deadline: int) -> Sequence:
    layout, swap, amount = quote.layout, quote.swap, intent.amount or 0
    token = intent.token or layout.asset
    spend = spending(token, intent.owner, layout.router, amount, available=quote.funds)
    if token.is_native:
        paid = Sequence([abi.WRAP.encode(amount)], [spend], value=amount)
    else:
        paid = Sequence([abi.PULL_TOKEN.encode(token.address, amount, layout.router)], [spend])
    if swap is None:
        return _enter(paid, quote, intent, terms, amount)
    swapped = paid.then([_swap(swap, less(swap.buy_amount, intent.slippage_bps), deadline)])
    return _return_rest(_enter(swapped, quote, intent, terms), swap.sell, intent.owner, 0)


def withdraw(quote: Quote, intent: VaultIntent, terms: Terms, deadline: int) -> Sequence:
    layout, swap, token, to = quote.layout, quote.swap, intent.token, intent.receiver
    size = _size(quote, intent, terms)
    if token is None:
        paid = receiving(layout.asset, to, size.assets, size.least_assets)
        return _leave(quote, intent, size, to).then([], paid)

    if swap is None:
        expected = size.assets
        least = terms.at_least(token, expected, intent.slippage_bps if intent.shares else 0)
        left = _leave(quote, intent, replace(size, least_assets=least), layout.router)
    else:
        # The swap sells a fixed amount, so it was quoted for the least that the exit may pay.
        expected = swap.buy_amount
        least = terms.at_least(token, expected, intent.slippage_bps - exit_share(intent))
        left = _leave(quote, intent, replace(size, least_assets=swap.sell_amount), layout.router)
        left = left.then([_swap(swap, least, deadline)])
    payout = abi.UNWRAP.encode(least, to) if token.is_native else _sweep(token, least, to)
    left = left.then([payout], receiving(token, to, expected, least))
    if swap is None:
        return left
    return _return_rest(left, layout.asset, intent.owner, max(0, size.assets - swap.sell_amount))


def move(source: Quote, target: Quote, intent: VaultIntent, terms: Terms) -> Sequence:
    out, into = intent.halves(0)
    left = _leave(source, out, _size(source, out, terms), source.layout.router)
    return _enter(left, target, into, terms)


def stake(quote: Quote, intent: VaultIntent) -> Sequence:
    layout, shares = quote.layout, intent.shares or 0
    spend = spending(
        layout.share, intent.owner, layout.router, shares, available=quote.holdings.wallet_shares
    )
    pull = abi.PULL_TOKEN.encode(layout.pool, shares, layout.router)
    staked = _staked(layout, intent.owner, shares, shares)
    ledgers = {"ledgers": (layout.rewarder,)}
    return Sequence([pull, *_stake(layout)], [spend, staked.model_copy(update=ledgers)])


def draws(quote: Quote, shares: int) -> list[Draw]:
    """The router would quietly take less than was asked, so too many make a draw that is short."""
    layout, held = quote.layout, quote.holdings
    if shares > held.staked_shares:
        return [Draw(layout.rewarders[-1], shares, held.staked_shares)]
    found = []
    for rewarder in layout.rewarders:
        staked = held.past_stakes.get(rewarder, held.staked_shares - held.past_shares)
        if taken := min(shares, staked):
            found.append(Draw(rewarder, taken, staked))
            shares -= taken
    return found


def unstake(layout: Layout, owner: str, draw: Draw) -> Sequence:
    back = unstaked(layout, owner, draw)
    spend = Effect(
        kind="spend",
        token=layout.share,
        party=draw.rewarder,
        limit=draw.shares,
        expected=draw.shares,
        witness=LogFilter(
            emitter=draw.rewarder, topics=(abi.WITHDRAWN_TOPIC, address_topic(owner))
        ),
        ledgers=(draw.rewarder,),
        available=draw.available,
        note="of your staked shares",
        origin=back.origin,
    )
    return Sequence([_unstake(layout, draw)], [spend, back])


def unstaked(layout: Layout, owner: str, draw: Draw) -> Effect:
    back = receiving(layout.share, owner, draw.shares, draw.shares, note="in your wallet")
    if layout.registered and draw.rewarder == layout.rewarder:
        return back
    witness = transfer_between(layout.pool, draw.rewarder, owner)
    return back.model_copy(update={"origin": draw.rewarder, "witness": witness})


def _size(quote: Quote, intent: VaultIntent, terms: Terms) -> Exit:
    return size_exit(intent, quote.preview or 0, quote.holdings.shares, terms)


def _enter(
    before: Sequence, quote: Quote, intent: VaultIntent, terms: Terms, amount: int | None = None
) -> Sequence:
    """Deposits `amount`, or with None whatever the calls before have left in the router."""
    layout, shares = quote.layout, quote.preview or 0
    least = terms.at_least(layout.share, shares, intent.slippage_bps)
    to = layout.router if intent.stake else intent.receiver
    if amount is None:
        calls = [abi.DEPOSIT_BALANCE.encode(layout.pool, to, least)]
    else:
        calls = [
            abi.APPROVE.encode(layout.asset.address, layout.pool, amount),
            abi.DEPOSIT.encode(layout.pool, to, amount, least),
        ]
    if intent.stake:
        return before.then([*calls, *_stake(layout)], _staked(layout, intent.owner, shares, least))
    return before.then(
        calls, receiving(layout.share, to, shares, least, ledgers=layout.share_ledgers)
    )


def _leave(quote: Quote, intent: VaultIntent, size: Exit, to: str) -> Sequence:
    layout, held, pool = quote.layout, quote.holdings, quote.layout.pool
    drawn = draws(quote, min(max(0, size.most_shares - held.wallet_shares), held.staked_shares))
    if intent.shares is None:
        call = abi.WITHDRAW.encode(pool, to, size.assets, size.most_shares)
    elif quote.routes:
        routes = quote.routes.routes
        call = abi.REDEEM_WITH_ROUTES.encode(pool, to, size.shares, size.least_assets, routes)
    else:
        call = abi.REDEEM.encode(pool, to, size.shares, size.least_assets)
    spend = spending(
        layout.share,
        intent.owner,
        layout.router,
        size.shares,
        limit=size.most_shares,
        ledgers=layout.share_ledgers,
        available=held.shares,
        note="unstaked first" if drawn else None,
    )
    if not layout.registered:
        return Sequence([call], [spend], unstaked_ahead=tuple(drawn))
    return Sequence([*(_unstake(layout, each) for each in drawn), call], [spend])


def _return_rest(before: Sequence, token: Token, owner: str, expected: int) -> Sequence:
    rest = receiving(token, owner, expected, 0, bounded=False, note="that the swap does not use")
    return before.then([_sweep(token, 0, owner)], rest)


def _staked(layout: Layout, owner: str, expected: int, least: int) -> Effect:
    assert layout.rewarder is not None
    return receiving(
        layout.share,
        owner,
        expected,
        least,
        witness=LogFilter(emitter=layout.rewarder, topics=(abi.STAKED_TOPIC, address_topic(owner))),
        ledgers=layout.share_ledgers,
        note="staked for rewards",
    )


def _stake(layout: Layout) -> list[bytes]:
    return [
        abi.APPROVE.encode(layout.pool, layout.rewarder, MAX_UINT256),
        abi.STAKE.encode(layout.pool, MAX_UINT256),
    ]


def _unstake(layout: Layout, draw: Draw) -> bytes:
    return abi.UNSTAKE.encode(layout.pool, draw.rewarder, draw.shares, False)


def _swap(swap: Swap, least: int, deadline: int) -> bytes:
    trade = (swap.sell.address, swap.sell_amount, swap.buy.address, least, swap.data, b"", deadline)
    return abi.SWAP.encode(swap.swapper, trade)


def _sweep(token: Token, least: int, to: str) -> bytes:
    return abi.SWEEP.encode(token.address, least, to)
