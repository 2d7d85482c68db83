"""What the chain has shown of a plan's steps."""

from typing import Literal

from pydantic import Field

from planner.core.build import Fee
from planner.core.effects import Observation
from planner.core.step import Step
from planner.core.warnings import PlanWarning
from planner.values import Frozen


class Settlement(Frozen):
    """What one mined transaction did to one step."""

    step: Step
    # None when the prepared call was sent by other means.
    attempt_id: str | None
    result: Literal["succeeded", "reverted", "cancelled", "replaced"]
    reason: str | None = None
    hash: str | None
    # The safeTxHash or userOpHash.
    alias: str | None = None
    # With the chain and the hash, the evidence. It is negative for a call that left no log, and
    # None for a transaction that merely took the step's nonce.
    log_index: int | None
    block_number: int
    block_hash: str
    block_time: int | None = None
    # Set when the owner's own key sent the transaction.
    nonce: int | None = None
    route: str = "direct"
    # The account made other calls along with it, whose transfers may be among the observations.
    shared: bool = False
    gas_paid: int | None = None
    observations: tuple[Observation, ...] = ()
    warnings: tuple[PlanWarning, ...] = ()
    # What a relayed step really cost.
    fees: tuple[Fee, ...] = ()
    final: bool = False


class UnknownWrapper(Frozen):
    """A transaction that shows a step's effects, and that we cannot prove to be the plan's."""

    hash: str
    block_number: int
    block_hash: str
    observations: tuple[Observation, ...]
    final: bool = False
    # None for the plan's own chain.
    chain_id: int | None = None
    # Set when it shows all that this attempt asked for, but not who sent it.
    attempt_id: str | None = Field(default=None, exclude_if=lambda it: it is None)

    @property
    def equal_amount(self) -> str:
        """Across a bridge, this transaction shows only that the money left."""
        arrived = any(seen.effect.kind == "receive" for seen in self.observations)
        return f"An equal amount {'reached' if arrived else 'left for'} the recipient"

    def describe(self) -> str:
        if self.attempt_id:
            return (
                f"{self.equal_amount} in {self.hash}. The chain does not show "
                "who paid it, so it may be someone else's. The wallet's history will tell: do not "
                "send it again before you have looked there. If it lists this request, give your "
                "agent the hash that the wallet shows."
            )
        effects = "; ".join(seen.describe() for seen in self.observations)
        if not effects:
            return (
                f"{self.hash} may have made a payment of this plan, but neither its logs nor "
                "the balances prove it. Do not send it again: ask the receiver, or look it up."
            )
        return (
            f"{self.hash} uses a wrapper that Wetink cannot take apart, so it cannot be proven "
            f"to be this plan's. Its logs show {effects}. Do not send it again: check the "
            "positions."
        )
