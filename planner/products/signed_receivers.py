"""Saving and removing a receiver by the signature of the wallet that will pay it.

No tool reaches this. Asking stores nothing: the request travels sealed, and comes back signed.
"""

import secrets
from dataclasses import dataclass

from itsdangerous import BadData, URLSafeSerializer

from planner import registry
from planner.chains.evm.abi.signatures import SIGNATURE_BYTES, canonical, signer_of
from planner.chains.evm.rpc.contract_signatures import contract_signed
from planner.config.catalog import Chain
from planner.context import Context
from planner.core.step import SignatureRequest
from planner.errors import WetinkError
from planner.inputs.addresses import family_of
from planner.inputs.labels import label_key
from planner.lifecycle.accounts import linked_names
from planner.policy.receiver_changes import Action, ReceiverChange
from planner.policy.receivers import SavedReceiver, linked_lookalike
from planner.text import quoted

KEY_SECONDS = 20 * 60
# Long enough for a Safe's co-signers.
CONTRACT_SECONDS = 3 * 24 * 60 * 60


@dataclass(frozen=True)
class Request:
    change: ReceiverChange
    # The change, sealed.
    ticket: str
    # For the person to read before their wallet is asked.
    caution: str | None


async def ask_to_save(context: Context, wallet: str, new: SavedReceiver, on: Chain) -> Request:
    """`on` is the chain on which the wallet signs."""
    if new.address == wallet:
        message = f"{wallet} is the wallet that would pay, and it need not save itself."
        raise WetinkError("receiver_is_owner", message, "Give the address of the receiver.")
    # A key that has delegated (EIP-7702) is still a key. Its code is not asked, since that may
    # take the word of a session key which the agent holds.
    on = _signing_chain(context, wallet, on)
    account = await context.client(on.id).account(wallet)
    signed_on = None if account.kind in ("key", "delegated") else on.id
    own = new.model_copy(update={"wallet": wallet, "signed_on": signed_on})
    caution = linked_lookalike(new.address, await linked_names(context))
    return await _ask(context, "save", own, on.id, caution)


async def ask_to_remove(
    context: Context, wallet: str, label: str, signed_on: int | None, on: Chain
) -> Request:
    wanted = (wallet, label_key(label), signed_on)
    for each in await context.receivers.all(wallet):
        if (each.wallet, label_key(each.label), each.signed_on) == wanted:
            at = signed_on or _signing_chain(context, wallet, on).id
            return await _ask(context, "remove", each, at)
    message = f"This wallet has signed for no receiver called {quoted(label)}."
    raise WetinkError("unknown_receiver", message, "Only the terminal removes what it saved.")


async def open_ticket(context: Context, ticket: str) -> ReceiverChange:
    try:
        return ReceiverChange.model_validate_json((await _serializer(context)).loads(ticket))
    except BadData as error:
        message = "This request is damaged, or another Wetink made it."
        raise WetinkError("unknown_request", message, "Start again.") from error


async def carry_out(context: Context, change: ReceiverChange, signature: bytes) -> bool:
    """False while a contract wallet does not stand behind it, which its co-signers may change."""
    await context.receivers.check(change)
    if isinstance(message := change.message, str):
        asked = SignatureRequest(data=message, reference=change.nonce)
        client = context.client(change.signing_chain_id)
        if not await client.checked(change.wallet, asked, signature):
            raise _not_its_key(context, change, b"")
    elif (chain_id := change.receiver.signed_on) is not None:
        node = context.node(chain_id)
        if not await contract_signed(node, change.wallet, message.digest, signature):
            return False
    elif signer_of(message.digest, canonical(signature)) != change.wallet:
        raise _not_its_key(context, change, signature)
    await context.receivers.apply(change)
    return True


def _signing_chain(context: Context, wallet: str, wanted: Chain) -> Chain:
    """A receiver's chain may be of another family than the wallet that pays it."""
    if not (family := registry.families()[family_of(wallet)]).checks_messages:
        message = f"Wetink cannot check a message that a {family.title} wallet has signed."
        raise WetinkError("chain_not_supported", message, "`wetink receivers add` needs none.")
    for chain in (wanted, *context.settings.enabled_chains):
        if chain.family == family.name:
            return chain
    message = f"No chain is switched on where {wallet} could sign."
    raise WetinkError("unknown_chain", message, "The `chains` setting decides that.")


async def _ask(
    context: Context, action: Action, entry: SavedReceiver, on: int, caution: str | None = None
) -> Request:
    home = context.settings.known_chains.get(entry.chain_id)
    change = ReceiverChange(
        action=action,
        receiver=entry,
        chain_name=home.name if home else "Another chain",
        signing_chain_id=on,
        nonce=secrets.token_hex(16),
        expires_at=context.plans.now() + (CONTRACT_SECONDS if entry.signed_on else KEY_SECONDS),
    )
    ticket = (await _serializer(context)).dumps(change.model_dump_json())
    await context.receivers.check(change)
    return Request(change, ticket, caution)


async def _serializer(context: Context) -> URLSafeSerializer:
    if context.settings.anonymous:
        message = "This public server pays only a plan's owner, so it saves no receivers."
        raise WetinkError("no_access", message, "A Wetink on your own computer does.")
    # Two stores or accounts may have one secret key, and neither knows the other's used nonces.
    store = context.database.account or await context.key_values.seal_key()
    return URLSafeSerializer(await context.seal_key(), salt=f"receivers:{store}")


def _not_its_key(context: Context, change: ReceiverChange, signature: bytes) -> WetinkError:
    if len(signature) <= SIGNATURE_BYTES:
        message = f"That is not the signature of {change.wallet} on this request."
        return WetinkError("bad_signature", message, "Nothing was changed.")
    name = context.chain_of(change.signing_chain_id).name
    return WetinkError(
        "bad_signature",
        f"This is a smart wallet's signature, and {change.wallet} is not a contract on {name}, "
        "so it cannot be checked.",
        "A new smart wallet is set up by its first transaction: send one, then try again. "
        "An upgraded account must sign with its own key.",
    )
