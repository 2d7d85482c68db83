"""A change to a wallet's receivers, as the console and a payment's page both ask and answer it."""

from collections.abc import Collection
from typing import Annotated, Any

from pydantic import Field

from planner.chains.evm.abi.codec import to_bytes
from planner.context import Context
from planner.errors import WetinkError
from planner.policy.receiver_changes import Action
from planner.products.signed_receivers import Request, carry_out, open_ticket
from planner.text import timestamp
from planner.values import Frozen
from webapp.view import chain_view
from webapp.view_models import ChainView

Typed = Annotated[str, Field(max_length=256)]
Ticket = Annotated[str, Field(max_length=4096, pattern=r"^[ -~]*$")]
# Room for a Safe with many signers, or a passkey's.
Signature = Annotated[str, Field(max_length=10_002, pattern=r"^0x([0-9a-fA-F]{2})*$")]


class ReceiverRequest(Frozen):
    ticket: str
    action: Action
    label: str
    address: str
    chain_name: str
    wallet: str
    # Where the wallet must be to sign.
    chain: ChainView
    # One of these two, as in a `Handover`.
    typed_data: dict[str, Any] | None
    text: str | None
    # A contract wallet, whose signers may take days.
    slow: bool
    expires_at: str
    caution: str | None


class ReceiverOutcome(Frozen):
    # False while a contract wallet does not stand behind it yet.
    done: bool


def request_view(context: Context, request: Request) -> ReceiverRequest:
    change, receiver = request.change, request.change.receiver
    message = change.message
    return ReceiverRequest(
        ticket=request.ticket,
        action=change.action,
        label=receiver.label,
        address=receiver.address,
        chain_name=change.chain_name,
        wallet=change.wallet,
        chain=chain_view(context.chain_of(change.signing_chain_id)),
        typed_data=None if isinstance(message, str) else message.as_json(),
        text=message if isinstance(message, str) else None,
        slow=receiver.signed_on is not None,
        expires_at=timestamp(change.expires_at),
        caution=request.caution,
    )


def require_among(wallet: str, wallets: Collection[str]) -> None:
    """A link reaches only its own wallets, so that keys made at will cannot fill the store."""
    if wallet not in wallets:
        message = "That wallet is not one that this page is for."
        raise WetinkError("unknown_wallet", message, "Link it first.")


async def hand_in_signature(
    context: Context, wallets: Collection[str], ticket: str, signature: str
) -> ReceiverOutcome:
    change = await open_ticket(context, ticket)
    require_among(change.wallet, wallets)
    return ReceiverOutcome(done=await carry_out(context, change, to_bytes(signature)))
