"""An account's recent deposits, withdrawals and transfers, from a plain vault's logs."""

from collections.abc import Sequence
from functools import partial

from planner.chains.evm.abi.codec import address_topic
from planner.chains.evm.abi.erc20 import TRANSFER_TOPIC
from planner.chains.evm.abi.erc4626 import DEPOSIT_TOPIC, WITHDRAW_TOPIC
from planner.chains.evm.abi.records import Log
from planner.chains.evm.rpc.node import Node
from planner.products.vaults.insights import Change, Kind, Trail
from planner.products.vaults.log_trail import NONE_LISTED, log_trail
from planner.values import ZERO_ADDRESS


async def recent_trail(node: Node, vaults: Sequence[str], holder: str) -> Trail:
    if not vaults:
        return NONE_LISTED
    return await log_trail(node, _queries(vaults, holder), partial(_change, holder))


def _queries(vaults: Sequence[str], holder: str) -> list[dict[str, object]]:
    own = address_topic(holder)
    filters = [
        [[DEPOSIT_TOPIC, TRANSFER_TOPIC], None, own],
        [WITHDRAW_TOPIC, None, None, own],
        [TRANSFER_TOPIC, own],
    ]
    return [{"address": list(vaults), "topics": topics} for topics in filters]


def _change(holder: str, log: Log) -> Change | None:
    kind: Kind
    if log.topics[0] != TRANSFER_TOPIC:
        kind = "deposit" if log.topics[0] == DEPOSIT_TOPIC else "withdraw"
        return Change(log.address, None, kind, log.word(1), log.word(0), log.transaction_hash)
    # A mint or a burn repeats a deposit or a withdrawal, and anyone can log a transfer of 0.
    if not log.word(0) or address_topic(ZERO_ADDRESS) in log.topics:
        return None
    kind = "transfer_out" if log.topics[1] == address_topic(holder) else "transfer_in"
    return Change(log.address, None, kind, log.word(0), None, log.transaction_hash)
