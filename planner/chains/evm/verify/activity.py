"""One cheap read that changes whenever a wallet request is likely to have been mined.

Anything that the owner sends costs them gas, and anything that succeeds for them moves a balance
or an allowance. What is left, such as a sponsored failure, waits for the next full search.
"""

from planner.chains.evm.abi.erc20 import ALLOWANCE, BALANCE_OF
from planner.chains.evm.rpc.multicall import Read, read_all
from planner.chains.evm.rpc.node import Node
from planner.core.attempt import digest
from planner.core.plan import LAPSE_MARGIN_SECONDS, Plan
from planner.core.step import effects_of
from planner.interfaces.chains import ActivityFingerprint


async def activity_fingerprint(node: Node, plan: Plan) -> ActivityFingerprint:
    owner, reads = plan.intent.owner, []
    for effect in effects_of(step for attempt in plan.unresolved for step in attempt.steps):
        if effect.kind == "allowance":
            reads.append(Read(effect.token.address, ALLOWANCE, (owner, effect.party)))
        elif not effect.token.is_native:
            reads += [Read(ledger, BALANCE_OF, (owner,)) for ledger in effect.ledgers]
    readings = await read_all(node, reads, owner)
    head = readings.head
    overdue = [head.timestamp > each.lapses_at + LAPSE_MARGIN_SECONDS for each in plan.unresolved]
    seen = [head.native_balance, *map(readings.get, reads), *overdue]
    return ActivityFingerprint(head.number, digest(str(seen)))
