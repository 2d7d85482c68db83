"""A simulation of the step that is next. Solana keeps no state between two of them.

The steps after it are each simulated in their turn, since a plan is rebuilt before every prompt.
"""

from collections.abc import Mapping, Sequence

from planner.chains.rpc.failover import NodeError
from planner.chains.solana.balances import balances_of, observe
from planner.chains.solana.failures import explain_failure
from planner.chains.solana.node import SolanaNode
from planner.chains.solana.requests import request_of
from planner.chains.solana.transactions import fee_at, read_price, unsigned
from planner.core.build import Simulation
from planner.core.dry_run import DryRun, skipped
from planner.core.step import Step

# As long as an attempt's id.
LABEL = "0" * 16


async def dry_run(
    node: SolanaNode,
    owner: str,
    step: Step,
    slot: int,
    errors: Mapping[str, str],
    priced: Sequence[Step] = (),
) -> DryRun:
    """The network fee has the rent of the accounts that the steps open in it."""
    request = request_of(step)
    price = await read_price(node, request)
    fee = sum(fee_at(price) + sum(request_of(each).rent.values()) for each in priced) or None
    transaction = unsigned(owner, request, price, LABEL)
    try:
        watched = [counter.account for counter in request.counters.values()]
        run = await node.simulate(transaction.wire, slot, watched)
    except NodeError as error:
        return DryRun(skipped(error.message).simulation, network_fee=fee)
    if run.err is not None:
        reason = explain_failure(run.err, [it.program for it in transaction.instructions], errors)
        return DryRun(Simulation(status="reverted", reason=reason), network_fee=fee)
    if (balances := balances_of(transaction.keys, run)) is None:
        return DryRun(Simulation(status="passed"), network_fee=fee)
    counted = {
        key: account.u64(counter.offset) if account else 0
        for (key, counter), account in zip(
            request.counters.items(), run.accounts or (), strict=False
        )
    }
    effects = observe(step.effects, request, owner, balances, counted, node.chain.native)
    checked = len(counted) == len(request.counters)
    return DryRun(Simulation(status="passed", effects_checked=checked), {step.id: effects}, fee)
