"""Where a request to the relayer stands: a batch until the chain runs it, or a new wallet."""

from planner.chains.evm.abi.codec import address_topic
from planner.chains.evm.abi.records import Log
from planner.chains.evm.rpc.node import Node
from planner.chains.evm.verify.log_scan import overlap, scan
from planner.chains.evm.verify.receipt_details import balances_around
from planner.chains.evm.verify.receipt_warnings import limit_remarks
from planner.chains.evm.verify.settle import ReceiptDetails, with_balances
from planner.core.attempt import Attempt
from planner.core.effects import observe, telling
from planner.core.plan import LAPSE_MARGIN_SECONDS
from planner.core.settlement import Settlement
from planner.core.submission import Submission, SubmissionStatus
from planner.interfaces.venues import SubmissionUpdate
from planner.text import quoted
from planner.venues.polymarket import abi
from planner.venues.polymarket.api.credentials import CredentialStore
from planner.venues.polymarket.api.relayer import failure_of
from planner.venues.polymarket.intents import MarketIntent
from planner.venues.polymarket.wallets import check_wallet

SIGN_IN_SECONDS = 60
DEPLOY_SECONDS = 5 * 60


def over(note: str, *, done: bool = False) -> SubmissionStatus:
    return SubmissionStatus(
        outcome="done" if done else "refused", note=note, watched=False, spent=True
    )


async def sign_in_status(
    credential_store: CredentialStore, intent: MarketIntent, filing: Submission
) -> SubmissionStatus:
    reply, waited = filing.reply, credential_store.now - filing.filed_at
    if reply and reply.taken is False:
        return over(
            f"Polymarket did not set this up: {reply.words.rstrip('.')}. Nothing was spent."
        )
    if reply is None:
        if waited < SIGN_IN_SECONDS:
            return SubmissionStatus(note="Signing in to Polymarket.")
        return over("Wetink stopped while it was signing in. Nothing was spent.")
    wallet = await check_wallet(credential_store.node, credential_store.owner, intent.wallet)
    if wallet.deployed or not reply.data.get("deploys"):
        return over("Signed in to Polymarket.", done=True)
    failure = await failure_of(credential_store.node, reply)
    if failure or waited >= DEPLOY_SECONDS:
        return over(f"Polymarket did not create the wallet: {failure or 'it took too long'}.")
    return SubmissionStatus(note="Polymarket is creating your trading wallet.")


async def batch_status(node: Node, attempt: Attempt) -> SubmissionUpdate:
    step, filing = attempt.steps[0], attempt.filing
    assert step.message is not None
    assert filing is not None
    nonce = address_topic(hex(int(str(step.message.typed_data.message["nonce"]))))
    query: dict[str, object] = {"address": step.call.to, "topics": [abi.BATCH_EXECUTED, nonce]}
    searched, head = int(str(filing.standing.notes.get("searched_block", 0))), await node.block()
    first = max(attempt.head_block, min(searched, head.number) - overlap(node))
    async for last, logs in scan(node, [query], first, head.number):
        if logs:
            return await _executed(node, attempt, logs[0])
        searched = last
    notes = {"searched_block": searched}
    expired = searched >= head.number and head.timestamp > attempt.lapses_at + LAPSE_MARGIN_SECONDS

    reply, before = filing.reply, filing.standing
    failure = reply.words if reply and reply.taken is False else None
    if before.outcome == "open":
        failure = failure or await failure_of(node, reply)
    if before.outcome != "open":
        note = before.note
    elif failure:
        note = f"Polymarket did not carry it out: {quoted(failure, 160)}. Nothing was spent."
    elif expired:
        note = "Polymarket never carried it out, and its deadline has passed. Nothing was spent."
    else:
        return SubmissionUpdate(
            SubmissionStatus(note="Polymarket is carrying it out.", notes=dict(notes))
        )
    # The relayer holds a signature that is good until its deadline, whatever it says.
    refused = SubmissionStatus(outcome="refused", note=note, watched=not expired, spent=expired)
    return SubmissionUpdate(refused.model_copy(update={"notes": notes}))


async def _executed(node: Node, attempt: Attempt, log: Log) -> SubmissionUpdate:
    """The wallet's own log shows that the nonce is used. Its owner's other batches use them too."""
    step, tx_hash = attempt.steps[0], log.transaction_hash or ""
    assert step.message is not None
    receipt, tx = await node.success(tx_hash), await node.transaction(tx_hash)
    if receipt is None or tx is None:
        return SubmissionUpdate(
            SubmissionStatus(note="It is on the chain, and Wetink is reading the result.")
        )
    marks = [call.data[2:] for call in step.message.calls] + [f"{step.deadline or 0:064x}"]
    seen = observe(step.effects, receipt.logs)
    if not all(mark in tx.input for mark in marks):
        return SubmissionUpdate(
            over("Another request of this wallet's ran in its place. This one never can.")
        )
    if not any(each.happened for each in telling(seen)):
        return SubmissionUpdate(over(f"It ran, and moved nothing. The transaction is {tx_hash}."))
    around = ReceiptDetails(
        balances=await balances_around(node, step.call.to, step, receipt.block_number)
    )
    settlement = Settlement(
        step=step,
        attempt_id=attempt.id,
        result="succeeded",
        hash=tx_hash,
        log_index=log.log_index,
        block_number=receipt.block_number,
        block_hash=receipt.block_hash,
        route="relayer",
        gas_paid=0,
        observations=tuple(with_balances(each, around) for each in seen),
        warnings=tuple(limit_remarks(seen)),
    )
    return SubmissionUpdate(over("Polymarket has carried it out.", done=True), [settlement])
