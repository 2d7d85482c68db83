"""What every read of a chain begins with: its newest block, and the kind of an account."""

from dataclasses import dataclass
from typing import Literal

# A smart account that is not yet deployed looks like a key.
AccountKind = Literal["key", "delegated", "safe", "contract"]


@dataclass(frozen=True)
class Head:
    number: int
    timestamp: int
    # What the account that the reads were made for holds of the chain's own coin.
    native_balance: int
    # When it was read, with this computer's clock put right by the chain's.
    read_at: int = 0

    @property
    def now(self) -> int:
        """The chain's time. A quiet chain's last block is old."""
        return max(self.timestamp, self.read_at)


@dataclass(frozen=True)
class Account:
    kind: AccountKind
    # How many of a Safe's owners must sign.
    threshold: int = 1
