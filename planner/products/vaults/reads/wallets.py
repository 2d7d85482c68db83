"""What several wallets hold: each by itself, and their total."""

from collections.abc import Sequence
from decimal import Decimal

from planner import registry
from planner.config.catalog import Chain
from planner.config.policy_values import DOLLAR
from planner.context import Context
from planner.errors import WetinkError
from planner.products.vaults.reads.positions import positions_in, total_note
from planner.products.vaults.reads.scan import chains_of, dollars, survey_each
from planner.products.vaults.results.positions import Positions, Total, WalletsPositions
from planner.store.wallets import LinkedWallet
from planner.text import quoted


async def wallets_on(context: Context, chains: Sequence[Chain]) -> list[LinkedWallet]:
    """The wallets in view that can hold something on these chains. Raises if there is none."""
    named = context.named_owner
    linked = [it for it in await context.linked_wallets() if named in (None, it.address)]
    if usable := [it for it in linked if chains_of(it.address, chains)]:
        return usable
    if linked and linked[0].family not in context.settings.families:
        hint = "Only the user can add its chain to `chains` in the config."
        raise WetinkError("unknown_chain", switched_off(linked[0]), hint)
    return await context.wallets_in_view(chains[0].family)


async def read_wallets(context: Context, chains: Sequence[Chain]) -> WalletsPositions:
    """The first wallet's fields are the result's own."""
    wallets = await wallets_on(context, chains)
    surveys = await survey_each(context, chains, [it.address for it in wallets])
    held = [
        positions_in(seen, chains, it.address) for seen, it in zip(surveys, wallets, strict=True)
    ]
    for positions, wallet in zip(held, wallets, strict=True):
        positions.wallet = wallet.name if context.settings.links_wallets else None
    result = WalletsPositions(**dict(held[0]))
    if len(held) > 1:
        result.other_wallets, result.all_wallets = held[1:], total_of(held)
        result.all_wallets.note = total_note(surveys)
    if not context.named_owner:
        for each in await context.linked_wallets():
            if each.family not in context.settings.families:
                (result.all_wallets or result.total).note += f" {switched_off(each)}"
    return result


def switched_off(wallet: LinkedWallet) -> str:
    title = registry.families()[wallet.family].title
    return f"The wallet {quoted(wallet.name)} is not read, since {title} is switched off here."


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
