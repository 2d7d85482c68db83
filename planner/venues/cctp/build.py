"""From a route and its fees to the burn and the mint. Each is described from its own bytes."""

from collections.abc import Iterator
from decimal import Decimal

from planner.chains.evm.abi.codec import address_topic, checksum, to_hex
from planner.chains.evm.approvals import approval_steps
from planner.core.build import Build
from planner.core.effects import receiving, spending, transfer_between
from planner.core.step import Handoff, LogFilter, Step
from planner.core.warnings import Ceiling, PlanWarning, warning
from planner.products.cash_out.bridge import BridgeFees
from planner.products.cash_out.intents import CashOutIntent
from planner.products.vaults.rules import REVIEW_COST_BPS, WARN_COST_BPS
from planner.text import duration, percent
from planner.values import BPS, Call
from planner.venues.cctp import abi
from planner.venues.cctp.message import Message, as_word
from planner.venues.cctp.route import End, Route


def build(
    route: Route, bridge_fees: BridgeFees, intent: CashOutIntent, amount: int, held: int | None
) -> Build:
    source, usdc, arrives = route.source, intent.token, bridge_fees.net(amount)
    warnings = (*route.warnings, *_amount_warnings(route, bridge_fees, amount))
    fees = bridge_fees.fees(usdc, amount)
    if arrives <= 0:
        return Build(summary="", warnings=warnings, fees=fees)
    data = abi.BURN.encode(
        amount,
        route.destination.cctp.domain,
        as_word(intent.receiver),
        usdc.address,
        abi.ANY_CALLER,
        amount - arrives,
        abi.THRESHOLDS[bridge_fees.speed],
        abi.FORWARD_HOOK,
    )
    # Only a burn pays the minter, so a fee that a wallet takes in USDC cannot pass for one.
    witness = transfer_between(usdc.address, intent.owner, route.minter)
    spend = spending(usdc, intent.owner, source.messenger, amount, available=held, witness=witness)
    burn = Step(
        id="burn",
        chain_id=source.chain.id,
        call=Call(to=source.messenger, data=to_hex(data)),
        title="Send",
        milestone="burned",
        decoded=(describe_burn(data, route),),
        effects=(spend,),
        handoff=Handoff(
            step_id="mint",
            after_block=route.destination_head.number,
            seconds=bridge_fees.seconds,
            arrival=(
                route.destination_minter,
                _minting(route.destination, intent.receiver, arrives),
            ),
        ),
    )
    note = f"on {intent.to_chain_name} in {duration(bridge_fees.seconds)}"
    mint = _mint("mint", 1, route.destination, intent.receiver, arrives, arrives, note)
    approvals = approval_steps(source.chain, intent.owner, spend, route.allowance)
    return Build(summary="", steps=(*approvals, burn, mint), warnings=warnings, fees=fees)


def _minting(end: End, receiver: str, amount: int) -> Call:
    return Call(to=end.usdc.address, data=to_hex(abi.TOKEN_MINT.encode(receiver, amount)))


def describe_burn(data: bytes, route: Route) -> str:
    arguments = abi.BURN.arguments(data)
    assert arguments is not None
    amount, domain, recipient, _, _, max_fee, threshold, _ = arguments
    usdc, speed = route.source.usdc, "Fast" if threshold <= abi.THRESHOLDS["fast"] else "Standard"
    return (
        f"Burn {usdc.show(amount, up=True)} for Circle to mint to {checksum(recipient[12:])} on "
        f"its domain {domain} ({route.destination.chain.name}), as a {speed} transfer, for at "
        f"most {usdc.show(max_fee, up=True)} in fees."
    )


def mint_step(step_id: str, leg: int, end: End, message: Message, attestation: bytes) -> Step:
    arrives, least = message.amount - message.fee_executed, message.amount - message.max_fee
    step = _mint(step_id, leg, end, message.recipient, arrives, least, f"on {end.chain.name}")
    call = Call(to=end.transmitter, data=to_hex(abi.MINT.encode(message.data, attestation)))
    words = f"Mint {end.usdc.show(arrives)} to {message.recipient}, on Circle's attestation."
    return step.model_copy(update={"call": call, "decoded": (words,)})


def allowance_warnings(
    bridge_fees: BridgeFees, whole: Decimal, left: Decimal | None
) -> list[PlanWarning]:
    if bridge_fees.speed != "fast" or left is None or whole <= left:
        return []
    message = "Circle's allowance for Fast transfers is too low for this now, so it may be slow."
    return [warning("fast_unavailable", "warn", message)]


def _mint(
    step_id: str, leg: int, end: End, receiver: str, expected: int, least: int, note: str
) -> Step:
    """Its bytes come with the attestation."""
    topics = (abi.MINT_AND_WITHDRAW, address_topic(receiver), address_topic(end.usdc.address))
    witness = LogFilter(emitter=end.messenger, topics=topics)
    chain = end.chain
    effect = receiving(
        end.usdc, receiver, expected, least, witness=witness, chain_id=chain.id, note=note
    )
    return Step(
        id=step_id,
        chain_id=chain.id,
        call=Call(to=end.transmitter, data="0x"),
        title="Arrive",
        stages=(("Confirm", "attested"),),
        milestone="minted",
        decoded=(f"Circle mints the USDC to {receiver} on {chain.name}. You do not sign this.",),
        effects=(effect,),
        leg=leg,
        relayed=True,
    )


def _amount_warnings(route: Route, bridge_fees: BridgeFees, amount: int) -> Iterator[PlanWarning]:
    usdc, fee = route.source.usdc, amount - bridge_fees.net(amount)
    if amount > route.burn_limit:
        message = f"Circle's bridge burns at most {usdc.show(route.burn_limit)} at a time."
        ceiling = Ceiling(token=usdc, amount=route.burn_limit)
        yield warning("over_burn_limit", "halt", message, ceiling)
    if amount > route.mint_limit:
        message = (
            f"Circle's bridge may mint only {usdc.show(route.mint_limit)} more on "
            f"{route.destination.chain.name} now. A burn of more would be stuck."
        )
        ceiling = Ceiling(token=usdc, amount=route.mint_limit)
        yield warning("over_mint_limit", "halt", message, ceiling)
    if fee >= amount:
        least = usdc.show(bridge_fees.debit_for(1), up=True)
        message = f"The fees would take all of it. The smallest transfer now is {least}."
        yield warning("amount_too_small", "halt", message)
    elif (bps := fee * BPS // amount) > WARN_COST_BPS:
        message = f"The fees of {usdc.show(fee, up=True)} take {percent(bps)} of this transfer."
        yield warning("high_fee", "review" if bps > REVIEW_COST_BPS else "warn", message)
