"""Splitting cash into both outcomes, merging them back, and redeeming once a market resolves."""

from collections.abc import Sequence

from planner.chains.evm.abi.codec import to_bytes, to_hex
from planner.chains.evm.rpc.multicall import Read, Readings
from planner.core.build import Build
from planner.core.effects import receiving, spending
from planner.core.step import Effect
from planner.core.trade import Trade
from planner.core.warnings import warning
from planner.text import decimal, quoted
from planner.values import Call
from planner.venues.polymarket import abi
from planner.venues.polymarket.account import Account
from planner.venues.polymarket.api.gamma import Market
from planner.venues.polymarket.build.steps import Act, StepBuilder, unlimited
from planner.venues.polymarket.contracts import DECIMALS, Contracts
from planner.venues.polymarket.intents import OutcomeIntent
from planner.venues.polymarket.markets import ONE, MarketRef
from planner.venues.polymarket.reads.exposure import exposure

NO_PARENT = bytes(32)
BOTH_OUTCOMES = [1, 2]


def payout_reads(contracts: Contracts, market: MarketRef) -> list[Read]:
    """What one share of each outcome pays; on the older system, with their denominator."""
    ledger, condition = contracts.system(market).ledger, to_bytes(market.condition_id)
    if market.system == "v2":
        return [Read(ledger, abi.GET_PAYOUT, (int(it.token_id), ONE)) for it in market.outcomes]
    numerators = [Read(ledger, abi.PAYOUT_NUMERATORS, (condition, outcome)) for outcome in (0, 1)]
    return [*numerators, Read(ledger, abi.PAYOUT_DENOMINATOR, (condition,))]


def payouts_in(
    readings: Readings, contracts: Contracts, market: MarketRef, shares: Sequence[int] = (ONE, ONE)
) -> list[int] | None:
    """What so many shares of each outcome pay. None until the chain has the result."""
    first, second, *over = map(readings.get, payout_reads(contracts, market))
    denominator = over[0] if over else ONE
    if not denominator or not (first or second):
        return None
    rates = (first or 0, second or 0)
    return [size * rate // denominator for size, rate in zip(shares, rates, strict=True)]


def build_split(builder: StepBuilder, intent: OutcomeIntent, market: Market) -> Build:
    account, amount = builder.account, intent.amount or 0
    pusd, converter = account.contracts.pusd, account.contracts.system(intent.market).converter
    spend = spending(pusd, intent.wallet, converter, amount)
    shares = [account.contracts.shares(intent.market, outcome) for outcome in (0, 1)]
    effects = (spend, *(receiving(each, intent.wallet, amount, amount) for each in shares))
    words = f"Split {pusd.show(amount, up=True)} into {_size(amount)} shares of each outcome"
    act = Act(_paired(account, intent), _of_condition(words, intent), effects)
    return Build(
        summary=f"{words} in {quoted(intent.market.question, 200)}.",
        steps=(*builder.before_relaying(), *builder.action("split", "Split", act, spend)),
        warnings=tuple(account.shortage(pusd, amount)),
        trade=Trade(notional=amount, **exposure(account, market)),
    )


def build_merge(builder: StepBuilder, intent: OutcomeIntent) -> Build:
    account, amount = builder.account, intent.amount or 0
    spends = [_giving_up(account, intent, outcome, amount) for outcome in (0, 1)]
    words = f"Merge {_size(amount)} shares of each outcome into {_size(amount)} pUSD"
    built = _cashing_in(builder, intent, _paired(account, intent), words, spends, amount)
    short = [each for spend in spends for each in account.shortage(spend.token, amount)]
    return built.model_copy(update={"warnings": (*short[:1], *built.warnings)})


def build_redeem(builder: StepBuilder, intent: OutcomeIntent) -> Build:
    account, market = builder.account, intent.market
    contracts, condition = account.contracts, to_bytes(market.condition_id)
    held = [account.balance(contracts.shares(market, outcome)) for outcome in (0, 1)]
    if (pays := payouts_in(account.readings, contracts, market, held)) is None:
        return _nothing(intent, "This market has not resolved on the chain yet.")
    if not any(pays):
        return _nothing(intent, "The trading wallet holds no shares here that pay anything.")
    if market.system == "v2":
        # One outcome to a call. When both pay, the other is left for a second plan.
        outcomes = [pays.index(max(pays))]
        data = abi.REDEEM_V2.encode(condition[:31], outcomes[0], held[outcomes[0]])
    else:
        outcomes = [outcome for outcome in (0, 1) if held[outcome]]
        data = abi.REDEEM_V1.encode(contracts.pusd.address, NO_PARENT, condition, BOTH_OUTCOMES)
    spends = [_giving_up(account, intent, outcome, held[outcome]) for outcome in outcomes]
    payout = sum(pays[outcome] for outcome in outcomes)
    shares = " and ".join(each.token.show(each.limit) for each in spends)
    call = Call(to=contracts.system(market).converter, data=to_hex(data))
    built = _cashing_in(
        builder, intent, call, f"Redeem {shares} for {_size(payout)} pUSD", spends, payout
    )
    if payout < sum(pays):
        message = "The other outcome pays too. It takes a second redemption after this one."
        more = warning("more_to_redeem", "info", message)
        return built.model_copy(update={"warnings": (*built.warnings, more)})
    return built


def _cashing_in(
    builder: StepBuilder,
    intent: OutcomeIntent,
    call: Call,
    words: str,
    spends: list[Effect],
    payout: int,
) -> Build:
    contracts = builder.account.contracts
    system = contracts.system(intent.market)
    effects = (*spends, receiving(contracts.pusd, intent.wallet, payout, payout))
    grants = builder.operators(system.ledger, [system.converter])
    act = Act(call, _of_condition(words, intent), effects)
    return Build(
        summary=f"{words} in {quoted(intent.market.question, 200)}.",
        steps=(
            *builder.before_relaying(),
            *builder.approvals(grants),
            *builder.action(intent.action, intent.action.capitalize(), act),
        ),
        warnings=tuple(unlimited(grants)),
    )


def _paired(account: Account, intent: OutcomeIntent) -> Call:
    contracts, condition = account.contracts, to_bytes(intent.market.condition_id)
    splits = intent.action == "split"
    if intent.market.system == "v2":
        data = (abi.SPLIT_V2 if splits else abi.MERGE_V2).encode(condition[:31], intent.amount)
    else:
        arguments = (contracts.pusd.address, NO_PARENT, condition, BOTH_OUTCOMES, intent.amount)
        data = (abi.SPLIT_V1 if splits else abi.MERGE_V1).encode(*arguments)
    return Call(to=contracts.system(intent.market).converter, data=to_hex(data))


def _giving_up(account: Account, intent: OutcomeIntent, outcome: int, amount: int) -> Effect:
    contracts = account.contracts
    converter = contracts.system(intent.market).converter
    return spending(contracts.shares(intent.market, outcome), intent.wallet, converter, amount)


def _nothing(intent: OutcomeIntent, cause: str) -> Build:
    summary = f"Redeem shares in {quoted(intent.market.question, 200)}."
    return Build(summary=summary, warnings=(warning("nothing_to_redeem", "halt", cause),))


def _of_condition(words: str, intent: OutcomeIntent) -> str:
    return f"{words}, under condition {intent.market.condition_id}."


def _size(millionths: int) -> str:
    return decimal(millionths, DECIMALS)
