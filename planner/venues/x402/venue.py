"""The signed authorisation: checked, sent to the seller once, and followed on the chain."""

import asyncio
from collections.abc import Mapping

from planner.chains.evm.abi.codec import to_bytes
from planner.chains.evm.abi.reverts import explain_revert
from planner.chains.evm.abi.signatures import canonical, signer_of
from planner.chains.evm.abi.typed_data import TypedData
from planner.chains.evm.rpc.accounts import read_account
from planner.chains.evm.rpc.node import Node, RevertedError
from planner.chains.evm.verify.finality import finalized_height
from planner.context import Context
from planner.core.attempt import Attempt
from planner.core.plan import Plan
from planner.core.step import SignatureRequest, Step
from planner.core.submission import SubmitResult
from planner.errors import WetinkError
from planner.interfaces.venues import SubmissionUpdate, WrongSignatureError
from planner.venues.x402 import SPEC
from planner.venues.x402.authorization import transfer_call
from planner.venues.x402.delivery import GRACE_SECONDS, PAID_SECONDS, delivery_of, stored_form
from planner.venues.x402.intents import PurchaseIntent
from planner.venues.x402.offers import Acceptance, payment_header
from planner.venues.x402.proof import Proof, read_proof
from planner.venues.x402.seller import ask
from planner.venues.x402.sources import source_of
from planner.venues.x402.standing import UNPAID, Progress, standing_of

# With less left, a seller could do its work and then fail to collect.
LEAST_SECONDS = 30
NOT_SENT = "The seller was not given it, and nothing was paid."


class Purchases:
    name = SPEC.name
    errors: Mapping[str, str] = {
        "FiatTokenV2: invalid signature": "your wallet's contract does not accept the signature",
        "FiatTokenV2: authorization is expired": "its time is over",
        "FiatTokenV2: authorization is used or canceled": "it has been used or cancelled",
    }

    def __init__(self, context: Context) -> None:
        self._context = context

    async def checked(self, node: Node, plan: Plan, step: Step, signature: bytes) -> bytes:
        intent, message = _parts(plan, step)
        source_of(self._context.settings, intent)
        account, head = await asyncio.gather(read_account(node, intent.owner), node.block())
        if (step.deadline or 0) - max(head.timestamp, node.now()) < LEAST_SECONDS:
            words = "It was signed too late: a payment lasts ten minutes from your click."
            raise WetinkError("signed_too_late", words, f"{NOT_SENT} Sign again.")
        if account.kind == "key":
            # No node need see this one.
            if signer_of(message.typed_data.digest, canonical(signature)) != intent.owner:
                raise WrongSignatureError(intent.owner)
            return canonical(signature)
        # A last byte of 0 or 1 may be a key's other spelling, or mean something to the contract.
        for form in dict.fromkeys([signature, canonical(signature)]):
            if (refusal := await self._refusal(node, intent, message.typed_data, form)) is None:
                return form
        raise WetinkError(
            "wrong_signature", f"USDC would refuse this payment: {refusal}.", NOT_SENT
        )

    async def post(self, node: Node, plan: Plan, step: Step, signature: str) -> SubmitResult:
        intent, message = _parts(plan, step)
        source = source_of(self._context.settings, intent)
        header = payment_header(
            Acceptance.model_validate(message.notes), message.typed_data, signature
        )
        reply = await ask(source, intent.query, PAID_SECONDS, header)
        raw = to_bytes(signature)
        words = [raw[at : at + 32].hex() for at in range(0, len(raw) - 31, 32)]
        # A contract's signature is padded, and an answer may well have runs of zeros.
        telling = [it for it in words if len(set(it)) > 8]
        return stored_form(reply, source, [*header.values(), *telling])

    async def status(self, node: Node, plan: Plan, attempt: Attempt) -> SubmissionUpdate:
        filing, [price] = attempt.filing, attempt.steps[0].effects
        assert filing is not None
        before, problem = Progress.model_validate(filing.standing.notes), None
        proof, final = Proof("paid"), False
        try:
            if not any(each.attempt_id == attempt.id for each in plan.successes):
                proof, final = await _look(node, plan.intent.owner, attempt, before)
        except WetinkError as error:
            # What the seller replied is news even so.
            proof, problem = Proof(before.finding, before.block), error.message
        overdue = self._context.plans.now() > filing.filed_at + PAID_SECONDS + GRACE_SECONDS
        standing = standing_of(
            price.token.show(price.limit),
            Progress(finding=proof.finding, block=proof.block, overdue=overdue),
            delivery_of(filing, overdue=overdue),
            final=final,
            replied=filing.reply is not None,
        )
        return SubmissionUpdate(standing, [proof.settlement] if proof.settlement else [], problem)

    async def _refusal(
        self, node: Node, intent: PurchaseIntent, signed: TypedData, signature: bytes
    ) -> str | None:
        """USDC asks an address with code and never recovers a key, so only a trial can tell."""
        try:
            await node.call(transfer_call(signed, signature), intent.receiver)
        except RevertedError as error:
            return explain_revert(error.data, self.errors)
        return None


async def _look(node: Node, owner: str, attempt: Attempt, before: Progress) -> tuple[Proof, bool]:
    """The proof, and whether one of no payment is final."""
    # Read first: what still holds after this, in a block no higher than it, is final.
    finalized = await finalized_height(node) if before.finding in UNPAID else -1
    searched = before.block if before.finding == "unread" else 0
    proof = await read_proof(node, owner, attempt, searched)
    if proof.finding == "open":
        # A node that is behind has yet to see the proof, which does not undo it.
        lags = before.finding in UNPAID and proof.block < before.block
        return (Proof(before.finding, before.block) if lags else Proof("open")), False
    if proof.finding == before.finding == "expired":
        proof = Proof("expired", before.block)
    return proof, proof.finding in UNPAID and proof.block <= finalized


def _parts(plan: Plan, step: Step) -> tuple[PurchaseIntent, SignatureRequest]:
    assert isinstance(plan.intent, PurchaseIntent)
    assert step.message is not None
    return plan.intent, step.message
