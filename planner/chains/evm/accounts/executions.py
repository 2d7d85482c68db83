"""What a transaction does for the owner, whichever account route it took."""

from dataclasses import dataclass

from planner.chains.evm.abi.records import Log
from planner.values import Call


@dataclass(frozen=True)
class Execution:
    """Calls that the owner's account made, or will make, with their own result and logs."""

    route: str
    calls: tuple[Call, ...]
    # None while pending.
    succeeded: bool | None
    logs: tuple[Log, ...] = ()
    # What the owner paid for gas in the chain's coin, where that is known.
    fee: int | None = None
    # The wrapper succeeds even if a call in it fails, so only the call's effects can vouch for it.
    lenient: bool = False
    # False when the calls were only found among a relay's bytes, which prove nothing by themselves.
    vouched: bool = True
    # Whether a failure used up its nonce or authorisation. If not, it can still be mined.
    conclusive: bool = True
    # The safeTxHash or userOpHash, which a wallet may return in place of the transaction's hash.
    alias: str | None = None
