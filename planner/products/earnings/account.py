"""One wallet on one chain over a period: its ledger brought up to date, as positions."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from planner.chains.evm.rpc.multicall import read_all
from planner.chains.evm.rpc.node import Node
from planner.config.catalog import Chain
from planner.context import Context
from planner.core.plan import Plan
from planner.errors import WetinkError, or_error
from planner.products.earnings.books import Books, open_books
from planner.products.earnings.causes import with_cause
from planner.products.earnings.dollars import Dollars
from planner.products.earnings.own_plans import MinedStep, mined_on, signed_plans
from planner.products.earnings.period import Period, parse_period
from planner.products.earnings.plan_records import as_recorded
from planner.products.earnings.position import Balance, Payment, Position
from planner.products.earnings.search import Search
from planner.products.vaults.insights import DAY_SECONDS
from planner.products.vaults.reads.scan import gap, vault_chains
from planner.store.ledger import Ledger
from planner.store.wallets import LinkedWallet
from planner.text import moment
from planner.toolkit.common import Gap

# How long one answer may search a chain's logs. The next takes up where it stopped.
SEARCH_SECONDS = 10.0
STRANGERS_SECONDS = 2.0
MOST_API_DAYS = 1_000


class Account:
    def __init__(
        self, context: Context, node: Node, wallet: LinkedWallet, plans: list[Plan], books: Books
    ) -> None:
        self.context, self.node, self.chain, self.wallet = context, node, node.chain, wallet
        self.plans, self.books = plans, books
        self.dollars = Dollars(context, node)
        self.gaps: list[Gap] = list(books.gaps)
        self.positions: list[Position] = []
        # The wallet's own steps within the period, each with its time.
        self.steps: list[tuple[int, MinedStep]] = []
        # What each transaction within the period cost in gas. None where that is not known.
        self.gas: dict[str, int | None] = {}

    async def read(self, period: Period, seconds: float) -> "Account":
        head, holder = self.books.head, self.wallet.address
        self.since = period.since
        self.until = max(period.since, head.timestamp + 1) if period.until is None else period.until
        ledger = Ledger(self.context.database, self.chain.id, holder)
        self.search = search = Search(self.node, ledger, holder, self.books, seconds)
        mined = mined_on(self.chain.id, self.plans)
        if self.books.by_vault:
            await search.resume()
            await search.back_to(self.since)
            await self._add_own([it for it in mined if self._is_unsearched(it)])
            await self._read_positions()
            if await self._follow_hints():
                await self._read_positions()
            await search.save()
            await asyncio.gather(*map(self._price_ends, self.positions))
        for each in (it for it in mined if it.settlement.block_number <= head.number):
            at = each.settlement.block_time
            at = at or (await search.blocks.at(each.settlement.block_number)).timestamp
            self.steps += [(at, each)] if period.holds(at) else []
        self._share_out_gas()
        self._name_unsearched()
        return self

    def note(self, reason: str, vault: str | None = None) -> None:
        self.gaps.append(gap(self.chain, reason, vault))

    def holds(self, at: int) -> bool:
        return self.since <= at < self.until

    @property
    def transaction_times(self) -> set[int]:
        return {it.at for it in self.search.records.values()} | {at for at, _ in self.steps}

    def _is_unsearched(self, mined: MinedStep) -> bool:
        done, vaults = mined.settlement, [it for it in mined.vaults if it in self.books.by_vault]
        moved = done.result == "succeeded" and not done.step.is_approval
        return moved and any(not self.search.searched(it, done.block_number) for it in vaults)

    async def _add_own(self, unsearched: Sequence[MinedStep]) -> None:
        """By their receipts, and where the node has dropped one, as the plan recorded it."""
        search = self.search
        await search.look_up(it.hash for it in unsearched)
        lost = defaultdict(list)
        for each in unsearched:
            if each.hash not in search.records and each.settlement.final:
                lost[each.hash].append(each)
        for tx_hash, steps in lost.items():
            done = steps[0].settlement
            if done.block_time and done.block_number <= self.books.head.number:
                search.records[tx_hash] = as_recorded(steps, done.block_time, self.books.by_vault)

    async def _read_positions(self) -> None:
        head, records = self.books.head, self.search.records.values()
        self.positions = []
        for vault, held in self.books.by_vault.items():
            first = self.search.progress.checkpoints[vault]
            own = [each for each in records if vault in each.vaults]
            if not (own or held.shares or first.shares):
                continue
            balances = [
                self._balance(vault, -1, (first.block, first.at), first.shares),
                self._balance(vault, first.block, (head.number, head.timestamp), held.shares),
            ]
            samples = []
            if held.counts_shares:
                kept = self.context.share_prices
                samples = await kept.between(self.chain.id, vault, 0, head.timestamp)
            self.positions.append(Position(held, head, own, samples, balances))

    def _balance(self, vault: str, after: int, seen: tuple[int, int], shares: int) -> Balance:
        span = self.search.searched(vault, seen[0])
        broken = span is not None and span.first > after + 1
        return Balance(seen[0], shares, (span.first - 1, span.since) if span and broken else seen)

    async def _follow_hints(self) -> bool:
        """Where the search fell short and the shares do not add up, the venue may know where to
        look. What it says counts only once the chain shows it."""
        wanted = defaultdict(list)
        for each in self.positions:
            unexplained = any(it.kind == "unexplained" for it in each.entries)
            if unexplained and not self.search.reached(each.vault, self.since):
                wanted[each.held.venue].append(each.vault)
        for venue, vaults in wanted.items():
            trail = await or_error(venue.insights.trail(self.node, vaults, self.wallet.address))
            if isinstance(trail, WetinkError):
                for vault in vaults:
                    self.note(with_cause("Its older history could not be looked up.", trail), vault)
                continue
            changes = [it for it in reversed(trail.changes) if it.vault in vaults]
            await self.search.look_up(it.tx_hash for it in changes if it.tx_hash)
            times = dict.fromkeys(it.timestamp for it in changes if not it.tx_hash)
            known = {it.at for it in self.search.records.values()}
            await self.search.look_at(it for it in times if it and it not in known)
        return bool(wanted)

    async def _price_ends(self, position: Position) -> None:
        """From old state if the node has it, and else with the help of the maker's history."""
        curve, held, head = position.curve, position.held, self.books.head
        ends = [at for at in (self.since, self.until) if position.shares_before(at)]
        for at in (it for it in ends if it <= head.timestamp):
            with suppress(WetinkError):
                height = max(0, await self.search.blocks.last_before(at))
                then = await read_all(self.node, [held.book.price], self.wallet.address, height)
                curve.add_read(at, then[held.book.price])
        rough = [at for at in ends if curve.price(at)[1] in ("interpolated", "missing")]
        if not rough or not held.counts_shares:
            return
        days = min(MOST_API_DAYS, (head.timestamp - rough[0]) // DAY_SECONDS + 2)
        points = await or_error(held.venue.insights.prices(self.node, held.tokens, days))
        if isinstance(points, WetinkError):
            # A venue with no history to offer has not failed.
            if points.code == "service_unavailable":
                self.note(with_cause("Its past share prices are unknown.", points), position.vault)
            return
        scale = curve.priced_shares // 10**held.tokens.share.decimals
        if not curve.add_reported({it.timestamp: it.share_price * scale for it in points}):
            reason = "Its maker's past share prices are far from the chain's, and were not used."
            self.note(reason, position.vault)

    def _share_out_gas(self) -> None:
        """A transaction's gas counts once, against the first position that it served."""
        served: dict[str, tuple[int, Sequence[str]]] = {}
        for at, each in self.steps:
            served.setdefault(each.hash, (at, each.vaults))
            paid, so_far = each.settlement.gas_paid, self.gas.get(each.hash)
            # A service that relays a step pays for it.
            if paid is None and each.settlement.route == "relayed":
                paid = 0
            self.gas[each.hash] = so_far if paid is None else paid + (so_far or 0)
        for found in (it for it in self.search.records.values() if self.holds(it.at)):
            _, planned = served.get(found.hash, (0, ()))
            served[found.hash] = found.at, (*planned, *found.vaults)
            if self.gas.get(found.hash) is None:
                self.gas[found.hash] = found.gas
        by_vault = {each.vault: each for each in self.positions}
        for tx_hash, (at, vaults) in served.items():
            position = next((by_vault[it] for it in vaults if it in by_vault), None)
            if position and (paid := self.gas[tx_hash]):
                position.gas.append(Payment(at, self.chain.native, paid, tx_hash))
            record = self.search.records.get(tx_hash)
            if position and (self.gas[tx_hash] is None or (record and record.gas is None)):
                reason = "A transaction's receipt is missing, so its gas or rewards may be too."
                self.note(reason, position.vault)

    def _name_unsearched(self) -> None:
        search, head = self.search, self.books.head
        short = [it for it in self.books.by_vault if not search.reached(it, self.since)]
        if not short:
            return
        spans = [search.searched(it, head.number) for it in short]
        reached = max(span.since if span else head.timestamp for span in spans)
        if search.obstacle:
            why = f"The node {search.obstacle}."
        elif self.context.settings.anonymous:
            why = "This server searches no further."
        else:
            why = "Each time you ask, the search goes further."
        self.note(
            f"Activity outside Wetink was searched for only back to {moment(reached)}, so some "
            f"may be missing. {why}"
        )


@dataclass(frozen=True)
class Accounts:
    period: Period
    now: int
    read: list[Account]
    # The chains that could not be read at all.
    unread: list[Gap]
    several_wallets: bool
    # The chains with no vaults on which a wallet in view could have paid or been paid.
    without_vaults: list[Chain]


async def open_account(
    context: Context, node: Node, wallet: LinkedWallet, plans: list[Plan]
) -> Account:
    books = await open_books(context, node, wallet.address, mined_on(node.chain.id, plans))
    return Account(context, node, wallet, plans, books)


async def read_accounts(
    context: Context, since: str, until: str | None, seconds: float | None = None
) -> Accounts:
    """Every wallet in view, on every chain. Raises when no chain at all could be read."""
    chains = vault_chains(context, context.settings.enabled_chains)
    wallets = await context.wallets_in_view()
    plans = {it.address: await signed_plans(context, it.address) for it in wallets}
    nodes = [context.node(chain.id) for chain in chains]
    pairs = [(wallet, node) for wallet in wallets for node in nodes]

    async def read(account: Account | WetinkError) -> Account | WetinkError:
        if isinstance(account, WetinkError):
            return account
        usual = STRANGERS_SECONDS if context.settings.anonymous else SEARCH_SECONDS
        return await or_error(account.read(period, usual if seconds is None else seconds))

    accounts = await asyncio.gather(
        *(or_error(open_account(context, node, it, plans[it.address])) for it, node in pairs)
    )
    heads = [it.books.head.now for it in accounts if isinstance(it, Account)]
    now = max(heads, default=context.plans.now())
    period = parse_period(since, until, now)
    accounts = await asyncio.gather(*map(read, accounts))
    failed = [
        (node, it)
        for (_, node), it in zip(pairs, accounts, strict=True)
        if isinstance(it, WetinkError)
    ]
    if failed and len(failed) == len(pairs):
        raise failed[0][1]
    unread = [
        gap(node.chain, with_cause("It could not be read, so it is left out.", it))
        for node, it in failed
    ]
    whole = [it for it in accounts if isinstance(it, Account)]
    families = {it.family for it in await context.wallets_in_view(None)}
    others = [
        it for it in context.settings.enabled_chains if it.family in families and not it.is_evm
    ]
    return Accounts(period, now, whole, unread, len(wallets) > 1, others)
