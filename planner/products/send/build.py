"""One plain transfer for each payment that is not yet made."""

from collections.abc import Iterator, Sequence
from functools import partial

from planner.chains.evm.abi.reverts import explain_revert
from planner.chains.evm.rpc.node import RevertedError
from planner.config.catalog import Chain
from planner.context import Context
from planner.core.build import Build, Terms
from planner.core.payments import exactly
from planner.core.settlement import Settlement
from planner.core.step import Effect, Step
from planner.core.warnings import PlanWarning, warning
from planner.interfaces.chains import Transfer, Transfers
from planner.interfaces.venues import Snapshot
from planner.lifecycle.handlers import IntentHandler
from planner.policy.pledged import pledge_warnings
from planner.products.send.intents import Payment, SendIntent
from planner.values import Call

# A summary names this many payees. The steps name all of them.
MOST_NAMED = 5


class SendHandler(IntentHandler[SendIntent]):
    async def snapshot(
        self, context: Context, intent: SendIntent, settled: Sequence[Settlement]
    ) -> Snapshot:
        client, paid = context.client(intent.chain_id), {each.step.payee for each in settled}
        due = {each.receiver: each.amount for each in intent.payments if each.receiver not in paid}
        transfers = await client.transfers(intent.owner, intent.token, due)
        return Snapshot(transfers.head, partial(build_send, client.chain, intent, transfers))

    async def shortage(
        self, context: Context, intent: SendIntent, step: Step, before: Sequence[Call], block: int
    ) -> PlanWarning | None:
        """Names the payment that a dry run of them all failed on."""
        if not step.has_calldata:
            return None
        try:
            await context.node(intent.chain_id).call(step.call, intent.owner, block)
        except RevertedError as revert:
            cause = explain_revert(revert.data, context.revert_words(intent))
            if intent.token.is_native:
                cause = f"it is a contract that refuses {intent.token.symbol}"
            return warning("payment_refused", "halt", f"{step.payee} cannot be paid: {cause}.")
        return None


def build_send(chain: Chain, intent: SendIntent, transfers: Transfers, _terms: Terms) -> Build:
    steps = [
        _step(intent, number, payment, transfer, transfers.held)
        for number, payment in enumerate(intent.payments, 1)
        if (transfer := transfers.by_payee.get(payment.receiver))
    ]
    pledged = pledge_warnings(chain, intent.unlisted(chain))
    return Build(
        summary=summarise(chain, intent),
        steps=tuple(steps),
        warnings=(*_unlisted(chain, intent), *pledged, *transfers.warnings),
        facts=tuple(transfers.facts),
    )


def summarise(chain: Chain, intent: SendIntent) -> str:
    token, payments = intent.token, intent.payments
    ask = f"Send {exactly(token, intent.total)} on {chain.name} to"
    if len(payments) == 1:
        return f"{ask} {_whom(payments[0])}."
    if len(payments) > MOST_NAMED:
        return f"{ask} {len(payments)} receivers."
    each = ", ".join(f"{exactly(token, it.amount)} to {_whom(it)}" for it in payments)
    return f"{ask} {len(payments)} receivers: {each}."


def _whom(payment: Payment) -> str:
    return payment.receiver + (f" ({payment.receiver_name})" if payment.receiver_name else "")


def _step(intent: SendIntent, number: int, payment: Payment, transfer: Transfer, held: int) -> Step:
    payee, count = payment.receiver, len(intent.payments)
    receipt = Effect(
        kind="receive",
        token=intent.token,
        party=payee,
        limit=payment.amount,
        expected=payment.amount,
        witness=transfer.witness,
        ledgers=transfer.ledgers,
        origin=payee,
    )
    return Step(
        id=f"pay_{number}",
        chain_id=intent.chain_id,
        call=transfer.call,
        request=transfer.request,
        payee=payee,
        title=f"Payment {number} of {count}" if count > 1 else "The payment",
        decoded=transfer.decoded,
        effects=(receipt.model_copy(update={"kind": "spend", "available": held}), receipt),
    )


def _unlisted(chain: Chain, intent: SendIntent) -> Iterator[PlanWarning]:
    for address in intent.unlisted(chain):
        message = (
            f"Wetink does not list the token at {address}. Any token can give itself any name, "
            "and some keep a part of each transfer, so check that it is the one that you mean."
        )
        yield warning("send_token_unlisted", "warn", message)
