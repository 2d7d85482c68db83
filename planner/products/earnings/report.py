"""Positions as figures for a period, in their assets and in dollars."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from planner.products.earnings.account import Account, Accounts
from planner.products.earnings.position import Figures, Payment, Position
from planner.products.earnings.results import Earnings, EarningsTotal, PositionEarnings
from planner.products.vaults.reads.scan import distinct, known_dollars, to_cent
from planner.products.vaults.reads.scan import dollars as in_dollars
from planner.text import decimal, moment, timestamp
from planner.toolkit.common import amount
from planner.values import Token

EARNED = {"yield": 1, "fees": -1, "rewards": 1, "gas": -1}
BALANCED = {"opening": 1, "money_in": 1, "money_out": -1, "yield": 1, "fees": -1, "unexplained": 1}
# A venue that reports no shares leaves this much of the asset to rounding.
DUST_UNITS = 10


@dataclass(frozen=True)
class Part:
    """An amount that counts towards one of the total's figures, at one time's dollar price."""

    figure: str
    token: Token
    amount: int
    at: int


@dataclass(frozen=True)
class Point:
    at: int
    value: int | None
    earned: int | None


async def earnings(accounts: Accounts) -> Earnings:
    await asyncio.gather(*(_load_prices(it, [it.until]) for it in accounts.read))
    rows, valued = [], []
    for account in accounts.read:
        for position in account.positions:
            if parts := list(_parts(account, position, account.until)):
                own = _valued(account, parts)
                rows.append(_row(account, position, own, named=accounts.several_wallets))
                valued += own
                _name_doubts(account, position)
    sources: dict[str, set[str]] = defaultdict(set)
    for account in accounts.read:
        for symbol, its in account.dollars.sources.items():
            sources[symbol] |= its
    gaps = [each for it in accounts.read for each in (*it.gaps, *it.dollars.gaps)]
    return Earnings(
        since=timestamp(accounts.period.since),
        until=timestamp(accounts.period.until or accounts.now),
        total=_total(valued, whole=_is_whole(accounts)),
        positions=rows,
        price_sources={symbol: "; ".join(sorted(its)) for symbol, its in sources.items()},
        complete=not (gaps or accounts.unread),
        gaps=distinct([*accounts.unread, *gaps]),
    )


async def over_time(accounts: Accounts, steps: int) -> list[Point]:
    """The value, and what was earned so far, at even steps from when there was first anything."""
    held = [(it, position) for it in accounts.read for position in it.positions]
    begun = [position.entries[0].at + 1 for _, position in held if position.entries]
    end = max(it.until for it in accounts.read)
    start = max(accounts.period.since, min(begun, default=end))
    if start >= end or not _is_whole(accounts):
        return []
    times = sorted({start + (end - start) * step // steps for step in range(steps + 1)})
    await asyncio.gather(
        *(_load_prices(it, [min(at, it.until) for at in times]) for it in accounts.read)
    )
    points = []
    for at in times:
        valued = [
            each
            for account, position in held
            for each in _valued(account, _parts(account, position, min(at, account.until)))
        ]
        points.append(Point(at, _sum(valued, {"closing": 1}), _sum(valued, EARNED)))
    return points


def _name_doubts(account: Account, position: Position) -> None:
    figures, asset = position.figures(account.since, account.until), position.asset
    for entry in position.between(account.since, account.until):
        worth = abs(position.assets_of(entry))
        if entry.kind == "unexplained" and worth > DUST_UNITS:
            way = "came in" if entry.shares > 0 else "left"
            reason = (
                f"Shares worth about {asset.show(worth)} {way} with no record that Wetink could "
                "find. That is not counted as a gain or a loss."
            )
            account.note(reason, position.vault)
    ends = ((figures.opening_basis, account.since), (figures.closing_basis, account.until))
    for basis, at in ends:
        lacking = f"Its share price on {moment(at)}"
        if basis == "interpolated":
            reason = f"{lacking} is an estimate, from the prices before and after."
            account.note(reason, position.vault)
        elif basis == "missing":
            reason = f"{lacking} is unknown, so the yield counts only from the first known price."
            account.note(reason, position.vault)


def _is_whole(accounts: Accounts) -> bool:
    return not (accounts.unread or any(it.books.gaps for it in accounts.read))


async def _load_prices(account: Account, ends: Sequence[int]) -> None:
    wanted = {
        (part.token, part.at)
        for position in account.positions
        for end in ends
        for part in _parts(account, position, end)
    }
    await account.dollars.load(wanted, account.transaction_times)


def _parts(account: Account, position: Position, until: int) -> Iterator[Part]:
    """Yield and fees are valued at the end, and all else at its own time."""
    since, asset = account.since, position.asset
    figures = position.figures(since, until)
    parts = [
        Part("opening", asset, figures.opening, since),
        Part("yield", asset, figures.gain, until),
        Part("fees", asset, figures.fees, until),
        Part("closing", asset, figures.closing, until),
    ]
    for entry in position.between(since, until):
        assets = position.assets_of(entry)
        if entry.kind == "unexplained":
            parts.append(Part("unexplained", asset, assets, entry.at))
        else:
            parts.append(
                Part("money_in" if assets > 0 else "money_out", asset, abs(assets), entry.at)
            )
    for figure, payments in (("rewards", position.rewards), ("gas", position.gas)):
        parts += [
            Part(figure, it.token, it.amount, it.at) for it in payments if since <= it.at < until
        ]
    return (part for part in parts if part.amount)


def _valued(account: Account, parts: Iterable[Part]) -> list[tuple[str, int | None]]:
    return [(it.figure, account.dollars.value(it.token, it.amount, it.at)) for it in parts]


def _sum(valued: Sequence[tuple[str, int | None]], signs: dict[str, int]) -> int | None:
    """Each figure is rounded to the cent first, so that the figures as shown add up."""
    sums: Counter[str] = Counter()
    for figure, usd in valued:
        if figure in signs:
            if usd is None:
                return None
            sums[figure] += usd
    return sum(signs[figure] * to_cent(usd) for figure, usd in sums.items())


def _total(valued: Sequence[tuple[str, int | None]], *, whole: bool) -> EarningsTotal:
    def shown(signs: dict[str, int]) -> str | None:
        return known_dollars(_sum(valued, signs)) if whole else None

    figures = {f"{it}_usd": shown({it: 1}) for it in (*EARNED, *BALANCED, "closing")}
    known = _sum([each for each in valued if each[1] is not None], EARNED)
    return EarningsTotal(
        earned_usd=shown(EARNED),
        known_earned_usd=in_dollars(known or 0),
        price_change_usd=shown({"closing": 1} | {it: -sign for it, sign in BALANCED.items()}),
        **figures,
    )


def _row(
    account: Account, position: Position, valued: Sequence[tuple[str, int | None]], *, named: bool
) -> PositionEarnings:
    figures: Figures = position.figures(account.since, account.until)
    sums = {
        name: decimal(getattr(figures, name), position.asset.decimals)
        for name in ("opening", "money_in", "money_out", "gain", "fees", "unexplained", "closing")
    }
    rewards = _by_token(it for it in position.rewards if account.holds(it.at))
    entries = position.between(account.since, account.until)
    about = {
        "wallet": account.wallet.name if named else None,
        "chain_id": account.chain.id,
        "vault": position.vault,
        "symbol": position.held.tokens.share.symbol,
        "asset": position.asset.symbol,
        "opening_price": figures.opening_basis,
        "closing_price": figures.closing_basis,
        "fees_in_yield": sum(it.fee is None for it in entries),
        "rewards": [amount(token, raw) for token, raw in rewards.items()],
        "gas": amount(account.chain.native, sum(it.amount for it in position.gas)),
        "earned_usd": known_dollars(_sum(valued, EARNED)),
    }
    return PositionEarnings.model_validate(about | sums)


def _by_token(payments: Iterable[Payment]) -> Counter[Token]:
    sums: Counter[Token] = Counter()
    for each in payments:
        sums[each.token] += each.amount
    return sums
