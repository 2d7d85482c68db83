"""Whether one of the owner's pending transactions could be a plan's call.

A node only counts them. A nonce is explained by a transaction that we know and that the node still
shows, since a drop or a reorg frees it for the next one that the wallet sends.
"""

import asyncio
from collections.abc import Sequence

from planner.chains.evm.rpc.node import Node
from planner.chains.rpc.failover import NodeError
from planner.context import Context
from planner.core.plan import Plan
from planner.core.search import Exposure


class PendingNonces:
    def __init__(self, context: Context, node: Node, head: int, nonces: range) -> None:
        self._context, self._node, self._head, self._nonces = context, node, head, nonces
        self._shown: dict[str, bool] = {}

    async def may_hold(self, plan: Plan, exposures: Sequence[Exposure]) -> bool:
        """`plan` has just had the transactions of its unresolved attempts looked up."""
        first = min(map(self._least, exposures), default=self._nonces.stop)
        asked = plan.attempts_on(self._node.chain.id)
        seen = {each.nonce for each in asked if each.unresolved and not each.missing}
        left = [nonce for nonce in self._nonces if nonce >= first and nonce not in seen]
        if not left:
            return False
        others = await self._context.plans.look(lambda store: store.in_flight(plan.intent.owner))
        known = {pair for each in (plan, *others) for pair in self._transactions(each)}
        for nonce in left:
            if not any([await self._is_shown(tx) for at, tx in known if at == nonce and tx]):
                return True
        return False

    def _least(self, exposure: Exposure) -> int:
        """The lowest nonce that its call can have. A reorg that takes one back frees it."""
        freed = self._head >= exposure.block and self._nonces.start < (exposure.nonce or 0)
        return 0 if freed else exposure.pending or 0

    def _transactions(self, plan: Plan) -> list[tuple[int | None, str | None]]:
        here = self._node.chain.id
        mined = [(it.nonce, it.hash) for it in plan.settlements if it.step.chain_id == here]
        return mined + [(it.nonce, it.seen_hash) for it in plan.attempts_on(here)]

    async def _is_shown(self, tx_hash: str) -> bool:
        if tx_hash not in self._shown:
            try:
                self._shown[tx_hash] = await self._is_pending_or_mined(tx_hash)
            except NodeError:
                # The rest of the search can still find what was mined.
                self._shown[tx_hash] = False
        return self._shown[tx_hash]

    async def _is_pending_or_mined(self, tx_hash: str) -> bool:
        node = self._node
        tx, receipt = await asyncio.gather(node.transaction(tx_hash), node.receipt(tx_hash))
        return await node.is_canonical(receipt) if receipt else tx is not None
