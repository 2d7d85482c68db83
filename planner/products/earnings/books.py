"""Each vault's book for one wallet, with its shares and price in one block."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from planner.chains.evm.rpc.multicall import Readings, read_all
from planner.chains.evm.rpc.node import Node
from planner.context import Context
from planner.core.head import Head
from planner.errors import WetinkError
from planner.products.earnings.causes import with_cause
from planner.products.earnings.own_plans import MinedStep
from planner.products.vaults.interface import VaultTokens, VaultVenue, venues_on
from planner.products.vaults.ledger_events import Book, KeepsBooks, standard_book
from planner.products.vaults.reads.scan import by_venue, gap, listed_vaults
from planner.toolkit.common import Gap

UNREAD = "This vault did not answer, so it is left out."


@dataclass(frozen=True)
class OpenBook:
    venue: VaultVenue
    tokens: VaultTokens
    book: Book
    shares: int
    price: int

    @property
    def counts_shares(self) -> bool:
        """False for a book in scaled units, to which the venue's own share prices do not apply."""
        return self.book.priced_shares == self.tokens.priced_shares


@dataclass(frozen=True)
class Books:
    head: Head
    by_vault: Mapping[str, OpenBook]
    # The vaults that are left out.
    gaps: Sequence[Gap]


async def open_books(
    context: Context, node: Node, holder: str, mined: Sequence[MinedStep]
) -> Books:
    """The listed vaults, and any other that the wallet's plans have used."""
    chain = node.chain
    pairs = [(it.name, at) for it in venues_on(context, node) for at in listed_vaults(chain, it)]
    pairs += [pair for each in mined for pair in each.leg.vaults_passed]
    venue_of = {vault: name for name, vault in reversed(pairs)}
    wanted = [(venue_of[vault], vault) for vault in dict.fromkeys(vault for _, vault in pairs)]
    found: dict[str, tuple[VaultVenue, VaultTokens, Book]] = {}
    reasons: dict[str, str] = {}
    for venue, vaults in by_venue(context, wanted).items():
        try:
            found |= await _books_of(venue, node, vaults, holder)
        except WetinkError as error:
            reasons |= dict.fromkeys(vaults, with_cause(UNREAD, error))
    reads = [read for *_, book in found.values() for read in (*book.balances, book.price)]
    readings = await read_all(node, reads, holder)
    opened = {
        vault: OpenBook(venue, tokens, book, shares, price)
        for vault, (venue, tokens, book) in found.items()
        if (shares := shares_in(readings, book)) is not None
        and (price := readings.get(book.price)) is not None
    }
    gaps = [gap(chain, reasons.get(it, UNREAD), it) for _, it in wanted if it not in opened]
    return Books(readings.head, opened, gaps)


def shares_in(readings: Readings, book: Book) -> int | None:
    balances = [readings.get(read) for read in book.balances]
    return None if None in balances else sum(balances)


async def _books_of(
    venue: VaultVenue, node: Node, vaults: Sequence[str], holder: str
) -> dict[str, tuple[VaultVenue, VaultTokens, Book]]:
    states = await venue.states(node, vaults, holder)
    books: Mapping[str, Book]
    if isinstance(venue, KeepsBooks):
        books = await venue.books(node, list(states.values()), holder)
    else:
        books = {vault: standard_book(state.tokens, holder) for vault, state in states.items()}
    return {vault: (venue, states[vault].tokens, book) for vault, book in books.items()}
