"""What was asked. It is resolved once, when preparing: "max" and ENS names never are again."""

from abc import abstractmethod
from collections.abc import Sequence
from functools import cache
from typing import Annotated, ClassVar, Literal, Self, get_args

from pydantic import BeforeValidator, ConfigDict, SerializeAsAny

from planner import registry
from planner.config.catalog import Chain
from planner.core.step import Step
from planner.values import Frozen, Token

Direction = Literal["adds_risk", "neutral", "exit"]


class Intent(Frozen):
    """What the policy depends on has no default, so that a new intent cannot fail open."""

    # Its `IntentHandler`, as "module:class".
    handler: ClassVar[str]

    chain_id: int
    owner: str
    receiver: str
    receiver_name: str | None = None
    slippage_bps: int = 0
    # No two classes share one, since it tells stored intents apart.
    action: str

    def is_own(self, address: str) -> bool:
        return address in (self.owner, self.venue_wallet)

    @property
    def payees(self) -> dict[str, str | None]:
        """Each address that it is meant to pay, with the label or ENS name that was typed."""
        return {self.receiver: self.receiver_name}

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

    @property
    def steps_share_money(self) -> bool:
        """Whether each later step carries on the money of the first. If not, their sizes add up."""
        return True

    @abstractmethod
    def measured_in(self, actions: Sequence[Step]) -> list[Token]:
        """The tokens in which the policy may measure these steps, the best first."""

    @abstractmethod
    def unlisted(self, chain: Chain) -> list[str]:
        """The contracts that it would call, and that the config does not list."""

    @property
    @abstractmethod
    def venue_names(self) -> tuple[str, ...]:
        """The venues that it needs, in the order in which the money meets them."""

    @property
    def settled_by(self) -> str:
        """The venue that takes its signed messages, or relays its last step."""
        return self.venue_names[-1]

    @property
    def verb(self) -> str:
        return self.action.replace("_", " ")

    @property
    def venue_wallet(self) -> str | None:
        """The wallet that the venue keeps for the owner."""
        return None

    @property
    def moved_from(self) -> str | None:
        """The vault that it leaves for another."""
        return None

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


class ResizableIntent(Intent):
    """One that can be offered again in a smaller size, when a limit halts it."""

    amount: int | None

    @property
    @abstractmethod
    def unit(self) -> Token:
        """The token that `amount` counts."""

    @abstractmethod
    def with_amount(self, amount: int) -> Self: ...

    @abstractmethod
    def arguments(self, replaces: str | None) -> dict[str, object]:
        """Those of its prepare tool, beside the chain, the amount and the receiver."""


class UnknownIntent(Intent):
    """The intent of a venue that is gone. It is kept whole, listed and exported, and not signed."""

    model_config = ConfigDict(extra="allow")
    handler = "planner.lifecycle.handlers:MissingVenue"

    venue: str

    @property
    def title(self) -> str:
        return f"{self.verb.capitalize()} on {self.venue}"

    @property
    def dedupe_key(self) -> str:
        return ""

    def direction(self, *, begun: bool) -> Direction:
        return "adds_risk"

    def measured_in(self, actions: Sequence[Step]) -> list[Token]:
        return []

    def unlisted(self, chain: Chain) -> list[str]:
        return []

    @property
    def venue_names(self) -> tuple[str, ...]:
        return (self.venue,)


@cache
def classes_by_action() -> dict[str, type[Intent]]:
    pairs = [
        (action, each)
        for each in registry.intent_classes()
        for action in get_args(each.model_fields["action"].annotation)
    ]
    assert len(dict(pairs)) == len(pairs), "two intents share an action"
    return dict(pairs)


def _of_its_class(stored: object) -> object:
    if not isinstance(stored, dict):
        return stored
    return classes_by_action().get(stored.get("action", ""), UnknownIntent).model_validate(stored)


BY_ACTION = BeforeValidator(_of_its_class)
StoredIntent = Annotated[SerializeAsAny[Intent], BY_ACTION]
