"""A cash-out's figures: debit - fees = least_received, and debit + remaining = balance."""

from pydantic import BaseModel

from planner.products.cash_out.prepare import Sized, Sums
from planner.toolkit.common import Amount, FeeResult, NextAction, amount, fee_results
from planner.toolkit.envelope import Envelope, WarningResult, warning_results


class Breakdown(BaseModel):
    # Null on one chain, where no bridge is used.
    speed: str | None
    typical_seconds: int | None
    debit: Amount
    fees: list[FeeResult]
    least_received: Amount
    balance: Amount
    remaining: Amount
    affordable: bool
    # The debit that takes everything, and the least that it delivers.
    full_exit: Amount
    full_exit_receives: Amount
    smallest: Amount


class CashOutQuote(Breakdown):
    chain_id: int
    to_chain_id: int
    receiver: str
    other_speeds: list[Breakdown]
    warnings: list[WarningResult]


class CashOutEnvelope(Envelope):
    breakdown: Breakdown
    # For a receiver that may not credit a mint: the same cash-out, to the owner.
    alternative: NextAction | None


def breakdown(sized: Sized, sums: Sums | None = None) -> Breakdown:
    intent, arriving = sized.intent, sized.bridge_route.arriving
    sums = sums or sized.sums[intent.speed]
    usdc, bridge_fees = intent.token, sums.bridge_fees
    full = sized.full[bridge_fees.speed]
    return Breakdown(
        speed=bridge_fees.speed if intent.bridges else None,
        typical_seconds=bridge_fees.seconds if intent.bridges else None,
        debit=amount(usdc, sums.debit),
        fees=fee_results(sums.fees),
        least_received=amount(arriving, sums.least),
        balance=amount(usdc, sums.balance),
        remaining=amount(usdc, sums.balance - sums.debit),
        affordable=sums.debit <= sums.balance,
        full_exit=amount(usdc, full.debit),
        full_exit_receives=amount(arriving, max(0, full.least)),
        smallest=amount(usdc, bridge_fees.debit_for(1)),
    )


def cash_out_quote(sized: Sized) -> CashOutQuote:
    intent = sized.intent
    return CashOutQuote(
        **dict(breakdown(sized)),
        chain_id=intent.chain_id,
        to_chain_id=intent.to_chain_id,
        receiver=intent.receiver,
        other_speeds=[breakdown(sized, s) for at, s in sized.sums.items() if at != intent.speed],
        warnings=warning_results(sized.warnings),
    )
