"""From who is to be paid, as it was typed, to an intent."""

import asyncio
from collections.abc import Sequence

from planner.config.catalog import Chain
from planner.context import Context
from planner.errors import WetinkError
from planner.inputs.amounts import Portion, Typed, parse_amount
from planner.interfaces.chains import ChainClient
from planner.lifecycle.accounts import find_receiver
from planner.products.send.intents import Payment, SendIntent
from planner.products.vaults.resolve import find_token_on
from planner.values import MAX_UINT256, Token

MOST_PAYMENTS = 50

# A receiver and an amount.
TypedPayment = tuple[str, Typed]


def typed_payments(
    amount: Typed | None, receiver: str | None, payments: Sequence[TypedPayment] | None
) -> list[TypedPayment]:
    if payments and amount is None and receiver is None:
        if len(payments) > MOST_PAYMENTS:
            message = (
                f"A plan makes at most {MOST_PAYMENTS} payments, and this has {len(payments)}."
            )
            raise WetinkError("too_many_payments", message, "Split them between several plans.")
        return list(payments)
    if not payments and amount is not None and receiver is not None:
        return [(receiver, amount)]
    message = "Say who gets how much: give either receiver and amount, or payments."
    raise WetinkError("invalid_argument", message, "Each of payments has a receiver and an amount.")


async def send_intent(
    context: Context,
    chain: Chain,
    owner: str,
    token: str | Token,
    payments: Sequence[TypedPayment],
    *,
    whole: int | None = None,
    source: Chain | None = None,
) -> SendIntent:
    """The money lands on `chain`, from `source` if that is another. `whole` is what "max" stands
    for, if not the wallet's balance."""
    unit = token if isinstance(token, Token) else await find_token_on(context, chain, token)
    resolved = await asyncio.gather(
        *(_resolve(context, chain, source, unit, each) for each in payments), return_exceptions=True
    )
    found: dict[str, Payment] = {}
    for number, each in enumerate(resolved, 1):
        if isinstance(each, WetinkError) and len(payments) > 1:
            raise WetinkError(each.code, f"Payment {number}: {each.message}", each.hint) from each
        if isinstance(each, BaseException):
            raise each
        address, name, size = each
        _check_payee(address, owner, list(found))
        if isinstance(size, Portion):
            if len(payments) > 1:
                message = f"Payment {number} is a share of the balance, and it is one of several."
                raise WetinkError("invalid_amount", message, "Give each payment as a number.")
            size = await _part(context.client(chain.id), owner, unit, size, whole)
        found[address] = Payment(receiver=address, receiver_name=name, amount=size)
    if sum(each.amount for each in found.values()) > MAX_UINT256:
        message = "The payments add up to more than any token can hold."
        raise WetinkError("invalid_amount", message, "Amounts are in whole tokens, not raw units.")
    first = next(iter(found.values()))
    return SendIntent(
        chain_id=chain.id,
        owner=owner,
        receiver=first.receiver,
        receiver_name=first.receiver_name,
        token=unit,
        payments=tuple(found.values()),
    )


async def _resolve(
    context: Context, chain: Chain, source: Chain | None, token: Token, typed: TypedPayment
) -> tuple[str, str | None, int | Portion]:
    size = parse_amount(typed[1], token)
    return *await find_receiver(context, chain, typed[0], source), size


def _check_payee(address: str, owner: str, earlier: Sequence[str]) -> None:
    if address == owner:
        message = f"{address} is the wallet that would pay, and a payment goes to someone else."
        hint = "Ask who is to be paid. prepare_withdraw and prepare_cash_out pay the owner."
        raise WetinkError("receiver_is_owner", message, hint)
    if address in earlier:
        raise WetinkError(
            "receiver_repeated",
            f"Payments {earlier.index(address) + 1} and {len(earlier) + 1} both go to {address}.",
            "Ask the user whether that is a mistake. If not, add them up into one payment.",
        )


async def _part(
    client: ChainClient, owner: str, token: Token, portion: Portion, whole: int | None
) -> int:
    held = spare = await client.balance(owner, token) if whole is None else whole
    if token.is_native and whole is None:
        spare = max(0, held - await client.fee_reserve(owner))
    if amount := min(portion.of(held), spare):
        return amount
    kept = " once the network fee is kept back" if held > spare else ""
    raise WetinkError(
        "insufficient_balance",
        f"There is {token.show(held)} to send from, which leaves nothing to send{kept}.",
        "get_positions shows what is held, and on which chain.",
    )
