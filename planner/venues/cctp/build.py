"""From a route and its fees to the burn and the mint. Each is described from its own bytes."""

from collections.abc import Iterator
from decimal import Decimal

from planner.chains.evm.abi.codec import to_hex
from planner.chains.evm.approvals import approval_steps
from planner.core.build import Build
from planner.core.effects import spending, transfer_between
from planner.core.step import Handoff, Step
from planner.core.warnings import Ceiling, PlanWarning, warning
from planner.errors import WetinkError
from planner.products.cash_out.bridge import BridgeFees
from planner.products.cash_out.intents import CashOutIntent
from planner.products.vaults.rules import REVIEW_COST_BPS, WARN_COST_BPS
from planner.text import duration, percent
from planner.values import BPS, Call, Token
from planner.venues.cctp import abi
from planner.venues.cctp.burn import Burn
from planner.venues.cctp.destination import Destination, Mint, Recipient
from planner.venues.cctp.route import Route


def build(
    route: Route, bridge_fees: BridgeFees, intent: CashOutIntent, amount: int, held: int | None
) -> Build:
    source, usdc, arrives = route.source, intent.token, bridge_fees.net(amount)
    about_size = amount_warnings(usdc, route.destination, route.mint, bridge_fees, amount)
    warnings = (*route.warnings, *_burn_limit(route, amount), *about_size)
    fees = bridge_fees.fees(usdc, amount)
    if arrives <= 0:
        return Build(summary="", warnings=warnings, fees=fees)
    destination, recipient = route.destination, route.mint.recipient
    data = Burn(
        amount,
        destination.end.cctp.domain,
        recipient.word,
        usdc.address,
        abi.ANY_CALLER,
        amount - arrives,
        abi.THRESHOLDS[bridge_fees.speed],
        recipient.hook,
    ).encode()
    # Only a burn pays the minter, so a fee that a wallet takes in USDC cannot pass for one.
    witness = transfer_between(usdc.address, intent.owner, route.minter)
    spend = spending(usdc, intent.owner, source.messenger, amount, available=held, witness=witness)
    burn = Step(
        id="burn",
        chain_id=source.chain.id,
        call=Call(to=source.messenger, data=to_hex(data)),
        title="Send",
        milestone="burned",
        decoded=(_describe(data, route, intent.receiver),),
        effects=(spend,),
        handoff=Handoff(
            step_id="mint",
            after_block=route.mint.block,
            seconds=bridge_fees.seconds,
            arrival=destination.arrival(route.mint, intent.receiver, arrives),
            by_hand=not destination.forwarded,
        ),
    )
    note = f"on {intent.to_chain_name} in {duration(bridge_fees.seconds)}"
    mint = mint_step("mint", 1, destination, intent.receiver, arrives, arrives, note)
    approvals = approval_steps(source.chain, intent.owner, spend, route.allowance)
    return Build(summary="", steps=(*approvals, burn, mint), warnings=warnings, fees=fees)


def _describe(data: bytes, route: Route, receiver: str) -> str:
    """It raises unless these very bytes pay the receiver."""
    burn, usdc, there = Burn.decode(data), route.source.usdc, route.destination.end.chain.name
    paid, whom = route.destination.read_back(Recipient(burn.recipient, burn.hook))
    if paid != receiver:
        message = f"The burn that Wetink built would not pay {receiver} on {there}."
        raise WetinkError("invalid_address", message, "Report it as a fault in Wetink.")
    speed = "Fast" if burn.threshold <= abi.THRESHOLDS["fast"] else "Standard"
    return (
        f"Burn {usdc.show(burn.amount, up=True)} for Circle to mint to {whom} on its domain "
        f"{burn.domain} ({there}), as a {speed} transfer, for at most "
        f"{usdc.show(burn.max_fee, up=True)} in fees."
    )


def allowance_warnings(
    bridge_fees: BridgeFees, whole: Decimal, left: Decimal | None
) -> list[PlanWarning]:
    if bridge_fees.speed != "fast" or left is None or whole <= left:
        return []
    message = "Circle's allowance for Fast transfers is too low for this now, so it may be slow."
    return [warning("fast_unavailable", "warn", message)]


def mint_step(
    step_id: str, leg: int, to: Destination, receiver: str, expected: int, least: int, note: str
) -> Step:
    """Its bytes come with the attestation."""
    end, chain = to.end, to.end.chain
    who = "You do not sign this." if to.forwarded else "You sign this once Circle has confirmed it."
    return Step(
        id=step_id,
        chain_id=chain.id,
        call=Call(to=end.transmitter, data="0x"),
        title="Arrive",
        stages=(("Confirm", "attested"),),
        milestone="minted",
        decoded=(f"Circle mints the USDC to {receiver} on {chain.name}. {who}",),
        effects=(to.receipt(receiver, expected, least, note),),
        leg=leg,
        relayed=True,
    )


def _burn_limit(route: Route, amount: int) -> Iterator[PlanWarning]:
    usdc = route.source.usdc
    if amount > route.burn_limit:
        message = f"Circle's bridge burns at most {usdc.show(route.burn_limit)} at a time."
        ceiling = Ceiling(token=usdc, amount=route.burn_limit)
        yield warning("over_burn_limit", "halt", message, ceiling)


def amount_warnings(
    usdc: Token, to: Destination, mint: Mint, bridge_fees: BridgeFees, amount: int
) -> Iterator[PlanWarning]:
    fee = amount - bridge_fees.net(amount)
    if amount > mint.limit:
        message = (
            f"Circle's bridge may mint only {usdc.show(mint.limit)} more on "
            f"{to.end.chain.name} now. A burn of more would be stuck."
        )
        ceiling = Ceiling(token=usdc, amount=mint.limit)
        yield warning("over_mint_limit", "halt", message, ceiling)
    if fee >= amount:
        least = usdc.show(bridge_fees.debit_for(1), up=True)
        message = f"The fees would take all of it. The smallest transfer now is {least}."
        yield warning("amount_too_small", "halt", message)
    elif (bps := fee * BPS // amount) > WARN_COST_BPS:
        message = f"The fees of {usdc.show(fee, up=True)} take {percent(bps)} of this transfer."
        yield warning("high_fee", "review" if bps > REVIEW_COST_BPS else "warn", message)
