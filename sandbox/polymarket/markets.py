"""The fictional markets, and the house's book in each."""

from dataclasses import dataclass, field
from decimal import Decimal

from eth_utils.crypto import keccak

UNIT = 10**6
OUTCOMES = ("Yes", "No")
TAGS = {"weather": 84, "sports": 1, "science": 74}
LEAGUES = {"wta": 10366, "nba": 10345}
# Bits 40 to 103 of a v2 position id are zero, and its last byte is the outcome.
V2_ZERO_BITS = (2**64 - 1) << 40 | 0xFF

Number = str | int | Decimal
# Shares on offer, in base units, by price.
Levels = dict[Decimal, int]


def units(amount: Number) -> int:
    return int(Decimal(amount) * UNIT)


def whole(amount: int) -> Decimal:
    return Decimal(amount) / UNIT


def text(number: Decimal) -> str:
    return f"{number.normalize():f}"


def levels(*offers: tuple[Number, Number]) -> Levels:
    return {Decimal(price): units(shares) for price, shares in offers}


@dataclass
class Market:
    id: int
    slug: str
    question: str
    tag: str
    days_left: int
    volume: int
    liquidity: int
    version: str = "v1"
    neg_risk: bool = False
    tick: Decimal = Decimal("0.01")
    fee_rate: Decimal = Decimal(0)
    fee_exponent: int = 1
    min_size: int = 5
    # The slug of the event that it is in, if that is not its own.
    event: str | None = None
    # Whether that event may still gain outcomes.
    augmented: bool = False
    # For a game: its league, and when it starts.
    league: str | None = None
    starts_at: int | None = None
    # Over a week, where that is not five times the day's.
    week_volume: int | None = None
    # Only strangers can trade a market that the contracts do not know.
    on_chain: bool = True
    # The price of Yes from each of these times on.
    past_prices: dict[int, Decimal] = field(default_factory=dict)
    archived: bool = False
    # Whether the Data API can say which outcome a token is.
    labelled: bool = True
    # The Yes book. The No book is its mirror: a bid for Yes at 0.4 is an ask for No at 0.6.
    bids: Levels = field(default_factory=dict)
    asks: Levels = field(default_factory=dict)
    # What a share of each outcome pays, once the market is resolved.
    payouts: tuple[Decimal, Decimal] | None = None

    @property
    def condition(self) -> bytes:
        digest = keccak(text=self.slug)
        if self.version == "v2":
            return (int.from_bytes(digest) & ~V2_ZERO_BITS).to_bytes(32)
        return digest

    @property
    def condition_id(self) -> str:
        return "0x" + self.condition.hex()

    @property
    def ctf_ids(self) -> list[int]:
        return [int.from_bytes(keccak(self.condition + index.to_bytes(32))) for index in (0, 1)]

    @property
    def token_ids(self) -> list[int]:
        if self.version == "v2":
            return [int.from_bytes(self.condition) | index for index in (0, 1)]
        return self.ctf_ids

    def offers(self, outcome: int, *, asks: bool) -> list[tuple[Decimal, int]]:
        """One side of an outcome's book, best price first."""
        side = self._side(outcome, asks)
        seen = [(1 - price if outcome else price, size) for price, size in side.items() if size]
        return sorted(seen, reverse=not asks)

    def take(self, outcome: int, price: Decimal, shares: int, *, asks: bool) -> None:
        self._side(outcome, asks)[1 - price if outcome else price] -= shares

    def best(self, outcome: int, *, asks: bool) -> Decimal:
        offers = self.offers(outcome, asks=asks)
        return offers[0][0] if offers else Decimal(asks)

    def price(self, outcome: int) -> Decimal:
        if self.payouts:
            return self.payouts[outcome]
        return (self.best(outcome, asks=True) + self.best(outcome, asks=False)) / 2

    def fee(self, shares: int, price: Decimal) -> int:
        return int(shares * self.fee_rate * (price * (1 - price)) ** self.fee_exponent)

    def _side(self, outcome: int, asks: bool) -> Levels:
        return self.asks if asks != bool(outcome) else self.bids


def opening_markets() -> dict[str, Market]:
    markets = [
        Market(
            id=501,
            slug="rain",
            question="Will it rain in Port Quillon on Lantern Day?",
            tag="weather",
            days_left=2,
            volume=250_000,
            liquidity=80_000,
            fee_rate=Decimal("0.05"),
            bids=levels(("0.50", 100), ("0.49", 200), ("0.47", 500)),
            asks=levels(("0.52", 100), ("0.53", 200), ("0.55", 500)),
        ),
        Market(
            id=502,
            slug="cup",
            question="Will the Harbour Otters win the Tidewater Cup?",
            tag="sports",
            days_left=30,
            volume=900_000,
            liquidity=300_000,
            neg_risk=True,
            fee_rate=Decimal("0.05"),
            bids=levels(("0.30", 1000), ("0.29", 2000)),
            asks=levels(("0.31", 1000), ("0.32", 2000)),
        ),
        Market(
            id=503,
            slug="comet",
            event="sightings",
            question="Will Comet Vesper be visible to the naked eye?",
            tag="science",
            days_left=90,
            volume=60_000,
            liquidity=40_000,
            version="v2",
            tick=Decimal("0.001"),
            bids=levels(("0.120", 2000), ("0.118", 5000)),
            asks=levels(("0.125", 2000), ("0.130", 5000)),
        ),
        Market(
            id=504,
            slug="moth",
            event="sightings",
            question="Will the glass moth be sighted on Mount Orrel?",
            tag="science",
            days_left=200,
            volume=40,
            liquidity=15,
            bids=levels(("0.20", 10)),
            asks=levels(("0.60", 10)),
        ),
        Market(
            id=505,
            slug="frost",
            question="Will Lake Imbrel freeze before the harvest fair?",
            tag="weather",
            days_left=-10,
            volume=0,
            liquidity=0,
            payouts=(Decimal(1), Decimal(0)),
        ),
    ]
    return {market.slug: market for market in markets}
