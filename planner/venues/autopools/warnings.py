"""What is wrong with a pool for this request."""

from collections.abc import Iterator

from planner.core.warnings import PlanWarning, warning
from planner.products.vaults.intents import VaultIntent
from planner.products.vaults.rules import full_warning, impact_warnings, no_quote, status_warnings
from planner.venues.autopools.abi import ERRORS
from planner.venues.autopools.reads import Quote
from planner.venues.autopools.swaps import swap_warnings

STALE_DEBT_SECONDS = 24 * 60 * 60


def pool_warnings(quote: Quote, intent: VaultIntent) -> list[PlanWarning]:
    found = list(status_warnings(quote.status, intent))
    if lacks_rewarder(quote, intent):
        message = f"{intent.share.symbol} has nowhere to stake shares. Use stake: false to deposit."
        found.append(warning("staking_unavailable", "halt", message))
    if intent.action in ("stake", "unstake"):
        return found

    assets = quote.swap.buy_amount if quote.swap else intent.amount or 0
    most = quote.most_deposit
    if intent.action == "deposit" and quote.status == "open" and most is not None and most < assets:
        # With no swap, the chain's coin and its wrapped form are one unit.
        counted = intent if quote.swap else intent.model_copy(update={"asset": intent.paid_in})
        found.append(full_warning(counted, most))
    found += [*_valuation(quote), *impact_warnings(intent, quote.preview, quote.middle)]
    if quote.swap:
        found += swap_warnings(quote.swap)
    if quote.preview is None:
        found += no_quote(found, quote.preview_revert, ERRORS)
    return found


def lacks_rewarder(quote: Quote, intent: VaultIntent) -> bool:
    if intent.action == "unstake":
        return not quote.layout.rewarders
    return quote.layout.rewarder is None and (intent.stake or intent.action == "stake")


def _valuation(quote: Quote) -> Iterator[PlanWarning]:
    if quote.debt_age is None:
        yield warning("stale_valuation", "warn", "The pool did not say how old its valuation is.")
    elif quote.debt_age > STALE_DEBT_SECONDS:
        yield warning(
            "stale_valuation",
            "warn",
            f"The pool's valuation is {quote.debt_age // 3600} hours old. Until it is renewed, "
            "the pool prices both entries and exits in its own favour.",
        )
