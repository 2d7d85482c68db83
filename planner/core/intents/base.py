"""What every intent answers for itself."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Literal

from planner.config.catalog import Chain
from planner.core.step import Step
from planner.values import Frozen, Token

Direction = Literal["adds_risk", "neutral", "exit"]


class Intent(Frozen):
    """What the policy depends on has no default, so that a new intent cannot fail open."""

    chain_id: int
    owner: str
    receiver: str
    receiver_name: str | None = None
    slippage_bps: int = 0

    def is_own(self, address: str) -> bool:
        return address == self.owner

    @property
    @abstractmethod
    def title(self) -> str: ...

    @property
    @abstractmethod
    def dedupe_key(self) -> str:
        """Equal for two intents that a person would call the same request. Empty for none."""

    @abstractmethod
    def direction(self, *, begun: bool) -> Direction:
        """Only what adds risk, or pays someone else, draws on the cap and the budget."""

    @abstractmethod
    def measured_in(self, actions: Sequence[Step]) -> list[Token]:
        """The tokens in which the policy may measure these steps, the best first."""

    @abstractmethod
    def unlisted(self, chain: Chain) -> list[str]:
        """The contracts that it would call, and that the config does not list."""

    @property
    def entered_vault(self) -> str | None:
        return None

    @property
    def staked_vault(self) -> str | None:
        return None

    @property
    def vaults_passed(self) -> tuple[tuple[str, str], ...]:
        """Each venue's name and vault, in the order in which the money meets them."""
        return ()

    @property
    def leg_keys(self) -> set[tuple[str, object]]:
        """What each leg does, whatever its size."""
        return set()

    @property
    def first_leg(self) -> str:
        """What a sentence calls the step whose payout the next leg spends."""
        return "withdrawal"

    def overlaps(self, other: "Intent") -> bool:
        """Whether `other` would do either leg of this again."""
        return self.chain_id == other.chain_id and bool(self.leg_keys & other.leg_keys)

    def swaps(self, chain: Chain) -> bool:
        return False
