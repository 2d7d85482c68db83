"""Shares that leave the wallet as a plain token, where their venue checks no loan."""

from collections.abc import Iterable, Iterator

from planner import registry
from planner.config.catalog import Chain
from planner.core.warnings import PlanWarning, warning


def pledge_warnings(chain: Chain, tokens: Iterable[str]) -> Iterator[PlanWarning]:
    lenders = {it.name: it.title for it in registry.built_in() if it.shares_back_loans}
    for vault in map(chain.vault, tokens):
        if vault and vault.venue in lenders:
            message = (
                f"Your {vault.symbol} backs any loan that you have on {lenders[vault.venue]}. "
                "Wetink has not checked what parting with it does to one, and it could leave your "
                "deposits about to be sold. A withdrawal is checked."
            )
            advice = "Use prepare_withdraw, or prepare_send with from_vault."
            yield warning("loan_unchecked", "review", message, advice=advice)
