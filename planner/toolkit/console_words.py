"""Amounts and gaps as the console shows them: the browser does no arithmetic on money."""

from collections.abc import Sequence
from decimal import Decimal

from planner.context import Context
from planner.core.effects import is_unlimited
from planner.text import rounded
from planner.toolkit.common import Amount, Gap
from planner.values import Token


def words(token: Token, raw: int, *, up: bool = False) -> str:
    if is_unlimited(raw):
        return f"Unlimited {token.symbol}"
    return f"{_grouped(rounded(raw, token.decimals, up=up))} {token.symbol}"


def short(exact: str) -> str:
    whole, _, fraction = exact.partition(".")
    return _grouped(rounded(int(whole + fraction), len(fraction)))


def amount_words(amount: Amount) -> str:
    return f"{short(amount.decimal)} {amount.symbol}"


def dollars(usd: str | None) -> str | None:
    return None if usd is None else f"${Decimal(usd):,.2f}"


def chain_name(context: Context, chain_id: int) -> str:
    chain = context.settings.known_chains.get(chain_id)
    return chain.name if chain else f"Chain {chain_id}"


def gap_words(context: Context, gaps: Sequence[Gap]) -> list[str]:
    def place(gap: Gap) -> str:
        chain = context.chain_of(gap.chain_id)
        listed = chain.vault(gap.vault) if gap.vault else None
        vault = listed.symbol if listed else gap.vault
        return f"{vault} on {chain.name}" if vault else chain.name

    return [f"{place(gap)}: {gap.reason}" for gap in gaps]


def _grouped(number: str) -> str:
    whole, point, fraction = number.partition(".")
    return f"{int(whole):,}{point}{fraction}"
