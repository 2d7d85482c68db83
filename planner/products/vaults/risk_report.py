"""All the risk facts of one vault: its venue's own, and those that any vault has."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import fields, replace
from decimal import Decimal
from typing import Any, TypeVar

from planner.chains.evm.rpc.accounts import read_account
from planner.chains.evm.rpc.node import Node
from planner.context import Context
from planner.errors import WetinkError, or_error
from planner.products.vaults import sampled
from planner.products.vaults.insights import DAY_SECONDS, YEAR_DAYS, FeeRates, Unknown
from planner.products.vaults.interface import PRICED_SHARES
from planner.products.vaults.reads.scan import Found
from planner.products.vaults.results.risk import Age, Cash, ControllerResult, Fact, Fall, Risk
from planner.products.vaults.results.vaults import fees_result, warning_results
from planner.products.vaults.risk import (
    CHAIN,
    UNSTATED,
    Controller,
    Known,
    KnowsRisk,
    Liquidity,
    RiskFacts,
    read_liquidity,
)
from planner.text import decimal, timestamp
from planner.toolkit.common import amount
from planner.values import BPS

T = TypeVar("T")
R = TypeVar("R")
# Times and share prices, oldest first.
Series = Sequence[tuple[int, int]]

NEEDS_TRIAL = Unknown("The vault does not say. Only trying a withdrawal shows it.")
NO_PRICES = "Its share price is not known for a day or more back."


async def read_risk(context: Context, found: Found, holder: str | None = None) -> Risk:
    node, venue, state = context.node(found.chain.id), found.venue, found.state
    asset, size, now = state.tokens.asset, state.total_assets, node.now()
    (facts, controllers), liquidity, fees, fall = await asyncio.gather(
        _venues_facts(node, found),
        or_error(read_liquidity(node, {venue: [state.tokens]}, holder)),
        or_error(venue.insights.fees(node, [found.address])),
        _worst_fall(context, node, found),
    )
    whole, own = _liquidity(liquidity, found.address, facts.liquidity)

    def cash(assets: int) -> Cash:
        # An API's figure may be older than the chain's, and cannot be more than there is.
        assets = assets if size is None else min(assets, size)
        part = decimal(assets * BPS // size, 2) if size else None
        return Cash(amount=amount(asset, assets), percent=part)

    def tokens(fact: Known[int] | Unknown) -> Fact[Any]:
        return _fact(fact, lambda raw: amount(asset, raw))

    created = facts.created_at
    if isinstance(created, Known) and created.value > now:
        created = Unknown(f"The date from {created.source} is in the future.")
    return Risk.model_validate(
        {
            "kind": facts.kind,
            "controllers": controllers,
            "timelock_seconds": _fact(facts.timelock_seconds, int),
            "fees": _fact(_fees(fees, found.address), fees_result),
            "size": tokens(Unknown("The vault did not answer.") if size is None else Known(size)),
            "age": _fact(
                created, lambda at: Age(created=_date(at), days=(now - at) // DAY_SECONDS)
            ),
            "worst_fall": _fact(fall, lambda it: it),
            "can_leave_now": _fact(whole, cash),
            "wallet_can_withdraw": tokens(own) if holder else None,
            "bad_debt": tokens(facts.bad_debt),
            "makers_warnings": _fact(facts.warnings, warning_results),
        }
    )


def worst_fall(series: Series) -> Fall:
    """The deepest drop from any high to a later low, rounded down to 0.01%."""
    high_at, high = series[0]
    deepest = 0
    span: tuple[str | None, str | None] = None, None
    for at, price in series:
        if price >= high:
            high_at, high = at, price
        elif (bps := (high - price) * BPS // high) > deepest:
            deepest, span = bps, (_date(high_at), _date(at))
    return Fall(
        percent=decimal(deepest, 2),
        high_on=span[0],
        low_on=span[1],
        over_days=(series[-1][0] - series[0][0]) // DAY_SECONDS,
        prices=len(series),
    )


async def _venues_facts(node: Node, found: Found) -> tuple[RiskFacts, Fact[Any]]:
    facts = RiskFacts()
    if isinstance(found.venue, KnowsRisk):
        try:
            facts = await found.venue.risk_facts(node, found.state.tokens)
        except WetinkError as error:
            unread: dict[str, Any] = {it.name: Unknown.after(error) for it in fields(RiskFacts)}
            facts = replace(RiskFacts(**unread), kind=None)
    named = facts.controllers.value if isinstance(facts.controllers, Known) else ()
    looked_up = await asyncio.gather(*(_controller(node, each) for each in named))
    return facts, _fact(facts.controllers, lambda _: looked_up)


async def _controller(node: Node, named: Controller) -> ControllerResult:
    result = ControllerResult(role=named.role, address=named.address, held_by=None, signatures=None)
    with suppress(WetinkError):
        account = await read_account(node, named.address)
        if account.kind == "contract":
            result.held_by = "contract"
        else:
            result.held_by = "multisig" if account.kind == "safe" else "single_key"
            result.signatures = account.threshold
    return result


async def _worst_fall(context: Context, node: Node, found: Found) -> Known[Fall] | Unknown:
    """The worse of what the venue's history and Wetink's hourly samples show, each up to now."""
    now, candidates = node.now(), {}
    points = await or_error(found.venue.insights.prices(node, found.state.tokens, YEAR_DAYS))
    if not isinstance(points, WetinkError) and points:
        candidates[points[0].source] = [(each.timestamp, each.share_price) for each in points]
    with suppress(WetinkError):
        start = now - YEAR_DAYS * DAY_SECONDS
        samples = await context.share_prices.between(node.chain.id, found.address, start, now)
        own = [(each.at, each.price // PRICED_SHARES) for each in samples]
        candidates[sampled.SOURCE] = sorted({*own, *candidates.get(sampled.SOURCE, ())})
    today = [] if found.state.share_price is None else [(now, found.state.share_price)]
    falls = [(worst_fall([*it, *today]), source) for source, it in candidates.items() if it]
    # A short span that shows no fall says nothing.
    telling = [(fall, source) for fall, source in falls if fall.over_days or fall.low_on]
    if telling:
        fall, source = max(telling, key=lambda it: (Decimal(it[0].percent), it[0].over_days))
        return Known(fall, source)
    if isinstance(points, WetinkError) and points.message != sampled.NO_PAST:
        return Unknown.after(points)
    return Unknown(NO_PRICES)


def _liquidity(
    answer: Mapping[str, Liquidity] | WetinkError, vault: str, otherwise: Known[int] | Unknown
) -> tuple[Known[int] | Unknown, Known[int] | Unknown]:
    """For all holders, and for the one."""
    lack = Unknown.after(answer) if isinstance(answer, WetinkError) else NEEDS_TRIAL
    found = Liquidity() if isinstance(answer, WetinkError) else answer[vault]
    whole = lack if otherwise is UNSTATED else otherwise
    return (
        whole if found.vault is None else Known(found.vault, CHAIN),
        lack if found.holder is None else Known(found.holder, CHAIN),
    )


def _fees(
    answer: Mapping[str, FeeRates | Unknown] | WetinkError, vault: str
) -> Known[FeeRates] | Unknown:
    rates = (
        Unknown.after(answer) if isinstance(answer, WetinkError) else answer.get(vault, UNSTATED)
    )
    return rates if isinstance(rates, Unknown) else Known(rates, rates.source)


def _fact(fact: Known[T] | Unknown, shown: Callable[[T], R]) -> Fact[Any]:
    if isinstance(fact, Unknown):
        return Fact(value=None, reason=fact.reason, failed=fact.failed)
    return Fact(value=shown(fact.value), source=fact.source, note=fact.note)


def _date(seconds: int) -> str:
    return timestamp(seconds).partition("T")[0]
