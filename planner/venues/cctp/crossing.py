"""A burn that another venue's contract makes. Wetink sets its terms, and follows it."""

import asyncio
from pkgutil import resolve_name
from typing import Self

from planner.core.step import Handoff
from planner.core.warnings import warning
from planner.products.cash_out.bridge import BridgeFees, Crossing
from planner.text import duration
from planner.values import Frozen
from planner.venues.cctp import abi
from planner.venues.cctp.build import amount_warnings, mint_step
from planner.venues.cctp.destination import Destination
from planner.venues.cctp.message import Message

NOT_CREDITED = "This arrives as a mint from Circle's bridge, which an exchange may not credit."


class BurnTerms(Frozen):
    """What tells the burn's message from any other. Words are in hex."""

    burner: str
    domain: int
    recipient: str
    amount: int
    max_fee: int

    @classmethod
    def of(cls, message: Message) -> Self:
        return cls(
            burner=message.burner.hex(),
            domain=message.destination_domain,
            recipient=message.recipient.hex(),
            amount=message.amount,
            max_fee=message.max_fee,
        )


async def read_crossing(
    here: Destination, to: Destination, burner: str, receiver: str, amount: int, fees: BridgeFees
) -> Crossing:
    """`here` is the source, asked as if the money came the other way: the same things close it."""
    usdc, arrives = here.end.usdc, fees.net(amount)
    back, mint = await asyncio.gather(here.read(to.end, burner), to.read(here.end, receiver))
    terms = BurnTerms(
        burner=here.word(burner).hex(),
        domain=to.end.cctp.domain,
        recipient=mint.recipient.word.hex(),
        amount=amount,
        max_fee=amount - arrives,
    )
    handoff = Handoff(
        step_id="mint", after_block=mint.block, seconds=fees.seconds, notes=terms.model_dump()
    )
    note = f"on {to.end.chain.name} in {duration(fees.seconds)}"
    burn_event = resolve_name(f"{__package__}.sources.{here.end.chain.family}:burn_event")
    return Crossing(
        domain=terms.domain,
        recipient=mint.recipient.word,
        max_fee=terms.max_fee,
        threshold=abi.THRESHOLDS[fees.speed],
        event=burn_event(here.end, terms),
        handoff=handoff,
        arrival=mint_step("mint", 1, to, receiver, arrives, arrives, note),
        fees=fees.fees(usdc, amount),
        warnings=(
            *back.obstacles,
            *mint.obstacles,
            *amount_warnings(usdc, to, mint, fees, amount),
            warning("mint_not_credited", "warn", NOT_CREDITED),
        ),
    )
