"""Voting, claiming, pitching and taking a username."""

import hashlib
from collections.abc import Sequence
from typing import Literal

from planner.config.catalog import Chain
from planner.core.intent import Direction, Intent, VenueIntent
from planner.core.step import Step, effects_of
from planner.values import Frozen, Token

Side = Literal["yes", "no"]
Category = Literal[
    "DeFi", "NFT", "Gaming", "DAO", "AI/ML", "Infrastructure", "Social", "Meme", "Creator",
    "Healthcare", "Science", "Education", "Finance", "Commerce", "Real Estate", "Energy", "Media",
    "Manufacturing", "Mobility", "Other",
]  # fmt: skip
Kind = Literal["Protocol", "Application", "Platform", "Service", "Tool"]
Stage = Literal["Idea", "Prototype", "MVP", "Beta", "Production", "Scaling", "Launched"]


def idea_words(market: str, name: str | None) -> str:
    return f"“{name}”" if name else f"the idea {market[:4]}…{market[-4:]}"


class PnlIntent(VenueIntent):
    def measured_in(self, actions: Sequence[Step]) -> list[Token]:
        return [effect.token for effect in effects_of(actions) if effect.kind == "spend"]

    def unlisted(self, chain: Chain) -> list[str]:
        # Only the program that the config names is ever called.
        return []


class ChallengeIntent(PnlIntent):
    """A request to PNL's site, which takes the wallet's signature over a challenge."""

    @property
    def dedupe_key(self) -> str:
        # Doing it twice is the same as doing it once.
        return ""

    def direction(self, *, begun: bool) -> Direction:
        return "neutral"

    @property
    def advice_while_posted(self) -> str:
        return "PNL has the signed request, and answers within a minute."


class MarketIntent(PnlIntent):
    market: str
    # What PNL's site called it, made harmless. It is only ever shown.
    name: str | None

    @property
    def idea(self) -> str:
        return idea_words(self.market, self.name)


class VoteIntent(MarketIntent):
    handler = "planner.venues.pnl.vote:VoteHandler"

    action: Literal["vote"] = "vote"
    side: Side
    amount: int

    @property
    def title(self) -> str:
        return f"Vote {self.side.upper()} on {self.idea}"

    @property
    def dedupe_key(self) -> str:
        return f"vote:{self.market}:{self.side}:{self.amount}"

    def excludes(self, other: Intent) -> str | None:
        if not isinstance(other, VoteIntent) or other.side == self.side:
            return None
        only_one = f"A wallet can vote on only one side of {self.idea}."
        return only_one if other.market == self.market else None

    def direction(self, *, begun: bool) -> Direction:
        return "adds_risk"


class IdeaClaimIntent(MarketIntent):
    handler = "planner.venues.pnl.claim:ClaimHandler"

    action: Literal["idea_claim"] = "idea_claim"

    @property
    def title(self) -> str:
        return f"Claim from {self.idea}"

    @property
    def verb(self) -> str:
        return "claim"

    @property
    def dedupe_key(self) -> str:
        # A claim deletes the position, so a second one can pay nothing and cost only its fee.
        return ""

    def direction(self, *, begun: bool) -> Direction:
        return "exit"


class ClaimNoticeIntent(ChallengeIntent, MarketIntent):
    """Telling PNL's site of a claim, which it does not see on the chain by itself."""

    handler = "planner.venues.pnl.claim_notice:ClaimNoticeHandler"

    action: Literal["idea_claim_notice"] = "idea_claim_notice"
    # The site's id of the market.
    listing: str
    transaction: str
    # What it paid in SOL, which is nothing when it paid a token.
    lamports: int

    @property
    def title(self) -> str:
        return f"Tell PNL of your claim from {self.idea}"

    @property
    def verb(self) -> str:
        return "tell PNL"


class Pitch(Frozen):
    name: str
    description: str
    symbol: str
    category: Category
    kind: Kind
    stage: Stage
    team_size: int
    # In lamports.
    target: int
    days: int


class PitchIntent(PnlIntent):
    handler = "planner.venues.pnl.pitch:PitchHandler"

    action: Literal["idea_pitch"] = "idea_pitch"
    pitch: Pitch

    @property
    def title(self) -> str:
        return "Send a pitch to PNL as a draft"

    @property
    def verb(self) -> str:
        return "send the draft"

    @property
    def dedupe_key(self) -> str:
        return f"pitch:{hashlib.sha256(self.pitch.name.casefold().encode()).hexdigest()[:32]}"

    def direction(self, *, begun: bool) -> Direction:
        return "neutral"

    @property
    def advice_while_posted(self) -> str:
        return (
            "Show the user the link in `pitch`, where they publish it. Do not pitch it again. It "
            "may take hours, so say so and stop waiting. An unused draft expires by itself."
        )


class UsernameIntent(ChallengeIntent):
    handler = "planner.venues.pnl.username:UsernameHandler"

    action: Literal["pnl_username"] = "pnl_username"
    username: str

    @property
    def title(self) -> str:
        return f"Take the username “{self.username}” on PNL"

    @property
    def verb(self) -> str:
        return "take the name"


INTENTS = (VoteIntent, IdeaClaimIntent, ClaimNoticeIntent, PitchIntent, UsernameIntent)
