"""The program's accounts, read from their bytes."""

import struct
from dataclasses import dataclass
from typing import Literal, get_args

from planner.chains.solana.programs import address_of
from planner.chains.solana.records import AccountInfo
from planner.errors import WetinkError
from planner.venues.pnl.intents import Side

MARKET_TAG = bytes.fromhex("dbbed53700e3c69a")
POSITION_TAG = bytes.fromhex("aabc8fe47a40f7d0")
TREASURY_TAG = bytes.fromhex("eeef7bee5901a8fd")
MARKET_BYTES, POSITION_BYTES = 480, 136
# Of a market's founder, and of a position's user.
WALLET_OFFSET = 8
SHARES_OFFSET: dict[Side, int] = {"yes": 72, "no": 80}
OTHER: dict[Side, Side] = {"yes": "no", "no": "yes"}
FIGURES, POSITION = struct.Struct("<7QqBB"), struct.Struct("<40x32s3Q?")
# After the mint: the platform's tokens and a flag, and then the voters' tokens.
VOTER_TOKENS = struct.Struct("<9xQ")
DAY = 86_400
# The year 3000, after which no date can be shown.
LAST_EXPIRY = 32_503_680_000

Resolution = Literal["unresolved", "yes_won", "no_won", "refund"]


@dataclass(frozen=True)
class Market:
    address: str
    # What the account itself holds, from which a claim in SOL is paid.
    lamports: int
    founder: str
    target: int
    pool: int
    distribution: int
    # The two sides of the curve that prices shares.
    reserves: dict[Side, int]
    shares: dict[Side, int]
    expiry: int
    # The founder has lifted the cap on a full pool.
    funding: bool
    resolution: Resolution
    mint: str | None
    voter_tokens: int

    @property
    def room(self) -> int | None:
        """What the pool can still take. None when it has no cap."""
        return None if self.funding else max(0, self.target - self.pool)

    @property
    def closable_at(self) -> int:
        """From then its founder can close it, once it is resolved and holds next to no SOL."""
        return self.expiry + 30 * DAY


@dataclass(frozen=True)
class Position:
    market: str
    lamports: int
    shares: dict[Side, int]
    # With fees.
    invested: int
    claimed: bool

    @property
    def side(self) -> Side:
        return "no" if self.shares["no"] else "yes"


def is_tagged(account: AccountInfo | None, program: str, tag: bytes) -> bool:
    return account is not None and account.owner == program and account.data.startswith(tag)


def market_in(address: str, account: AccountInfo, program: str) -> Market | None:
    """None for anything else, and for a market whose layout is not the one that is known."""
    if not is_tagged(account, program, MARKET_TAG):
        return None
    data = account.data
    try:
        at = _after_string(data, WALLET_OFFSET + 32)
        figures = FIGURES.unpack_from(data, at)
        target, pool, distribution, yes_pool, no_pool, yes, no, expiry, phase, result = figures
        at = _after_string(data, at + FIGURES.size)
        mint = data[at + 1 : at + 33] if data[at] else b""
        (voter_tokens,) = VOTER_TOKENS.unpack_from(data, at + 1 + len(mint))
        resolution = get_args(Resolution)[result]
    except (struct.error, IndexError):
        return None
    if phase > 1 or data[at] > 1 or not (0 < expiry < LAST_EXPIRY and yes_pool and no_pool):
        return None
    return Market(
        address=address,
        lamports=account.lamports,
        founder=address_of(data[WALLET_OFFSET : WALLET_OFFSET + 32]),
        target=target,
        pool=pool,
        distribution=distribution,
        reserves={"yes": yes_pool, "no": no_pool},
        shares={"yes": yes, "no": no},
        expiry=expiry,
        funding=bool(phase),
        resolution=resolution,
        mint=address_of(mint) if mint else None,
        voter_tokens=voter_tokens,
    )


def position_in(account: AccountInfo | None, program: str) -> Position | None:
    """Anyone can send SOL to the address of a position that has not been opened."""
    if not (account and is_tagged(account, program, POSITION_TAG)):
        return None
    if len(account.data) < POSITION.size:
        message = "A position of PNL's is laid out in a way that Wetink does not know."
        raise WetinkError("read_failed", message, "PNL's program may have changed.")
    market, yes, no, invested, claimed = POSITION.unpack_from(account.data)
    return Position(address_of(market), account.lamports, {"yes": yes, "no": no}, invested, claimed)


def _after_string(data: bytes, at: int) -> int:
    return at + 4 + int.from_bytes(data[at : at + 4], "little")
