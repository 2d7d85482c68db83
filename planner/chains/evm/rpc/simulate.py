"""A dry run of a plan's calls. Passed, reverted and could-not-run are three outcomes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from planner.chains.evm.abi.codec import to_bytes
from planner.chains.evm.abi.records import Log, SimulatedBlock, SimulatedCall
from planner.chains.evm.rpc.node import Node, RevertedError
from planner.chains.rpc.failover import NodeError
from planner.values import Call


@dataclass(frozen=True)
class CallResults:
    status: Literal["passed", "reverted", "skipped"]
    # One entry for each call. None when the node could not show what the calls do.
    logs: list[tuple[Log, ...]] | None = None
    gas_by_call: tuple[int, ...] = ()
    revert: bytes = b""
    reverted_at: int | None = None
    cause: str | None = None


async def simulate(node: Node, calls: Sequence[tuple[str, Call]], block: int) -> CallResults:
    """Each call comes after its sender."""
    payload = {"blockStateCalls": [{"calls": [call.as_rpc(sender) for sender, call in calls]}]}
    try:
        (simulated,) = await node.request(
            tuple[SimulatedBlock], "eth_simulateV1", payload, hex(block)
        )
    except NodeError as error:
        return await _call_first(node, calls, block, error.message)
    if len(simulated.calls) != len(calls):
        return await _call_first(node, calls, block, "The node left out a call.")
    for at, call in enumerate(simulated.calls):
        if not call.status:
            return CallResults("reverted", revert=_revert_data(call), reverted_at=at)
    shows_logs = any(call.logs is not None for call in simulated.calls)
    return CallResults(
        "passed",
        logs=[call.logs or () for call in simulated.calls] if shows_logs else None,
        gas_by_call=tuple(call.gas_used for call in simulated.calls),
    )


async def _call_first(
    node: Node, calls: Sequence[tuple[str, Call]], block: int, cause: str
) -> CallResults:
    """eth_call keeps no state between calls, so it can try the first one only."""
    sender, first = calls[0]
    try:
        await node.call(first, sender, block)
    except RevertedError as revert:
        return CallResults("reverted", revert=revert.data, reverted_at=0)
    except NodeError as error:
        return CallResults("skipped", cause=error.message)
    return CallResults("passed" if len(calls) == 1 else "skipped", cause=cause)


def _revert_data(call: SimulatedCall) -> bytes:
    """geth puts the bytes in the error, anvil in the return data."""
    data = (call.error or {}).get("data")
    usable = isinstance(data, str) and re.fullmatch(r"0x([0-9a-fA-F]{2})+", data)
    return to_bytes(str(data) if usable else call.return_data)
