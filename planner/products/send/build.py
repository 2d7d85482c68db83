"""One plain transfer for each payment that is not yet made."""

from collections.abc import Collection, Iterator, Sequence
from functools import partial

from planner.chains.evm.abi.codec import checksum, to_bytes, to_hex
from planner.chains.evm.abi.erc20 import BALANCE_OF, TRANSFER
from planner.chains.evm.abi.reverts import explain_revert
from planner.chains.evm.rpc.multicall import Head, Read, read_all
from planner.chains.evm.rpc.node import Node, RevertedError
from planner.config.catalog import Chain
from planner.context import Context
from planner.core.build import Build, Terms
from planner.core.effects import receiving, spending, transfer_between
from planner.core.payments import exactly
from planner.core.settlement import Settlement
from planner.core.step import Step
from planner.core.warnings import PlanWarning, warning
from planner.interfaces.venues import Snapshot
from planner.lifecycle.handlers import IntentHandler
from planner.policy.pledged import pledge_warnings
from planner.products.send.intents import Payment, SendIntent
from planner.values import Call, Token

# A summary names this many payees. The steps name all of them.
MOST_NAMED = 5


class SendHandler(IntentHandler[SendIntent]):
    async def snapshot(
        self, context: Context, intent: SendIntent, settled: Sequence[Settlement]
    ) -> Snapshot:
        node = context.node(intent.chain_id)
        head, held = await read_held(node, intent.owner, intent.token)
        paid = {each.step.payee for each in settled}
        return Snapshot(head, partial(build_send, node.chain, intent, held, paid))

    async def shortage(
        self, context: Context, intent: SendIntent, step: Step, before: Sequence[Call], block: int
    ) -> PlanWarning | None:
        """Names the payment that a dry run of them all failed on."""
        try:
            await context.node(intent.chain_id).call(step.call, intent.owner, block)
        except RevertedError as revert:
            cause = explain_revert(revert.data, context.revert_words(intent))
            if intent.token.is_native:
                cause = f"it is a contract that refuses {intent.token.symbol}"
            return warning("payment_refused", "halt", f"{step.payee} cannot be paid: {cause}.")
        return None


async def read_held(node: Node, owner: str, token: Token) -> tuple[Head, int]:
    balance = Read(token.address, BALANCE_OF, (owner,))
    readings = await read_all(node, [] if token.is_native else [balance], owner)
    return readings.head, readings.head.native_balance if token.is_native else readings[balance]


def build_send(
    chain: Chain, intent: SendIntent, held: int, paid: Collection[str | None], _terms: Terms
) -> Build:
    steps = [
        _step(intent, number, payment, held)
        for number, payment in enumerate(intent.payments, 1)
        if payment.receiver not in paid
    ]
    warnings = (*_unlisted(chain, intent), *pledge_warnings(chain, intent.unlisted(chain)))
    return Build(summary=summarise(chain, intent), steps=tuple(steps), warnings=warnings)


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


def _step(intent: SendIntent, number: int, payment: Payment, held: int) -> Step:
    token, payee, amount = intent.token, payment.receiver, payment.amount
    if token.is_native:
        call, witness = Call(to=payee, data="0x", value=amount), None
    else:
        call = Call(to=token.address, data=to_hex(TRANSFER.encode(payee, amount)))
        witness = transfer_between(token.address, intent.owner, payee)
    to, sent = TRANSFER.arguments(to_bytes(call.data)) or (call.to, call.value)
    count = len(intent.payments)
    return Step(
        id=f"pay_{number}",
        chain_id=intent.chain_id,
        call=call,
        payee=payee,
        title=f"Payment {number} of {count}" if count > 1 else "The payment",
        decoded=(f"Send {exactly(token, sent)} to {checksum(to)}.",),
        effects=(
            spending(
                token, intent.owner, payee, amount, available=held, witness=witness, origin=payee
            ),
            receiving(token, payee, amount, amount, witness=witness, origin=payee),
        ),
    )


def _unlisted(chain: Chain, intent: SendIntent) -> Iterator[PlanWarning]:
    for address in intent.unlisted(chain):
        message = (
            f"Wetink does not list the token at {address}. Any token can give itself any name, "
            "and some keep a part of each transfer, so check that it is the one that you mean."
        )
        yield warning("send_token_unlisted", "warn", message)
