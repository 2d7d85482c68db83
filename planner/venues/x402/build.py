"""From a seller's offer to the one message that the owner signs."""

from collections.abc import Iterator
from dataclasses import dataclass

from planner.config.catalog import Chain
from planner.core.build import Build
from planner.core.effects import spending, transfer_between
from planner.core.head import Account
from planner.core.step import SignatureRequest, Step
from planner.core.warnings import PlanWarning, warning
from planner.policy.receivers import lost_at, traps_on
from planner.text import money
from planner.values import Call, Token
from planner.venues.x402.authorization import authorization
from planner.venues.x402.intents import STEP, PurchaseIntent
from planner.venues.x402.offers import Offer

# Whatever the seller asks: some offer one minute, which a person would miss.
LIFE_SECONDS = 10 * 60
SEEN = "The seller has already seen the question, since it was sent to get the price."
UNENFORCED = "Nothing enforces it. The seller could take the money and send no answer."


@dataclass(frozen=True)
class Quote:
    chain: Chain
    token: Token
    offer: Offer
    price_cap: int
    balance: int
    # The token is paused, or its issuer has blocked either party.
    frozen: bool
    account: Account
    now: int
    nonce: str


def build_purchase(intent: PurchaseIntent, quote: Quote) -> Build:
    price = quote.token.show(quote.offer.price)
    warnings = tuple(_warnings(intent, quote))
    halted = any(each.level == "halt" for each in warnings)
    return Build(
        summary=f'Pay {price} on {quote.chain.name} to {intent.source} for an answer to "'
        f'{intent.query}". Nothing enforces delivery. {SEEN}',
        steps=() if halted else (_step(intent, quote),),
        warnings=warnings,
        facts=(
            ("Question", f"“{intent.query}”"),
            ("Source", f"{intent.source}, at {intent.host}"),
            ("Delivery", UNENFORCED),
            ("Privacy", SEEN),
        ),
    )


def _warnings(intent: PurchaseIntent, quote: Quote) -> Iterator[PlanWarning]:
    offer = quote.offer
    if offer.payee != intent.receiver:
        message = (
            f"The seller asks to be paid at {offer.payee}, and your settings say "
            f"{intent.receiver}. Someone else may have taken over its server."
        )
        yield warning("payee_changed", "halt", message)
    if offer.price > quote.price_cap:
        message = (
            f"The seller asks {money(offer.price)}, over your cap of {money(quote.price_cap)} "
            f"for {intent.source}."
        )
        yield warning("price_over_cap", "halt", message)
    if trap := traps_on(quote.chain).get(intent.receiver):
        yield warning("receiver_unsafe", "halt", lost_at(trap))
    if quote.frozen:
        message = "USDC's issuer has paused it, or has blocked your address or the seller's."
        yield warning("usdc_frozen", "halt", message)
    if quote.account.threshold > 1:
        message = f"All {quote.account.threshold} signers of this Safe have ten minutes to sign."
        yield warning("little_time_to_sign", "warn", message)


def _step(intent: PurchaseIntent, quote: Quote) -> Step:
    token, owner, payee, price = quote.token, intent.owner, intent.receiver, quote.offer.price
    ends = quote.now + LIFE_SECONDS
    witness = transfer_between(token.address, owner, payee)
    return Step(
        id=STEP,
        chain_id=intent.chain_id,
        call=Call(to=token.address, data="0x"),
        message=SignatureRequest(
            data=authorization(quote.offer.domain, owner, payee, price, ends, quote.nonce),
            reference=quote.nonce,
            # Signed anywhere but on the page, it would pay outside the budget and for nothing.
            secret=True,
            checked_when_signed=True,
            notes=quote.offer.acceptance.model_dump(),
        ),
        title=f"Pay {intent.source} for an answer",
        decoded=(
            f"Let {payee} collect exactly {token.show(price)} from your wallet, once, within ten "
            "minutes of your click.",
        ),
        deadline=ends,
        effects=(spending(token, owner, payee, price, witness=witness, available=quote.balance),),
    )
