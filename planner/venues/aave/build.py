"""From a quote and an intent to steps. An aToken is exchanged one for one with its asset."""

from collections.abc import Iterator

from planner.chains.evm.abi.codec import address_topic, to_hex
from planner.chains.evm.approvals import approval_steps
from planner.core.build import Build, Terms
from planner.core.effects import receiving, spending, transfer_between
from planner.core.step import Effect, LogFilter, Step
from planner.core.warnings import PlanWarning, warning
from planner.products.vaults.intents import VaultIntent
from planner.products.vaults.overdraft import too_much
from planner.products.vaults.rules import (
    full_warning,
    illiquid_warning,
    lasting_room,
    status_warnings,
)
from planner.products.vaults.summary import summarise
from planner.values import MAX_UINT256, Call, Token, more
from planner.venues.aave import abi
from planner.venues.aave.health import health_fact, health_warning
from planner.venues.aave.quotes import Quote

# A balance may move by this many raw units more or less than the amount. Before 3.5 the Pool
# rounds to the nearest, and since then against the holder.
ROUNDING = 2
# What a whole balance may grow by before it needs a new yes: a week at 5% a year.
INTEREST_BPS = 10
NO_REFERRAL = 0

SUPPLY_NOTE = "credited one for one by Aave, though no contract enforces a minimum"
EMPTYING_NOTE = "with the interest until it is mined, though no contract enforces a minimum"
ALL_TO_ANOTHER = warning(
    "limit_not_enforced",
    "warn",
    "This pays out all that you have of it in Aave when it is mined, including anything that you "
    "deposit before then. Ask for an amount to fix what is paid.",
)


def build(quote: Quote, intent: VaultIntent, terms: Terms) -> Build:
    return (_supply if intent.action == "deposit" else _withdraw)(quote, intent, terms)


def describe(data: bytes, asset: Token) -> str:
    if found := abi.SUPPLY.arguments(data):
        return f"Supply {asset.show(found[1], up=True)} to Aave, credited to {found[2]}."
    if found := abi.WITHDRAW.arguments(data):
        whole = f"all the {asset.symbol}, with its interest,"
        size = whole if found[1] == MAX_UINT256 else asset.show(found[1])
        return f"Withdraw {size} from Aave to {found[2]}."
    raise ValueError(f"no words for the Pool call {to_hex(data[:4])}")


def _supply(quote: Quote, intent: VaultIntent, terms: Terms) -> Build:
    reserve, amount = quote.reserve, intent.amount or 0
    asset, share = reserve.tokens.asset, reserve.tokens.share
    spend = spending(asset, intent.owner, reserve.pool, amount, available=quote.holdings.assets)
    topics = (abi.SUPPLY_TOPIC, *map(address_topic, (reserve.asset, intent.receiver)), None)
    receive = receiving(
        share,
        intent.receiver,
        amount,
        terms.at_least(share, max(0, amount - ROUNDING), 0),
        witness=LogFilter(emitter=reserve.pool, topics=topics, word=1),
        enforced=False,
        at_par=True,
        note=SUPPLY_NOTE,
    )
    data = abi.SUPPLY.encode(reserve.asset, amount, intent.receiver, NO_REFERRAL)
    step = _step(quote, intent, data, spend, receive)
    warnings = list(_status(quote, intent))
    if not reserve.stopped and quote.room is not None and amount > quote.room:
        warnings.append(full_warning(intent, quote.room, lasting_room(quote.room, quote.supplied)))
    return Build(
        summary=summarise(quote.chain, intent, step.effects),
        steps=(*approval_steps(quote.chain, intent.owner, spend, quote.allowance), step),
        warnings=tuple(warnings),
    )


def _withdraw(quote: Quote, intent: VaultIntent, terms: Terms) -> Build:
    reserve, held = quote.reserve, quote.holdings.balance
    asset, share = reserve.tokens.asset, reserve.tokens.share
    asked = intent.amount or intent.shares or 0
    empties = intent.empties and held > 0
    amount = held if empties else asked
    # The minimum does not follow the interest up, or a node that is a block behind would miss it.
    least = asked if asked <= amount <= more(asked, INTEREST_BPS) else amount
    parties = map(address_topic, (reserve.asset, intent.owner, intent.receiver))
    spend = spending(
        share,
        intent.owner,
        reserve.pool,
        amount,
        limit=terms.at_most(share, amount + ROUNDING, INTEREST_BPS if empties else 0),
        available=held,
        witness=LogFilter(emitter=reserve.pool, topics=(abi.WITHDRAW_TOPIC, *parties)),
        enforced=not empties,
        at_par=True,
    )
    receive = receiving(
        asset,
        intent.receiver,
        amount,
        terms.at_least(asset, least, 0),
        witness=transfer_between(reserve.asset, reserve.vault, intent.receiver),
        enforced=not empties,
        at_par=True,
        note=EMPTYING_NOTE if empties else None,
    )
    data = abi.WITHDRAW.encode(reserve.asset, MAX_UINT256 if empties else amount, intent.receiver)
    step = _step(quote, intent, data, spend, receive)
    loan = quote.loan if amount <= held else None
    return Build(
        summary=summarise(quote.chain, intent, step.effects),
        steps=(step,),
        warnings=(
            *_status(quote, intent),
            *([health_warning(loan, asset, amount)] if loan else ()),
            *_exit_limits(quote, intent, amount),
            *([ALL_TO_ANOTHER] if empties and intent.receiver != intent.owner else ()),
        ),
        facts=(health_fact(loan, amount),) if loan else (),
    )


def _step(quote: Quote, intent: VaultIntent, data: bytes, *effects: Effect) -> Step:
    return Step(
        id=intent.action,
        chain_id=quote.chain.id,
        call=Call(to=quote.reserve.pool, data=to_hex(data)),
        title=intent.action.capitalize(),
        decoded=(describe(data, quote.reserve.tokens.asset),),
        effects=effects,
    )


def _status(quote: Quote, intent: VaultIntent) -> Iterator[PlanWarning]:
    """The Pool itself refuses these, so forcing a deposit is no help."""
    stopped, symbol = quote.reserve.stopped, quote.reserve.tokens.asset.symbol
    if stopped == "paused":
        message = f"Aave has paused {symbol}. None can go in or come out until it lifts the pause."
        yield warning("vault_paused", "halt", message)
    elif stopped == "inactive":
        message = f"Aave has switched {symbol} off. None can go in or come out."
        yield warning("vault_inactive", "halt", message)
    elif stopped == "frozen" and intent.action == "deposit":
        message = f"Aave has frozen {symbol}. It takes no more, and what is in it can still leave."
        yield warning("vault_frozen", "halt", message)
    else:
        yield from status_warnings(quote.reserve.status(quote.chain), intent)


def _exit_limits(quote: Quote, intent: VaultIntent, amount: int) -> Iterator[PlanWarning]:
    if amount > quote.holdings.balance:
        yield too_much(intent, quote.holdings.balance)
    elif quote.reserve.pays_out and quote.cash is not None and amount > quote.cash:
        why = "Aave has lent out the rest, which can leave as borrowers repay or others deposit."
        yield illiquid_warning(intent, quote.cash, why)
