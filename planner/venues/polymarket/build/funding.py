"""USDC.e into a trading wallet as pUSD, and out again. The ramps are one for one."""

from planner.chains.evm.abi.codec import to_hex
from planner.chains.evm.abi.erc20 import ALLOWANCE, BALANCE_OF
from planner.chains.evm.approvals import approval_steps
from planner.chains.evm.rpc.multicall import Read
from planner.core.build import Build
from planner.core.effects import receiving, spending
from planner.core.step import Step
from planner.core.warnings import PlanWarning, warning
from planner.values import Call
from planner.venues.polymarket import abi
from planner.venues.polymarket.build.steps import Act, StepBuilder
from planner.venues.polymarket.contracts import Contracts
from planner.venues.polymarket.intents import FundingIntent


def funding_reads(contracts: Contracts, intent: FundingIntent) -> list[Read]:
    """Whether the ramp is paused, and the owner's balance and allowance."""
    usdc = contracts.collateral.address
    ramp = contracts["onramp" if intent.action == "fund" else "offramp"]
    return [
        Read(ramp, abi.PAUSED, (usdc,)),
        Read(usdc, BALANCE_OF, (intent.owner,)),
        Read(usdc, ALLOWANCE, (intent.owner, ramp)),
    ]


def build_fund(builder: StepBuilder, intent: FundingIntent) -> Build:
    account, contracts, amount = builder.account, builder.account.contracts, intent.amount
    usdc, pusd, ramp = contracts.collateral, contracts.pusd, contracts["onramp"]
    paused, held, allowance = (account.readings[it] for it in funding_reads(contracts, intent))
    spend = spending(usdc, intent.owner, ramp, amount, available=held)
    data = abi.WRAP.encode(usdc.address, intent.wallet, amount)
    wrap = Step(
        id="fund",
        chain_id=intent.chain_id,
        call=Call(to=ramp, data=to_hex(data)),
        title="Fund",
        decoded=(_ramp_words("Wrap", abi.WRAP.arguments(data), contracts),),
        effects=(spend, receiving(pusd, intent.wallet, amount, amount)),
    )
    # It comes first, so no money moves until the wallet's code and owner have been seen.
    create = [] if account.wallet.deployed else [builder.sign_in(deploys=True)]
    return Build(
        summary=f"Put {usdc.show(amount, up=True)} into your Polymarket trading wallet, "
        f"{intent.wallet}, as {pusd.show(amount)}.",
        steps=(*create, *approval_steps(contracts.chain, intent.owner, spend, allowance), wrap),
        warnings=_paused(paused),
    )


def build_defund(builder: StepBuilder, intent: FundingIntent) -> Build:
    account, contracts, amount = builder.account, builder.account.contracts, intent.amount
    usdc, pusd, ramp = contracts.collateral, contracts.pusd, contracts["offramp"]
    spend = spending(pusd, intent.wallet, ramp, amount)
    data = abi.UNWRAP.encode(usdc.address, intent.receiver, amount)
    act = Act(
        Call(to=ramp, data=to_hex(data)),
        _ramp_words("Unwrap", abi.UNWRAP.arguments(data), contracts),
        (spend, receiving(usdc, intent.receiver, amount, amount)),
    )
    to = "" if intent.receiver == intent.owner else f", paid to {intent.receiver}"
    bridged = (
        f"It arrives as {usdc.symbol}, which is not Circle's USDC: an exchange may not take it."
    )
    return Build(
        summary=f"Take {pusd.show(amount, up=True)} out of your Polymarket trading wallet, as "
        f"{usdc.show(amount)}{to}.",
        steps=(*builder.before_relaying(), *builder.action("defund", "Cash out", act, spend)),
        warnings=(
            *_paused(account.readings[funding_reads(contracts, intent)[0]]),
            *account.shortage(pusd, amount),
            warning("paid_in_bridged_usdc", "warn" if to else "info", bridged),
        ),
    )


def _paused(paused: bool) -> tuple[PlanWarning, ...]:
    message = "Polymarket has paused this ramp for USDC.e."
    return (warning("ramp_paused", "halt", message),) if paused else ()


def _ramp_words(verb: str, arguments: tuple[str, str, int] | None, contracts: Contracts) -> str:
    assert arguments is not None
    _, receiver, amount = arguments
    tokens = (contracts.collateral, contracts.pusd)
    gives, gets = tokens if verb == "Wrap" else tokens[::-1]
    return f"{verb} {gives.show(amount, up=True)} into {gets.symbol}, for {receiver}."
