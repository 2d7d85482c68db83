"""What a vote buys and what a claim pays, worked out as the program does. Divisions round down."""

from dataclasses import dataclass

from planner.chains.solana import SPEC as SOLANA
from planner.core.payments import exactly
from planner.text import moment, rounded
from planner.values import BPS, ZERO_ADDRESS, Token, less
from planner.venues.pnl.accounts import OTHER, Market, Position
from planner.venues.pnl.intents import Side

SOL = Token(address=ZERO_ADDRESS, symbol="SOL", decimals=SOLANA.coin_decimals)
FEE_BPS, WIN_FEE_BPS = 150, 500
LEAST_VOTE, LEAST_RESERVE = 10_000_000, 10_000_000
TOKEN_DECIMALS = 6


@dataclass(frozen=True)
class Purchase:
    paid: int
    fee: int
    shares: int

    @property
    def net(self) -> int:
        return self.paid - self.fee


@dataclass(frozen=True)
class Reward:
    """`why` is in full sentences, and says why there is none when `amount` is 0."""

    why: str
    amount: int = 0
    token: Token = SOL


def shares_of(market: str, side: Side) -> Token:
    """They are a counter in the position, which is shown like a token."""
    return Token(address=market, symbol=f"{side.upper()} shares", decimals=SOL.decimals)


def purchase(market: Market, side: Side, amount: int) -> Purchase:
    paid, net = amount, amount - amount * FEE_BPS // BPS
    if market.room is not None and net > market.room:
        paid, net = market.room * BPS // (BPS - FEE_BPS), market.room
    return Purchase(paid, paid - net, shares_for(market, side, net))


def shares_for(market: Market, side: Side, net: int) -> int:
    own, other = market.reserves[side], market.reserves[OTHER[side]]
    return own - own * other // (other + net)


def refund(invested: int) -> int:
    return less(invested, FEE_BPS)


def winnings(vault: int, shares: int, all_shares: int) -> int:
    """What NO shares get of a vault that holds so much."""
    return _part(vault - vault * WIN_FEE_BPS // BPS, shares, all_shares)


def reward(market: Market, position: Position | None) -> Reward:
    if position is None:
        return Reward("This wallet holds no vote on it. A vote that was claimed leaves no record.")
    if position.claimed:
        return Reward("This vote has been claimed already.")
    if market.resolution == "unresolved":
        return Reward(
            "The market is not resolved. Someone has to resolve it on PNL's site, which anyone may "
            f"do from {moment(market.expiry)}."
        )
    found = _resolved(market, position)
    if found.token.is_native and found.amount > market.lamports:
        owed = f"{found.why} That is {exactly(SOL, found.amount)}"
        return Reward(f"{owed}, but the market holds only {exactly(SOL, market.lamports)}.")
    return found


def closing_words(market: Market) -> str:
    """For tokens that are owed."""
    return (
        f"From {moment(market.closable_at)} the founder can close the market, and tokens that are "
        "unclaimed then are lost."
    )


def _resolved(market: Market, position: Position) -> Reward:
    if market.resolution == "refund":
        why = (
            "The pool did not fill, or the sides tied, so the "
            f"{exactly(SOL, position.invested)} that you paid comes back, less PNL's fee of 1.5%."
        )
        return Reward(why, refund(position.invested))
    won: Side = "yes" if market.resolution == "yes_won" else "no"
    if not (held := position.shares[won]):
        return Reward(
            f"{won.upper()} won and you voted {OTHER[won].upper()}, so the vote and its rent are "
            "lost."
        )
    shares, every = shares_of(market.address, won), market.shares[won]
    part = f"{won.upper()} won. You hold {rounded(held, shares.decimals)} of {shares.show(every)}"
    if won == "no":
        why = f"{part}, which divide {SOL.show(market.distribution)} between them."
        return Reward(why, _part(market.distribution, held, every))
    if market.mint is None:
        return Reward(f"{part}, but the market has no token to pay with.")
    # Its founder chose its symbol, which could be that of a token with real value.
    token = Token(address=market.mint, symbol="idea tokens", decimals=TOKEN_DECIMALS)
    why = f"{part}, which divide {token.show(market.voter_tokens)} between them, and no SOL."
    return Reward(why, _part(market.voter_tokens, held, every), token)


def _part(whole: int, shares: int, all_shares: int) -> int:
    return whole * shares // all_shares if all_shares else 0
