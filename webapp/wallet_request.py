"""An opened attempt as its signer takes it: a transaction, a batch, a file or a message."""

from functools import partial
from typing import Any

from pydantic import Field

from planner.chains.evm.safe_file import safe_file
from planner.config.catalog import Chain
from planner.lifecycle.attempts import Consent, Opened
from planner.values import Frozen


class Batch(Frozen):
    """The argument of EIP-5792's `wallet_sendCalls`."""

    version: str = "2.0.0"
    id: str
    sender: str = Field(serialization_alias="from")
    chain_id: str = Field(serialization_alias="chainId")
    atomic_required: bool = Field(default=True, serialization_alias="atomicRequired")
    calls: list[dict[str, str]]


class Handover(Frozen):
    attempt: str
    secret: str
    moves_money: bool
    # Exactly one of these is set, and the route leaves out the others.
    safe_file: dict[str, Any] | None = None
    typed_data: dict[str, Any] | None = None
    text: str | None = None
    # Outside the EVM, in the terms of the chain's own family.
    request: dict[str, Any] | None = None
    batch: Batch | None = None
    transaction: dict[str, str] | None = None


def handover(opened: Opened, consent: Consent, chain: Chain) -> Handover:
    attempt, owner = opened.attempt, opened.plan.intent.owner
    claim = partial(
        Handover, attempt=attempt.id, secret=opened.secret, moves_money=attempt.moves_money
    )
    if consent.form == "safe_file":
        return claim(safe_file=safe_file(opened.plan, attempt, chain))
    if message := attempt.steps[0].message:
        data = message.data
        return claim(text=data) if isinstance(data, str) else claim(typed_data=data.as_json())
    if attempt.request:
        return claim(request=attempt.request)
    calls = [step.call for step in attempt.steps]
    if consent.form == "batch":
        # A wallet must refuse an id that it has seen, so this cannot be sent twice.
        batch = Batch(
            id=f"0x{attempt.id}",
            sender=owner,
            chain_id=hex(chain.id),
            calls=[{"to": c.to, "data": c.data, "value": hex(c.value)} for c in calls],
        )
        return claim(batch=batch)
    # The Safe app takes a limit for `safeTxGas`, under which a failed call is mined as a success.
    gas = {"gas": hex(opened.gas)} if opened.gas and attempt.account != "safe" else {}
    return claim(transaction={"chainId": hex(chain.id)} | calls[0].as_rpc(owner) | gas)
