"""A period as rows: what the ledger found in vaults, and what else the wallet's plans moved."""

import asyncio
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from planner.config.catalog import Chain
from planner.products.earnings.account import Account, Accounts
from planner.products.earnings.interface import InStatements, RowKind
from planner.products.earnings.own_plans import MinedStep
from planner.products.earnings.position import Position
from planner.products.vaults.reads.scan import distinct, gap
from planner.store.wallets import LinkedWallet
from planner.toolkit.common import Gap
from planner.values import Token

ENTRY_KINDS: dict[str, tuple[RowKind, str]] = {
    "deposit": ("deposit", "Deposit into {}"),
    "withdraw": ("exit", "Withdrawal from {}"),
    "transfer_in": ("transfer", "{} shares received"),
    "transfer_out": ("transfer", "{} shares sent"),
    "unexplained": ("unexplained", "The balance of {} changed with no record that Wetink found"),
}
ESTIMATED = " The amount of the chain's coin is an estimate: no log shows it."
NOT_COVERED = "What moved there is left out. `wetink plans --format csv` lists Wetink's own part."

# An amount of None is unknown.
Side = tuple[Token, int | None]


@dataclass(frozen=True)
class Row:
    at: int
    wallet: LinkedWallet
    chain: Chain
    kind: RowKind
    description: str
    sent: Side | None = None
    received: Side | None = None
    hash: str | None = None
    plan_id: str | None = None
    counterparty: str | None = None
    # What to price it by, where neither side has a price of its own.
    worth: Side | None = None
    # On the first row of its transaction. None is unknown.
    gas: int | None = 0
    usd: int | None = None
    gas_usd: int | None = 0
    price_source: str | None = None

    @property
    def measures(self) -> list[tuple[Token, int]]:
        sides = [self.worth] if self.worth else [self.sent, self.received]
        return [(side[0], side[1]) for side in sides if side and side[1] is not None]


@dataclass(frozen=True)
class Statement:
    # Oldest first.
    rows: list[Row]
    gaps: list[Gap]


async def statement(accounts: Accounts) -> Statement:
    parts = await asyncio.gather(*map(_priced_rows, accounts.read))
    gaps = [each for it in accounts.read for each in (*it.gaps, *it.dollars.gaps)]
    gaps += [gap(chain, NOT_COVERED) for chain in accounts.without_vaults]
    rows = sorted((row for part in parts for row in part), key=lambda row: row.at)
    return Statement(rows, distinct([*accounts.unread, *gaps]))


async def _priced_rows(account: Account) -> list[Row]:
    rows, dollars, coin = list(_rows(account)), account.dollars, account.chain.native
    for plan in account.plans:
        unproven = plan.unknown_wrapper
        if (
            unproven
            and plan.chain_of(unproven) == account.chain.id
            and account.holds(plan.created_at)
        ):
            account.note(f"What {unproven.hash} moved could not be proven, and may be left out.")
    wanted = [(token, row.at) for row in rows for token, _ in row.measures]
    wanted += [(coin, row.at) for row in rows if row.gas]
    await dollars.load(wanted, account.transaction_times)

    def priced(row: Row) -> Row:
        gas_usd = None if row.gas is None else dollars.value(coin, row.gas, row.at)
        if not row.measures:
            return replace(row, gas_usd=gas_usd, price_source=dollars.source(coin, row.at))
        # Both sides of a trade are worth the same, so either one's price will do.
        token, raw = max(row.measures, key=lambda it: dollars.source(it[0], row.at) is not None)
        usd, source = dollars.value(token, raw, row.at), dollars.source(token, row.at)
        return replace(row, usd=usd, gas_usd=gas_usd, price_source=source)

    return [priced(row) for row in rows]


def _rows(account: Account) -> Iterator[Row]:
    by_hash: dict[str, list[Row]] = defaultdict(list)
    for position in account.positions:
        for row in _position_rows(account, position):
            if row.hash:
                by_hash[row.hash].append(row)
            else:
                yield row
    steps: dict[str, list[MinedStep]] = defaultdict(list)
    times = {it.hash: it.at for it in account.search.records.values()}
    for at, each in account.steps:
        steps[each.hash].append(each)
        times[each.hash] = at
    for tx_hash, gas in account.gas.items():
        own = steps[tx_hash]
        plan_id = own[0].plan.id if own else None
        words = _title(own[0]) if own else "Staking, or another call to a vault"
        blank = Row(times[tx_hash], account.wallet, account.chain, "gas", words, hash=tx_hash)
        # What leaves a vault comes before what enters one, as the money went.
        found = sorted(by_hash[tx_hash], key=lambda row: row.kind == "deposit")
        if found:
            rest = list(_plan_rows(account, blank, own, found)) if own else []
            found = [*rest, *found] if found[0].kind == "deposit" else [*found, *rest]
        else:
            found = [row for each in own for row in _plan_rows(account, blank, [each], [])]
        for place, row in enumerate(found or [blank] * (gas != 0)):
            yield replace(row, plan_id=row.plan_id or plan_id, gas=0 if place else gas)


def _position_rows(account: Account, position: Position) -> Iterator[Row]:
    share, asset, since = position.held.tokens.share, position.asset, account.since
    blank = Row(since, account.wallet, account.chain, "opening", "", counterparty=position.vault)
    if held := position.shares_before(since):
        worth = asset, position.curve.worth(held, since)
        words = f"{share.symbol} held at the start"
        yield replace(blank, description=words, received=(share, held), worth=worth)
    for entry in position.between(since, account.until):
        kind, words = ENTRY_KINDS[entry.kind]
        shares, assets = (share, abs(entry.shares)), (asset, abs(position.assets_of(entry)))
        paid = assets if kind in ("deposit", "exit") else None
        yield replace(
            blank,
            at=entry.at,
            kind=kind,
            description=words.format(share.symbol),
            sent=paid if entry.shares > 0 else shares,
            received=shares if entry.shares > 0 else paid,
            worth=assets,
            hash=entry.hash,
        )
        if kind == "unexplained":
            account.note("Some of its shares came or went with no record.", position.vault)
    for it in (each for each in position.rewards if account.holds(each.at)):
        words, got = f"Rewards from {share.symbol}", (it.token, it.amount)
        yield replace(blank, at=it.at, kind="claim", description=words, received=got, hash=it.hash)


def _plan_rows(
    account: Account, blank: Row, steps: Sequence[MinedStep], told: Sequence[Row]
) -> Iterator[Row]:
    """What the steps moved beyond the rows already told, such as a swap on the way to a vault."""
    tokens: dict[str, Token] = {}
    net: dict[str, int] = defaultdict(int)
    # By token: -1 for an unknown amount that left, and 1 for one that came.
    unknown: dict[str, int] = {}
    estimated = False
    for each in steps:
        for token, sign, raw, exact in each.moved():
            tokens[token.key], estimated = token, estimated or not exact
            net[token.key] += sign * (raw or 0)
            unknown |= {token.key: sign} if raw is None else {}
    for row in told:
        for side, sign in ((row.sent, -1), (row.received, 1)):
            if side:
                tokens[side[0].key] = side[0]
                net[side[0].key] -= sign * (side[1] or 0)
    # The ledger has the last word on shares and rewards.
    settled = {it.counterparty for it in told}
    settled |= {it.received[0].key for it in told if it.kind == "claim" and it.received}
    if record := account.search.records.get(steps[0].hash):
        settled |= set(record.vaults)
    sides: dict[bool, list[Side]] = {False: [], True: []}
    for key, token in tokens.items():
        if key not in settled and (way := unknown.get(key) or net[key]):
            sides[way > 0].append((token, None if key in unknown else abs(net[key])))
    sent, received = sides[False], sides[True]
    last = next((it for it in reversed(steps) if not it.settlement.step.is_approval), steps[-1])
    payee = last.settlement.step.payee or last.leg.receiver
    fees = "".join(f" {it.label}: {it.token.show(it.amount)}." for it in last.settlement.fees)
    for place in range(max(len(sent), len(received))):
        yield replace(
            blank,
            kind=_kind(account, last, gives=bool(sent), gets=bool(received)),
            description=f"{_title(last)}.{fees}{ESTIMATED * estimated}",
            sent=sent[place] if place < len(sent) else None,
            received=received[place] if place < len(received) else None,
            plan_id=last.plan.id,
            counterparty=None if last.leg.is_own(payee) else payee,
        )


def _kind(account: Account, mined: MinedStep, *, gives: bool, gets: bool) -> RowKind:
    leg, step = mined.leg, mined.settlement.step
    if step.handoff or step.relayed:
        return "bridge" if leg.is_own(leg.receiver) else "payment"
    for name in leg.venue_names:
        if isinstance(venue := account.context.venues.get(name), InStatements):
            return venue.row_kind(leg)
    if gives:
        return "swap" if gets else "payment"
    return "claim" if leg.action == "claim" else "transfer"


def _title(mined: MinedStep) -> str:
    done = mined.settlement
    return done.step.title + ("" if done.result == "succeeded" else f" ({done.result})")
