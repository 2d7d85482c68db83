"""Choosing the legs between two assets from what the venues offer, and sizing the whole."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from planner.context import Context
from planner.core.build import Terms
from planner.core.intent import Asset, Intent
from planner.core.legs import payout
from planner.errors import WetinkError
from planner.inputs.amounts import parse_slippage
from planner.lifecycle.legs import snapshot_legs
from planner.lifecycle.simulate_and_check import deadline
from planner.products.routes.intents import RouteIntent

# Fees and prices are all but linear, so each try leaves a small part of the last one's gap.
MOST_TRIES = 8
# One part in so many may be left over.
CLOSE_ENOUGH = 100_000


@dataclass(frozen=True)
class Hop:
    """What a venue's `hops` hook is asked for: a leg with no size, which pays the owner."""

    owner: str
    source: Asset
    target: Asset
    slippage_bps: int
    # For a bridge alone: whom it pays instead, with the label that was typed.
    payee: tuple[str, str | None] | None = None
    # And who signs the arrival, where the bridge does not deliver.
    signer: str | None = None


def slippage_for(context: Context, asked: int | None) -> int:
    return context.settings.policy.default_slippage_bps if asked is None else parse_slippage(asked)


async def legs_between(context: Context, whole: Hop) -> list[Intent]:
    """The fewest. On the way, money is only ever in Circle's USDC, which is what bridges."""
    chains = [context.chain_of(each.chain_id) for each in (whole.source, whole.target)]
    hubs = [Asset(chain_id=chain.id, token=chain.usdc) for chain in chains if chain.usdc]
    offers = [
        it.load("hops") for it in context.specs if it.hops and context.settings.is_on(it.name)
    ]
    found: dict[Asset, list[Intent]] = {whole.source: []}
    queue = deque(found)
    while queue and whole.target not in found:
        here = queue.popleft()
        for there in (each for each in (whole.target, *hubs) if each not in found):
            hop = replace(whole, source=here, target=there)
            for offer in offers:
                if there not in found and (leg := await offer(context, hop)):
                    found[there] = [*found[here], leg]
                    queue.append(there)
    if whole.target not in found:
        raise WetinkError(
            "no_route",
            f"No venue that is switched on can turn {whole.source.token.symbol} on "
            f"{chains[0].name} into {whole.target.token.symbol} on {chains[1].name}.",
            "The `venues` setting and each chain's `contracts` decide that.",
        )
    return found[whole.target]


def route_of(context: Context, legs: Sequence[Intent], slippage_bps: int) -> Intent:
    """One leg is a plan by itself."""
    first, last = legs[0], legs[-1]
    if len(legs) == 1:
        return first
    chain_ids = {at for leg in legs for at in (leg.chain_id, leg.last_chain_id)}
    return RouteIntent(
        chain_id=first.chain_id,
        owner=first.owner,
        receiver=last.receiver,
        receiver_name=last.receiver_name,
        slippage_bps=slippage_bps,
        parts=tuple(legs),
        chain_names={at: context.chain_of(at).name for at in chain_ids},
    )


async def from_wallet(
    context: Context, source: Asset, amount: int, rest: Sequence[Intent], slippage_bps: int
) -> Intent:
    """So much of what the wallet holds, by whatever legs lead to the first of `rest`."""
    first, *later = [*await _reaching(context, source, rest[0], slippage_bps), *rest]
    return route_of(context, [first.fed(amount), *later], slippage_bps)


async def connected(
    context: Context, start: Sequence[Intent], rest: Sequence[Intent], slippage_bps: int
) -> Intent:
    """Two runs of legs, with whatever is needed between them."""
    paid = start[-1].pays
    assert paid is not None
    between = await _reaching(context, paid, rest[0], slippage_bps)
    return route_of(context, [*start, *between, *rest], slippage_bps)


async def sized_to_deliver(
    context: Context, first: Intent, later: Sequence[Intent], needed: int, guess: int
) -> Intent:
    """`first`, as small as lets the last of these legs pay so much even at its minimum."""
    size, before = guess, (0, 0)
    enough: list[int] = []
    for _ in range(MOST_TRIES):
        legs = [first.fed(size), *later]
        snapshot = await snapshot_legs(context, legs, ())
        built = snapshot.build(Terms(deadline(snapshot.head)))
        paid = payout(legs[-1], built.payments[::-1])
        if paid is None or not paid.limit:
            # Fixed fees can take all of a small guess. Any other halt is the plan's own to tell.
            if not any(each.code == "amount_too_small" for each in built.warnings):
                break
            size = (size + min(enough)) // 2 if enough else size * 10
            continue
        if paid.limit >= needed:
            enough.append(size)
        if needed <= paid.limit <= needed + needed // CLOSE_ENOUGH + 1 or paid.limit == before[1]:
            break
        step = Fraction(size - before[0], paid.limit - before[1])
        before, size = (
            (size, paid.limit),
            max(1, size + math.ceil((needed + 1 - paid.limit) * step)),
        )
    return first.fed(min(enough, default=size))


async def _reaching(
    context: Context, source: Asset, leg: Intent, slippage_bps: int
) -> list[Intent]:
    assert leg.takes is not None
    target = Asset(chain_id=leg.chain_id, token=leg.takes)
    return await legs_between(context, Hop(leg.owner, source, target, slippage_bps))
