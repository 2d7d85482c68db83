"""A statement as CSV. An amount that is not known is never written as 0."""

import csv
import io
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import Literal

from planner.products.earnings.interface import RowKind
from planner.products.earnings.statement import Row, Side, Statement
from planner.text import decimal
from planner.toolkit.export import inert
from planner.values import Token

Layout = Literal["csv", "koinly"]
USD_PLACES = 6
PLAIN = (
    *("time_utc", "wallet", "address", "chain_id", "kind", "sent", "sent_symbol", "sent_token"),
    *("received", "received_symbol", "received_token", "usd", "price_source", "gas", "gas_symbol"),
    *("gas_usd", "counterparty", "description", "hash", "plan_id"),
)
KOINLY = (
    *("Date", "Sent Amount", "Sent Currency", "Received Amount", "Received Currency"),
    *("Fee Amount", "Fee Currency", "Net Worth Amount", "Net Worth Currency", "Tag"),
    *("Description", "TxHash"),
)
KOINLY_TAGS: dict[RowKind, str] = {
    "deposit": "liquidity in",
    "exit": "liquidity out",
    "claim": "reward",
    "gas": "cost",
}
# No transaction stands behind them, and a tax tool would take them for income.
NOT_FOR_KOINLY: tuple[RowKind, ...] = ("opening", "unexplained")


def as_csv(statement: Statement, layout: Layout, gaps: Sequence[str]) -> str:
    """The plain layout ends with the gaps, so that the file does not pass for whole."""
    out = io.StringIO()
    writer = csv.DictWriter(out, KOINLY if layout == "koinly" else PLAIN, lineterminator="\n")
    writer.writeheader()
    rows = _koinly(statement.rows) if layout == "koinly" else _plain(statement.rows, gaps)
    writer.writerows({name: inert(str(cell or "")) for name, cell in row.items()} for row in rows)
    return out.getvalue()


def _plain(rows: Sequence[Row], gaps: Sequence[str]) -> Iterator[dict[str, object]]:
    for row in rows:
        cells: dict[str, object] = {
            "time_utc": _time(row.at),
            "wallet": row.wallet.name,
            "address": row.wallet.address,
            "chain_id": row.chain.id,
            "kind": row.kind,
            "usd": None if row.kind == "gas" else _figure(row.usd, USD_PLACES),
            "price_source": row.price_source,
            "counterparty": row.counterparty,
            "description": row.description,
            "hash": row.hash,
            "plan_id": row.plan_id,
        }
        for name, side in (("sent", row.sent), ("received", row.received)):
            if side:
                token, raw = side
                cells[name], cells[f"{name}_symbol"] = _figure(raw, token.decimals), token.symbol
                cells[f"{name}_token"] = "native" if token.is_native else token.key
        if row.gas != 0:
            coin = row.chain.native
            cells["gas"], cells["gas_symbol"] = _figure(row.gas, coin.decimals), coin.symbol
            cells["gas_usd"] = _figure(row.gas_usd, USD_PLACES)
        yield cells
    for words in gaps:
        yield {"kind": "gap", "description": words}


def _koinly(rows: Sequence[Row]) -> Iterator[dict[str, object]]:
    for row in rows:
        gas: Side | None = (row.chain.native, row.gas) if row.gas else None
        if row.kind in NOT_FOR_KOINLY or (row.kind == "gas" and not gas):
            continue
        # Koinly takes a lone fee as an amount sent.
        lone = row.kind == "gas"
        usd = row.gas_usd if lone else row.usd
        cells: dict[str, object] = {
            "Date": _time(row.at),
            "Tag": KOINLY_TAGS.get(row.kind),
            "Description": f"{row.description} ({row.wallet.name}, {row.chain.name})",
            "TxHash": row.hash,
        }
        sides = {"Sent": gas} if lone else {"Sent": row.sent, "Received": row.received, "Fee": gas}
        for name, side in sides.items():
            if side:
                cells[f"{name} Amount"] = _figure(side[1], side[0].decimals)
                cells[f"{name} Currency"] = _currency(side[0])
        if usd is not None:
            cells |= {"Net Worth Amount": decimal(usd, USD_PLACES), "Net Worth Currency": "USD"}
        yield cells


def _currency(token: Token) -> str:
    """Tokens of one ERC-1155 ledger share their symbols."""
    return f"{token.symbol}-{token.id[-8:]}" if token.id else token.symbol


def _figure(raw: int | None, decimals: int) -> str:
    return "unknown" if raw is None else decimal(raw, decimals)


def _time(at: int) -> str:
    return datetime.fromtimestamp(at, UTC).strftime("%Y-%m-%d %H:%M:%S")
