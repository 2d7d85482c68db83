"""Looking for a plan's transactions among all that have touched its wallet since it was asked.

An expired blockhash alone proves nothing, since a wallet may sign with a newer one. So a request
ends early only when the wallet's answer is the owner's signature over our very bytes.
"""

from base64 import b64decode
from collections import deque
from collections.abc import Sequence

from planner.chains.solana.examine import examine
from planner.chains.solana.node import SolanaNode
from planner.chains.solana.parse import from_base58
from planner.chains.solana.records import SignatureRow
from planner.chains.solana.transactions import BEFORE_MESSAGE, is_signed_by
from planner.context import Context
from planner.core.attempt import Attempt
from planner.core.plan import LAPSE_MARGIN_SECONDS, Plan
from planner.core.search import Cursor, Doubt
from planner.interfaces.chains import PlanMovedError
from planner.store.plans import StoreTransaction
from planner.values import Frozen

# A provider's index of addresses can trail its ledger, so so many of the newest slots, about half a
# minute's, are read again.
INDEX_LAG = 150
MOST_PAGES = 5
# In one pass. The public node allows 40 requests of one method in ten seconds.
MOST_FETCHED = 20
BLIND = Doubt(
    kind="blind",
    message="The network will not show all of the wallet's transactions since it was asked. Look "
    "in your wallet's history. If this one is there, give your agent its signature.",
)


class Asked(Frozen):
    """`Attempt.request`."""

    # Unsigned, in base64.
    transaction: str
    last_valid_height: int


class Search:
    def __init__(self, context: Context) -> None:
        self._context = context
        # Passes overlap, and what is final need not be looked at twice.
        self._examined: deque[tuple[str, str]] = deque(maxlen=2_000)

    async def run(self, node: SolanaNode, plan: Plan) -> tuple[Plan, int]:
        chain_id = node.chain.id
        owner, asked = plan.intent.signer_on(chain_id), plan.attempts_on(chain_id)
        for signature in (hint for each in asked if each.unresolved for hint in each.hints):
            plan = await self._examine(node, plan, signature, listed=False)
        if not (exposures := plan.exposures_on(chain_id)):
            return plan, 0
        stored, count = plan.cursor_on(chain_id), len(plan.attempts)
        expired, since = await _expired(node, owner, plan.attempts_on(chain_id))
        head = (await node.accounts([], since=since)).head
        after = max(stored.block, min(each.block for each in exposures))
        rows, whole = await node.history(owner, after, head.number, MOST_PAGES)
        plan, left = await self._read(node, plan, rows)

        cursor, doubt = stored, None
        if not whole:
            doubt = BLIND
        elif left:
            words = f"The search for this plan's transactions has {len(left):,} left to read."
            doubt = Doubt(kind="behind", message=words)
            reached = min(left[0].slot - 1, head.number - INDEX_LAG)
            cursor = Cursor(block=max(after, reached), time=stored.time)
        else:
            time = max(stored.time, head.timestamp - LAPSE_MARGIN_SECONDS)
            cursor = Cursor(block=max(after, head.number - INDEX_LAG), time=time)

        def record(current: Plan, _store: StoreTransaction) -> None:
            if current.cursor_on(chain_id) != stored or len(current.attempts) != count:
                raise PlanMovedError
            current.set_cursor(chain_id, cursor)
            current.set_doubt(chain_id, doubt)
            for attempt in current.unresolved if doubt is None else ():
                if expired.get(attempt.id) == attempt.hints:
                    # It has had a deadline after all.
                    attempt.lapses_at = ends = cursor.time - 1
                    attempt.steps = (attempt.steps[0].model_copy(update={"deadline": ends}),)
            current.lapse_unsent(chain_id, cursor.time)

        return (await self._context.plans.update(plan.id, record))[0], head.number

    async def _read(
        self, node: SolanaNode, plan: Plan, rows: Sequence[SignatureRow]
    ) -> tuple[Plan, list[SignatureRow]]:
        """With the rows that are left for the next pass, oldest first."""
        ids = [each.id for each in plan.attempts]

        def is_labelled(row: SignatureRow) -> bool:
            return any(each in (row.memo or "") for each in ids)

        # What failed moved nothing, and matters only if it is known to be ours.
        due = [
            row
            for row in rows
            if (row.err is None or is_labelled(row))
            and (plan.id, row.signature) not in self._examined
        ]
        chosen = sorted(due, key=lambda row: not is_labelled(row))[:MOST_FETCHED]
        for row in chosen:
            plan = await self._examine(node, plan, row.signature, listed=True)
        return plan, [row for row in due if row not in chosen]

    async def _examine(self, node: SolanaNode, plan: Plan, signature: str, *, listed: bool) -> Plan:
        if (plan.id, signature) in self._examined:
            return plan
        if tx := await node.transaction(signature, listed=listed):
            plan = (await examine(self._context, node, plan, tx)).plan
            self._examined.append((plan.id, signature))
        return plan


async def _expired(
    node: SolanaNode, owner: str, attempts: Sequence[Attempt]
) -> tuple[dict[str, list[str]], int]:
    """The attempts whose signed transaction can no longer be mined, each with the wallet's answers.
    And the slot that a search must reach to show that it was not."""
    signed = [
        (it, Asked.model_validate(it.request)) for it in attempts if it.unresolved and it.hints
    ]
    kept = [(it, asked) for it, asked in signed if _signed_as_asked(owner, asked, it.hints)]
    if not kept:
        return {}, 0
    epoch = await node.epoch()
    over = (it for it, asked in kept if epoch.block_height > asked.last_valid_height + INDEX_LAG)
    return {each.id: each.hints for each in over}, epoch.absolute_slot


def _signed_as_asked(owner: str, asked: Asked, answers: Sequence[str]) -> bool:
    message = b64decode(asked.transaction).removeprefix(BEFORE_MESSAGE)
    return all(is_signed_by(owner, message, from_base58(each)) for each in answers)
