"""One bounded pass of the search for a plan's calls, from its cursor towards a fresh head."""

from collections import deque

from planner.chains.evm.abi.records import Block, FullBlock, Log
from planner.chains.evm.rpc.accounts import read_account
from planner.chains.evm.verify.coin_search import CoinSearch, Suspect
from planner.chains.evm.verify.examine import examine
from planner.chains.evm.verify.log_search import LogSearch, queries_for, sought
from planner.chains.evm.verify.matching import Sighting
from planner.chains.evm.verify.nonce_search import RECENT_BLOCKS, NonceSearch
from planner.chains.evm.verify.opening import Opening
from planner.chains.evm.verify.pending_nonces import PendingNonces
from planner.chains.evm.verify.settle import displace
from planner.chains.evm.verify.unclaimed import note_unproven
from planner.chains.rpc.failover import NodeError
from planner.context import Context
from planner.core.attempt import Attempt
from planner.core.payments import payment_steps, pays_coin
from planner.core.plan import LAPSE_MARGIN_SECONDS, Plan
from planner.core.search import BalanceCursor, Cursor, Doubt, Exposure
from planner.core.settlement import Settlement
from planner.core.step import Step
from planner.errors import WetinkError
from planner.interfaces.chains import PlanMovedError
from planner.store.plans import StoreTransaction

# A reorg can put the owner's transaction at a height that the chain had before it was signed.
REORG_BLOCKS = 8
SAVE_EVERY_SPANS = 16
PENDING = Doubt(
    kind="pending",
    message="A transaction from this wallet is waiting to be mined, and it may be this plan's. "
    "Wait for it, or speed it up in the wallet. Only if it is another, ask for a new plan.",
)
NO_STATE = Doubt(
    kind="blind",
    message="The network will not show the wallet's earlier balances, so Wetink cannot see whether "
    "a payment was made. Look in your wallet's history. If it is there, give your agent its hash. "
    "If not, decline this plan and ask for a new one for whoever is still unpaid.",
)
UNEXPLAINED = Doubt(
    kind="blind",
    message="Money has left the wallet and reached a receiver of this plan, in a way that Wetink "
    "cannot follow. Look in your wallet's history before you pay them again.",
)

# The plan, the transaction and its block.
Examined = deque[tuple[str, str, str | None]]


def _behind(blocks: int) -> Doubt:
    message = f"The search for this plan's transactions has {blocks:,} blocks left to read."
    return Doubt(kind="behind", message=message)


class SearchPass:
    def __init__(
        self, context: Context, examined: Examined, plan: Plan, chain_id: int, opening: Opening
    ) -> None:
        self._context, self._examined, self._plan = context, examined, plan
        self._opening, self._head = opening, opening.head
        self._node, self._owner = context.node(chain_id), plan.intent.owner
        self._chain_id = chain_id
        self._cursor = self._stored = plan.cursor_on(chain_id)
        self._attempts = len(plan.attempts)
        # The nonces whose transactions this pass has examined.
        self._found: set[int] = set()
        # Whether the cursor's `used` is the owner's nonce at this head.
        self._counts = False
        # Why a payment that leaves no log may have been made, in blocks whose logs are read.
        self._unseen: Doubt | None = None

    @property
    def _exposures(self) -> list[Exposure]:
        return self._plan.exposures_on(self._chain_id)

    @property
    def _settlements(self) -> list[Settlement]:
        return [each for each in self._plan.settlements if each.step.chain_id == self._chain_id]

    @property
    def _doubt(self) -> Doubt | None:
        doubt = self._plan.doubt
        if doubt is None or self._plan.chain_of(doubt) != self._chain_id:
            return None
        return doubt.model_copy(update={"chain_id": None})

    def _here(self, attempts: list[Attempt]) -> list[Attempt]:
        return [each for each in attempts if each.chain_id == self._chain_id]

    async def run(self) -> Plan:
        nonces, start = self._opening.nonces, self._opening.start
        self._resume(start)
        used = None if isinstance(nonces, NodeError) or nonces is None else nonces.start
        # Code comes or goes only with a nonce.
        if self._cursor.account is None or used not in (None, self._cursor.used):
            if (account := self._opening.account) is None:
                account = (await read_account(self._node, self._owner, self._head.number)).kind
            self._update(used=used, used_by=self._head.number, account=account)
        has_nonce = self._cursor.account in ("key", "delegated")
        waiting = nonces if has_nonce and isinstance(nonces, range) else range(0)
        pending = PendingNonces(self._context, self._node, self._head.number, waiting)
        # A second copy of a step that is done leaves nothing in doubt, but must be waited for too.
        if await pending.may_hold(self._plan, self._exposures):
            self._update(pending=True)
        if has_nonce and used is not None:
            self._counts = True
            await self._by_nonces(used)
        doubt = None
        if not self._all_accounted_for():
            self._unseen = await self._by_balance()
        if not self._all_accounted_for() and (left := await self._by_logs(start)):
            doubt = _behind(left)
        elif has_nonce and isinstance(nonces, NodeError):
            raise nonces
        elif self._is_blind:
            doubt = self._unseen
        elif await pending.may_hold(self._plan, self._still_to_do()):
            doubt = PENDING
        elif self._cursor.pending and self._cursor.nonce == used:
            self._update(pending=await pending.may_hold(self._plan, self._exposures))
        await self._save(doubt)
        return self._plan

    def _resume(self, start: Block | None) -> None:
        """Puts the cursor where the search goes on."""
        if start and start.hash != self._cursor.hash:
            self._move(Cursor(rewound=True))
        first = min(self._exposures, key=lambda each: each.block)
        if self._cursor.block < first.block:
            nonce = None if self._cursor.rewound else first.nonce
            self._update(block=first.block, hash=None, nonce=nonce)

    async def _by_nonces(self, used: int) -> None:
        exposures = self._exposures
        floors = [each.nonce for each in exposures if each.nonce is not None]
        floor = min(floors, default=used) if self._cursor.nonce is None else self._cursor.nonce
        known = {each.nonce for each in self._settlements}
        missing = {nonce for nonce in range(floor, used) if nonce not in known}
        # Even where its transaction is accounted for, a nonce that was ours has ended its attempt.
        seen = [each.nonce for each in self._here(self._plan.unresolved) if each.is_transaction]
        missing |= {nonce for nonce in seen if nonce is not None and nonce < used}
        origin = min(each.block for each in exposures) - REORG_BLOCKS
        search = NonceSearch(self._node, self._owner, self._head.number, used)
        blocks = await search.blocks(sorted(missing), [self._cursor.block, origin])
        for nonce, block in sorted(blocks.items()):
            await self._account_for(search, nonce, block)

    async def _account_for(self, search: NonceSearch, nonce: int, block: FullBlock) -> None:
        """With no transaction there, an EIP-7702 authorisation or a deployment took the nonce."""
        mine = (tx for tx in block.transactions if (tx.sender, tx.nonce) == (self._owner, nonce))
        sighting = await self._examine(tx.hash) if (tx := next(mine, None)) else None

        def record(current: Plan, _store: StoreTransaction) -> None:
            # A nonce that we never saw on our own transaction is a lower bound, and proves nothing.
            asked = self._here(current.unresolved)
            for attempt in asked if current.unknown_wrapper is None else ():
                if attempt.is_transaction and attempt.nonce == nonce:
                    displace(current, attempt, block, sighting)

        is_ours = any(each.nonce == nonce for each in self._here(self._plan.unresolved))
        if is_ours and (sighting or await search.is_used_in(nonce, block.number)):
            self._plan, _ = await self._context.plans.update(self._plan.id, record)
            self._move(self._cursor)

    def _all_accounted_for(self) -> bool:
        """A plain key moves nothing without a nonce, so with none left over the search is done."""
        cursor = self._cursor
        if not self._counts or cursor.nonce is None or cursor.used is None:
            return False
        known = self._found | {each.nonce for each in self._settlements}
        if any(nonce not in known for nonce in range(cursor.nonce, cursor.used)):
            return False
        self._update(nonce=cursor.used)
        if cursor.account == "key":
            self._unseen = None
            self._reach(self._head)
            if self._coin_steps():
                self._update(coin=BalanceCursor(block=self._head.number, hash=self._head.hash))
        return cursor.account == "key"

    def _coin_steps(self) -> list[Step]:
        """The payments in the chain's own coin that are out, and not known to be made."""
        out = {step.id: step for each in self._exposures for step in each.steps if pays_coin(step)}
        done = self._plan.done_steps
        return [step for step in out.values() if step.id not in done]

    @property
    def _is_blind(self) -> bool:
        return bool(self._unseen and self._coin_steps() and not self._plan.unknown_wrapper)

    async def _by_balance(self) -> Doubt | None:
        if not (steps := self._coin_steps()) or self._plan.unknown_wrapper:
            return None
        ids, cursor = {step.id for step in steps}, self._cursor.coin or BalanceCursor()
        origin = min(it.block for it in self._exposures if any(s.id in ids for s in it.steps))
        search = CoinSearch(self._node, self._owner, cursor, self._examine, self._coin_steps)
        try:
            suspect = await search.run(origin, self._head)
        except WetinkError as error:
            # The logs can still find what a Safe or an EntryPoint ran.
            is_old = self._head.number - max(origin, search.cursor.block) > RECENT_BLOCKS
            return NO_STATE if is_old else Doubt(kind="failed", message=error.message)
        finally:
            self._update(coin=search.cursor)
        if suspect:
            return await self._note_suspect(suspect)
        left = self._head.number - search.cursor.block
        return _behind(left) if left > 0 else None

    async def _note_suspect(self, suspect: Suspect) -> Doubt | None:
        if (sighting := suspect.sighting) is None:
            return UNEXPLAINED

        def record(current: Plan, _store: StoreTransaction) -> None:
            note_unproven(current, suspect.step, sighting, ())

        self._plan, _ = await self._context.plans.update(self._plan.id, record)
        self._move(self._cursor)
        return None

    async def _by_logs(self, start: Block | None) -> int:
        """Returns how many blocks are left to read."""
        head, search = self._head, LogSearch(self._node, self._head, self._examine_log)
        while exposures := [it for it in self._exposures if it.until >= self._cursor.time]:
            origin = min(each.block for each in exposures)
            first = max(self._cursor.block, origin)
            if start is None or start.number != first:
                start = head if first >= head.number else await self._node.block(first)
            # No call can be mined after its deadline, so the search need not go further.
            ends = [each.until + LAPSE_MARGIN_SECONDS for each in exposures]
            tail, enough = search.tail(start), search.block_after(min(ends), start)
            steps, reached = sought(exposures), first - 1
            queries = queries_for(steps, self._owner, self._cursor.account)
            since = max(0, first - REORG_BLOCKS) if first == origin else first
            try:
                async for reached in search.read(queries, steps, since):
                    if self._all_accounted_for():
                        return 0
                    if enough <= reached < tail:
                        break
                    if search.spans_left % SAVE_EVERY_SPANS == 0 and first < reached < tail:
                        self._update(block=reached, hash=None)
                        await self._save(self._doubt)
            except NodeError:
                if first < reached < tail:
                    self._update(block=reached, hash=None)
                    await self._save(self._doubt)
                raise
            if first < (safe_to := min(reached + 1, tail)):
                start = head if safe_to == head.number else await self._node.block(safe_to)
                self._reach(start)
                await self._save(self._doubt)
            counted = self._cursor.used is not None and not self._is_blind
            if counted and self._cursor.block > self._cursor.used_by:
                self._update(nonce=self._cursor.used)
            if self._all_accounted_for() or reached >= head.number:
                return 0
            if not search.spans_left and self._exposures:
                return max(1, search.block_after(max(ends), start) - reached)
        return 0

    async def _examine_log(self, log: Log) -> None:
        seen = (log.transaction_hash, log.block_hash)
        if log.transaction_hash is None or (self._plan.id, *seen) in self._examined:
            return
        if seen not in [(each.hash, each.block_hash) for each in self._settlements]:
            await self._examine(log.transaction_hash)

    async def _examine(self, tx_hash: str) -> Sighting:
        """Of a transaction that the node has just shown to be mined."""
        examined = await examine(self._context, self._plan, tx_hash, self._chain_id, reported=False)
        self._plan, sighting = examined.plan, examined.sighting
        self._move(self._cursor)
        if sighting is None or sighting.receipt is None:
            message = f"The {self._node.chain.name} node has yet to give the receipt of {tx_hash}."
            raise NodeError("node_behind", message, "Try again in a moment.")
        self._examined.append((self._plan.id, tx_hash, sighting.receipt.block_hash))
        if (nonce := sighting.nonce_of(self._owner)) is not None:
            self._found.add(nonce)
        return sighting

    def _still_to_do(self) -> list[Exposure]:
        done = self._plan.done_steps
        return [
            each
            for each in self._exposures
            if any(step.id not in done for step in payment_steps(each.steps) or each.steps[-1:])
        ]

    def _reach(self, block: Block) -> None:
        time = max(self._cursor.time, block.timestamp - LAPSE_MARGIN_SECONDS)
        # It is by this time that a request lapses and a plan expires.
        if self._is_blind:
            time = self._cursor.time
        self._update(block=block.number, hash=block.hash, time=time)

    def _update(self, **fields: object) -> None:
        self._move(self._cursor.model_copy(update=fields))

    def _move(self, cursor: Cursor) -> None:
        self._cursor = cursor
        self._plan.set_cursor(self._chain_id, cursor)

    async def _save(self, doubt: Doubt | None) -> None:
        cursor, stored = self._cursor, self._stored

        def record(current: Plan, _store: StoreTransaction) -> bool:
            # A reorg was noticed meanwhile, or a request was made that this pass did not look for.
            if (
                current.cursor_on(self._chain_id) != stored
                or len(current.attempts) != self._attempts
            ):
                return False
            current.set_cursor(self._chain_id, cursor)
            current.set_doubt(self._chain_id, doubt)
            for attempt in self._here(current.unresolved):
                if attempt.is_transaction and cursor.time > current.lapses_at(attempt):
                    attempt.state = "lapsed"
                    current.record("attempt_lapsed", attempt.id)
            return True

        unchanged = (cursor, doubt) == (stored, self._doubt)
        if unchanged and not self._here(self._plan.unresolved):
            return
        self._plan, saved = await self._context.plans.update(self._plan.id, record)
        if not saved:
            raise PlanMovedError
        self._stored = cursor
