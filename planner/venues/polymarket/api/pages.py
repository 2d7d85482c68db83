"""A bounded part of one of the Data API's lists."""

from dataclasses import dataclass
from typing import Generic

from pydantic import BaseModel

from planner.chains.evm.rpc.node import Node
from planner.venues.polymarket.api.paced import DATA, ask
from planner.venues.polymarket.api.replies import Entries, R, readable

LARGEST_PAGE = 500
MOST_PAGES = 10


@dataclass(frozen=True)
class Listed(Generic[R]):
    rows: list[R]
    # The list goes on past these.
    cut: bool = False
    # How many more entries could not be read.
    unreadable: int = 0


class _Paging(BaseModel):
    next_cursor: str | None = None


class _Page(BaseModel):
    data: Entries
    pagination: _Paging = _Paging()


async def read_entries(
    node: Node, path: str, query: dict[str, str], most: int, pages: int = MOST_PAGES
) -> tuple[Entries, bool]:
    """The first entries, and whether there are more. Only a missing cursor ends a list."""
    found: Entries = []
    query = query | {"limit": str(min(most, LARGEST_PAGE))}
    for _ in range(pages):
        page: _Page = await ask(node, DATA, _Page, path, query)
        found += page.data
        if not page.pagination.next_cursor:
            return found[:most], len(found) > most
        if len(found) >= most:
            break
        query = query | {"cursor": page.pagination.next_cursor}
    return found[:most], True


async def read_list(
    node: Node, shape: type[R], path: str, query: dict[str, str], most: int
) -> Listed[R]:
    entries, cut = await read_entries(node, path, query, most)
    rows = readable(shape, entries)
    return Listed(rows, cut, len(entries) - len(rows))
