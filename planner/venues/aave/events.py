"""The logs that change a holding, and by how much. Interest leaves none."""

from dataclasses import dataclass
from typing import Literal

from planner.chains.evm.abi.codec import address_topic
from planner.chains.evm.abi.records import Log
from planner.venues.aave import abi
from planner.venues.aave.reserves import Reserve

Kind = Literal["deposit", "withdraw", "transfer_in", "transfer_out"]


@dataclass(frozen=True)
class Movement:
    kind: Kind
    assets: int
    # Only a transfer's log has it.
    scaled: int | None = None


def movement(log: Log, reserve: Reserve, holder: str) -> Movement | None:
    """What a liquidation takes, or a repayment with aTokens, never reaches the wallet."""
    own = address_topic(holder)
    if len(log.topics) < 3:
        return None
    event, first, second = log.topics[:3]
    if log.address == reserve.vault and event == abi.BALANCE_TRANSFER_TOPIC:
        scaled, index = log.word(0), log.word(1)
        if not scaled or (first == own) == (second == own):
            return None
        kind: Kind = "transfer_out" if first == own else "transfer_in"
        return Movement(kind, (scaled * index + abi.RAY // 2) // abi.RAY, scaled)
    if log.address != reserve.pool or first != address_topic(reserve.asset):
        return None
    if event == abi.LIQUIDATION_TOPIC:
        # A liquidator who takes the aTokens themselves leaves a transfer's log.
        burnt = log.topics[3] == own and not log.word(3)
        return Movement("transfer_out", log.word(1)) if burnt else None
    found = {
        abi.SUPPLY_TOPIC: Movement("deposit", log.word(1)),
        abi.WITHDRAW_TOPIC: Movement("withdraw", log.word(0)),
        abi.REPAY_TOPIC: Movement("transfer_out", log.word(0)) if log.word(1) else None,
    }
    return found.get(event) if second == own else None
