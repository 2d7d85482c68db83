"""What several wallets hold: each by itself, and their total."""

from collections.abc import Sequence
from decimal import Decimal

from planner.config.catalog import Chain
from planner.config.policy_values import DOLLAR
from planner.context import Context
from planner.products.vaults.reads.positions import positions_in
from planner.products.vaults.reads.scan import dollars, survey_each
from planner.products.vaults.results.positions import Positions, Total, WalletsPositions
from planner.store.wallets import LinkedWallet


async def read_wallets(
    context: Context, chains: Sequence[Chain], wallets: Sequence[LinkedWallet]
) -> WalletsPositions:
    """The first wallet's fields are the result's own."""
    surveys = await survey_each(context, chains, [it.address for it in wallets])
    held = [
        positions_in(seen, chains, it.address) for seen, it in zip(surveys, wallets, strict=True)
    ]
    for positions, wallet in zip(held, wallets, strict=True):
        positions.wallet = None if context.settings.hosted else wallet.name
    result = WalletsPositions(**dict(held[0]))
    if len(held) > 1:
        result.other_wallets, result.all_wallets = held[1:], total_of(held)
    return result


def total_of(held: Sequence[Positions]) -> Total:
    """The sum of the totals as they are shown, so that the rows add up."""
    totals = [each.total for each in held]
    return Total(
        positions_usd=_known_sum([each.positions_usd for each in totals]),
        balances_usd=_known_sum([each.balances_usd for each in totals]),
        usd=_known_sum([each.usd for each in totals]),
        complete=all(each.complete for each in totals),
        at_least_usd=_sum([each.at_least_usd for each in totals]),
        unpriced=sorted({symbol for each in totals for symbol in each.unpriced}),
        note=totals[0].note,
    )


def _known_sum(figures: Sequence[str | None]) -> str | None:
    return None if None in figures else _sum(list(filter(None, figures)))


def _sum(figures: Sequence[str]) -> str:
    return dollars(sum(int(Decimal(each) * DOLLAR) for each in figures))
