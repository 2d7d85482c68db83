"""One holding over time: its recorded movements, squared with the balances. Pure."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

from planner.core.head import Head
from planner.products.earnings.books import OpenBook
from planner.products.earnings.share_curve import Basis, ShareCurve
from planner.store.ledger import Movement, Record
from planner.store.share_prices import SAMPLE_SECONDS, Sample
from planner.values import Token

OUTWARD = ("withdraw", "transfer_out")
EXCHANGES = ("deposit", "withdraw")
# Rounding makes a smaller amount's ratio a poor price.
LEAST_PRICING_UNITS = 10**6


@dataclass(frozen=True)
class Entry:
    """Shares and assets are negative on the way out."""

    at: int
    block: int
    # A flow's kind, or "unexplained".
    kind: str
    shares: int
    # None until the share price gives it.
    assets: int | None = None
    # What it cost against the vault's own valuation. None where that was not seen.
    fee: int | None = 0
    hash: str | None = None


@dataclass(frozen=True)
class Balance:
    """The shares held in a block."""

    block: int
    shares: int
    # The latest block and time at which shares could have come unseen since the balance before.
    unseen: tuple[int, int]


@dataclass(frozen=True)
class Payment:
    """A reward, or gas."""

    at: int
    token: Token
    amount: int
    hash: str


@dataclass(frozen=True)
class Figures:
    """In the asset: opening + money_in - money_out + gain - fees + unexplained = closing."""

    opening: int
    money_in: int
    money_out: int
    gain: int
    fees: int
    unexplained: int
    closing: int
    # Where no shares were held, no price was needed.
    opening_basis: Basis | None
    closing_basis: Basis | None


class Position:
    def __init__(
        self,
        held: OpenBook,
        head: Head,
        records: Iterable[Record],
        samples: Sequence[Sample],
        balances: Sequence[Balance],
    ) -> None:
        self.held, self.vault, self.asset = held, held.tokens.share.address, held.tokens.asset
        self.gas: list[Payment] = []
        ordered = sorted(records, key=lambda it: (it.block, it.position))
        moved = [(tx, it) for tx in ordered for it in tx.movements if it.vault == self.vault]
        self.rewards = [
            Payment(tx.at, it.token, it.assets or 0, tx.hash) for tx, it in moved if it.token
        ]
        moved = [(tx, it) for tx, it in moved if not it.token]
        priced = held.book.priced_shares
        seen = [each for each in samples if each.block < head.number]
        seen.append(Sample(self.vault, head.timestamp, head.number, held.price))
        fees = [_fee(tx, it, seen, priced) for tx, it in moved]
        points = {
            tx.at: it.assets * priced // it.shares
            for (tx, it), fee in zip(moved, fees, strict=True)
            if it.assets and it.shares and not fee
            if min(it.assets, it.shares) >= LEAST_PRICING_UNITS
        }
        points |= {it.at: it.price for it in seen}
        self.curve = ShareCurve(points, priced)
        entries = [self._entry(tx, it, fee) for (tx, it), fee in zip(moved, fees, strict=True)]
        self.entries = squared(entries, balances)

    def shares_before(self, at: int) -> int:
        return sum(each.shares for each in self.entries if each.at < at)

    def between(self, since: int, until: int) -> list[Entry]:
        return [each for each in self.entries if since <= each.at < until]

    def assets_of(self, entry: Entry) -> int:
        if entry.assets is not None:
            return entry.assets
        worth = self.curve.worth(abs(entry.shares), entry.at)
        return worth if entry.shares > 0 else -worth

    def figures(self, since: int, until: int) -> Figures:
        entries = self.between(since, until)
        first, last = self.shares_before(since), self.shares_before(until)
        opening, closing = self.curve.worth(first, since), self.curve.worth(last, until)
        flows = [self.assets_of(it) for it in entries if it.kind != "unexplained"]
        unexplained = sum(self.assets_of(it) for it in entries if it.kind == "unexplained")
        fees = sum(it.fee or 0 for it in entries)
        return Figures(
            opening=opening,
            money_in=sum(it for it in flows if it > 0),
            money_out=-sum(it for it in flows if it < 0),
            gain=closing - opening - sum(flows) - unexplained + fees,
            fees=fees,
            unexplained=unexplained,
            closing=closing,
            opening_basis=self.curve.price(since)[1] if first else None,
            closing_basis=self.curve.price(until)[1] if last else None,
        )

    def _entry(self, tx: Record, moved: Movement, fee: int | None) -> Entry:
        sign, shares = -1 if moved.kind in OUTWARD else 1, moved.shares
        if shares is None:
            price = self.curve.price(tx.at)[0]
            shares = (moved.assets or 0) * self.curve.priced_shares // max(price, 1)
        assets = None if moved.assets is None else sign * moved.assets
        return Entry(tx.at, tx.block, moved.kind, sign * shares, assets, fee, tx.hash)


def squared(entries: Sequence[Entry], balances: Sequence[Balance]) -> list[Entry]:
    """Adds what the balances show and the entries do not, so that it earns nothing in doubt:
    such shares come as late, and go as early, as they could have."""
    done: list[Entry] = []
    block, shares = -1, 0
    for balance in balances:
        part = [each for each in entries if block < each.block <= balance.block]
        # No entry can spend shares that were not there.
        covered, held = [], shares
        for each in part:
            if (short := -each.shares - held) > 0:
                covered.append(_unexplained(each, short))
            covered.append(each)
            held += each.shares + max(short, 0)
        if (extra := balance.shares - held) > 0:
            unseen_block, at = balance.unseen
            place = sum(each.block <= unseen_block for each in covered)
            covered.insert(place, Entry(at, unseen_block, "unexplained", extra))
        elif extra:
            running = list(accumulate((each.shares for each in covered), initial=shares))
            place = max((at + 1 for at, it in enumerate(running) if it < -extra), default=0)
            covered.insert(place, _unexplained([*done, *covered][len(done) + place - 1], extra))
        done += covered
        block, shares = balance.block, balance.shares
    return done


def _unexplained(beside: Entry, shares: int) -> Entry:
    return replace(beside, kind="unexplained", shares=shares, assets=None, fee=0, hash=None)


def _fee(tx: Record, moved: Movement, seen: Sequence[Sample], priced: int) -> int | None:
    """Against the price in the hour before. The next price seen must bear that out, or a harvest
    or a loss in between would pass for a fee. `seen` ends with the newest block's."""
    if moved.kind not in EXCHANGES or moved.shares is None or moved.assets is None:
        return 0
    place = bisect_right(seen, tx.block - 1, key=lambda it: it.block)
    if not place or tx.at - seen[place - 1].at > SAMPLE_SECONDS:
        return None
    sign = 1 if moved.kind == "deposit" else -1
    before, after = (
        max(0, sign * (moved.assets - moved.shares * it.price // priced))
        for it in seen[place - 1 : place + 1]
    )
    if after < before and seen[place].at - tx.at > SAMPLE_SECONDS:
        return None
    return min(before, after)
