"""The subgraph. It takes entities and fields from the query's words, and arguments from the
variables `first`, `skip`, `where`, `orderBy` and `orderDirection`; inline arguments are ignored.

Real names, from `src/lib/subgraph/schema.graphql` in ghoulsbarre/autopools. A BigInt is a string.

- `userAutopoolBalanceChanges`: id (`{wallet}-{vault}-{block}`), walletAddress, vaultAddress,
  timestamp, numOfItems, items {id, shareChange, assetChange, staked}. There is no transaction
  hash. `staked` marks a change that was "just a staking operation".
- `autopoolDayDatas`: id (`{vault}-{YYYY-MM-DD}`), vault {id}, baseAsset {id}, date, timestamp
  (00:00), nav, navPerShare, totalSupply, totalAssets, and these, which may be null: autopoolApy,
  rewarderApy, their Day7MAApy and Day30MAApy forms, lastUpdateTimestamp.
- `tokenValueDayDatas`: id (`{token}-{date}`), token (an address, not an entity),
  lastSnapshotTimestamp, priceInUsd.

Public queries choose a pool's days with `id_contains_nocase: address`, bound them with
`timestamp_gte` or `date_gte`, order by `timestamp`, and page with `first` and `skip`. None was
found that filters the other two entities; the filters here are the ones The Graph gives any field.
"""

import operator
import re
from collections.abc import Callable
from typing import Any, Literal

from pydantic import BaseModel, Field
from pydantic.alias_generators import to_camel

from sandbox.chain import LocalChain
from sandbox.services.balance_changes import balance_changes
from sandbox.services.day_data import pool_days, token_days

# graph-node refuses more, and does not cut the page short.
MOST_FIRST, MOST_SKIP = 1_000, 5_000
Row = dict[str, Any]

ENTITIES: dict[str, Callable[[LocalChain, Row], list[Row]]] = {
    "userAutopoolBalanceChanges": lambda chain, where: balance_changes(
        chain, padded_wallet=str(where.get("walletAddress", chain.owner)).lower()
    ),
    "autopoolDayDatas": lambda chain, _: pool_days(chain),
    "tokenValueDayDatas": lambda chain, _: token_days(chain),
}
FILTERS: dict[str, Callable[[Any, Any], bool]] = {
    "": operator.eq,
    "not": operator.ne,
    "gt": operator.gt,
    "gte": operator.ge,
    "lt": operator.lt,
    "lte": operator.le,
    "in": lambda value, wanted: value in wanted,
    "not_in": lambda value, wanted: value not in wanted,
    "contains": operator.contains,
    "contains_nocase": lambda value, wanted: wanted.lower() in value.lower(),
    "starts_with": str.startswith,
}


class Arguments(BaseModel, alias_generator=to_camel):
    first: int = Field(default=100, ge=0)
    skip: int = Field(default=0, ge=0)
    where: Row = {}
    order_by: str = "id"
    order_direction: Literal["asc", "desc"] = "asc"


class Request(BaseModel):
    query: str
    variables: Arguments = Arguments()


def answer(chain: LocalChain, body: Any) -> Row:
    """As with any GraphQL server, a bad query gets HTTP 200 and `errors`."""
    request = Request.model_validate(body)
    words = set(re.findall(r"\w+", request.query))
    arguments = request.variables
    try:
        data = {
            entity: _select(_page(rows(chain, arguments.where), arguments), words)
            for entity, rows in ENTITIES.items()
            if entity in words
        }
    except (KeyError, TypeError, ValueError) as error:
        return {"errors": [{"message": f"Invalid arguments: {error}"}]}
    return {"data": data} if data else {"errors": [{"message": "Type `Query` has no such field"}]}


def _page(rows: list[Row], arguments: Arguments) -> list[Row]:
    if arguments.first > MOST_FIRST or arguments.skip > MOST_SKIP:
        raise ValueError(f"`first` is at most {MOST_FIRST}, and `skip` at most {MOST_SKIP}")
    for condition, wanted in arguments.where.items():
        field, _, suffix = condition.partition("_")
        rows = [row for row in rows if _matches(_comparable(row[field]), suffix, wanted)]
    rows.sort(
        key=lambda row: (_comparable(row[arguments.order_by]), row["id"]),
        reverse=arguments.order_direction == "desc",
    )
    return rows[arguments.skip :][: arguments.first]


def _comparable(value: Any) -> Any:
    return value["id"] if isinstance(value, dict) else value


def _matches(value: Any, suffix: str, wanted: Any) -> bool:
    if isinstance(value, int) and wanted is not None:
        wanted = [int(each) for each in wanted] if isinstance(wanted, list) else int(wanted)
    return FILTERS[suffix](value, wanted)


def _select(value: Any, fields: set[str], name: str = "") -> Any:
    if isinstance(value, list):
        return [_select(each, fields) for each in value]
    if isinstance(value, dict):
        return {key: _select(each, fields, key) for key, each in value.items() if key in fields}
    is_big_int = type(value) is int and name != "numOfItems"
    return str(value) if is_big_int else value
