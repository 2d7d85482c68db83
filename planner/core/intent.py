"""What was asked. It is resolved once, when preparing: "max" and ENS names never are again."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Annotated, ClassVar, Literal, Self, get_args

from pydantic import BeforeValidator, ConfigDict, SerializeAsAny

from planner import registry
from planner.config.catalog import Chain
from planner.core.step import Effect, Step
from planner.values import Frozen, Token

Direction = Literal["adds_risk", "neutral", "exit"]


@dataclass(frozen=True)
class Asset:
    """A token on one chain."""

    chain_id: int
    token: Token = field(compare=False)
    # A token's symbol depends on who was asked.
    key: str = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "key", self.token.key)


@dataclass(frozen=True)
class LegWords:
    """How a route speaks of one of its legs."""

    noun: str
    milestone: str
    # Of its step, where the step's own would not say enough among others.
    title: str | None = None
    source: str = "your wallet"
    destination: str = "your wallet"
    # The codes of its warnings that hold only if it is the first leg, and only if it is the last.
    if_first: tuple[str, ...] = ()
    if_last: tuple[str, ...] = ()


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

    def is_signers(self, address: str) -> bool:
        """Its own, or one that signs a later leg. For wording only: no policy may rest on it."""
        return self.is_own(address) or any(leg.owner == address for leg in self.legs)

    def signer_on(self, chain_id: int) -> str:
        """Who signs its steps there. It is not the owner on a chain of another family."""
        return self.owner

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
    def payment_keys(self) -> set[tuple[int, str, str, int]]:
        """The chain, token, payee and amount of each payment that is fixed in advance."""
        return set()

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
    def receiver_role(self) -> str | None:
        """What the page calls a receiver that has a part of its own in the plan."""
        return None

    @property
    def advice_while_posted(self) -> str | None:
        """What the agent is told while the venue has its signature, if it is not an order."""
        return None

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

    def excludes(self, other: "Intent") -> str | None:
        """Why it cannot be done as well as `other`, which has the same owner."""
        return None

    def overlaps(self, other: "Intent") -> bool:
        """Whether `other` would do either leg of this again."""
        return any(
            self.chain_id == it.chain_id and self.leg_keys & it.leg_keys for it in other.legs
        )

    def swaps(self, chain: Chain) -> bool:
        return False

    # As a route.

    @property
    def legs(self) -> tuple["Intent", ...]:
        return (self,)

    @property
    def is_route(self) -> bool:
        return len(self.legs) > 1

    def leg_of(self, step: Step) -> "Intent":
        return self

    @property
    def last_chain_id(self) -> int:
        return self.chain_id

    @property
    def crosses(self) -> bool:
        return self.last_chain_id != self.chain_id

    def place_of(self, receipt: Effect) -> str:
        """Where money waits between two legs."""
        return "the wallet"

    # As a leg of a route.

    @property
    def takes(self) -> Token | None:
        """What it can spend of a leg before it."""
        return None

    @property
    def pays(self) -> Asset | None:
        """What a leg after it can spend."""
        return None

    def fed(self, amount: int) -> Self:
        """Sized to spend so much of what it takes, unless its size is fixed."""
        return self

    @property
    def takes_all(self) -> bool:
        return self.fed(1) != self.fed(2)

    @property
    def is_one_for_one(self) -> bool:
        """Whether it pays what it takes, less fees."""
        return False

    @property
    def paid_to(self) -> str:
        if self.receiver == self.owner:
            return "your wallet"
        return f"{self.receiver} ({self.receiver_name})" if self.receiver_name else self.receiver

    @property
    def words(self) -> LegWords:
        return LegWords(self.verb, "done")


class VenueIntent(Intent):
    """One that needs a single venue."""

    venue: str

    @property
    def venue_names(self) -> tuple[str, ...]:
        return (self.venue,)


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


class UnknownIntent(VenueIntent):
    """The intent of a venue that is gone. It is kept whole, listed and exported, and not signed."""

    model_config = ConfigDict(extra="allow")
    handler = "planner.lifecycle.handlers:MissingVenue"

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
