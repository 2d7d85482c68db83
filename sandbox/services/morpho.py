"""Morpho's GraphQL API. Like the real one, it refuses a whole query for one unknown field."""

import json
import re
from collections.abc import Iterator
from http import HTTPStatus
from typing import Any

from sandbox.services.controls import Services
from sandbox.services.makers import MakersVault

# Each field's name, its arguments, and the fields that are asked of it.
Selection = list[tuple[str, dict[str, Any], "Selection"]]

TOKEN = re.compile(r'"[^"]*"|\w+|[{}()\[\]]')
MOST_ROWS = 1_000
LISTS = {"vaults": "morpho_v1", "vaultV2s": "morpho_v2"}
SINGLES = {"vaultByAddress": "morpho_v1", "vaultV2ByAddress": "morpho_v2"}
FILTERS = {"chainId_in", "address_in", "listed"}
COMMON = (
    "address name symbol listed creationTimestamp asset { address symbol } warnings { type level }"
)
RATES = "netApy netApyExcludingRewards avgNetApyExcludingRewards totalAssetsUsd"
V1 = f"""{COMMON} liquidity {{ underlying }} historicalState {{ sharePriceNumber {{ x y }} }}
    state {{ {RATES} allocation {{ supplyAssets market {{ collateralAsset {{ symbol }} }} }} }}"""
V2 = f"""{COMMON} {RATES} liquidity idleAssets historicalState {{ sharePrice {{ x y }} }}
    adapters {{ items {{ address type assets }} }}"""
SCHEMA = f"""{{ vaults {{ items {{ {V1} }} }} vaultByAddress {{ {V1} }}
    vaultV2s {{ items {{ {V2} }} }} vaultV2ByAddress {{ {V2} }} }}"""


def answer(services: Services, body: Any) -> tuple[HTTPStatus, Any]:
    if not isinstance(body, dict) or not isinstance(body.get("query"), str):
        raise ValueError("POST body missing, or without a query.")
    asked = _parse(body["query"])
    if faults := list(_faults(asked, _parse(SCHEMA), "Query", services.removed_fields)):
        errors = [{"message": each, "status": "GRAPHQL_VALIDATION_FAILED"} for each in faults]
        return HTTPStatus.BAD_REQUEST, {"errors": errors}
    data = {}
    for name, arguments, inner in asked:
        if (found := _resolve(services, name, arguments)) is None:
            error = {"message": "No results matching given parameters", "status": "NOT_FOUND"}
            return HTTPStatus.OK, {"data": None, "errors": [error]}
        data[name] = _select(found, inner)
    return HTTPStatus.OK, {"data": data}


def _parse(text: str) -> Selection:
    tokens = TOKEN.findall(text)[::-1]

    def named_values(end: str) -> dict[str, Any]:
        values = {}
        while (name := tokens.pop()) != end:
            values[name] = value()
        return values

    def value() -> Any:
        if (token := tokens.pop()) == "{":
            return named_values("}")
        if token == "[":
            items = []
            while tokens[-1] != "]":
                items.append(value())
            tokens.pop()
            return items
        return json.loads(token) if re.fullmatch(r'".*"|\d+|true|false', token) else token

    def takes(opening: str) -> bool:
        return tokens[-1] == opening and bool(tokens.pop())

    def selection() -> Selection:
        found: Selection = []
        while (name := tokens.pop()) != "}":
            arguments = named_values(")") if takes("(") else {}
            found.append((name, arguments, selection() if takes("{") else []))
        return found

    try:
        if takes("{") and (parsed := selection()) and not tokens:
            return parsed
    except IndexError:
        pass
    raise ValueError("Syntax Error.")


def _faults(asked: Selection, schema: Selection, within: str, removed: set[str]) -> Iterator[str]:
    known = {name: inner for name, _, inner in schema if name not in removed}
    for name, arguments, inner in asked:
        for unknown in set(arguments.get("where", ())) - (FILTERS - removed):
            yield f'Field "{unknown}" is not defined by type "VaultFilters".'
        if arguments.get("first", 0) > MOST_ROWS:
            yield f"first must not be greater than {MOST_ROWS}"
        if name not in known:
            yield f'Cannot query field "{name}" on type "{within}".'
        elif bool(inner) != bool(known[name]):
            yield f'Field "{name}" must {"not " * bool(inner)}have a selection of subfields.'
        else:
            yield from _faults(inner, known[name], name, removed)


def _resolve(services: Services, name: str, arguments: dict[str, Any]) -> Any:
    vaults = [it for it in services.makers if it.design == (LISTS | SINGLES)[name]]
    if name in SINGLES:
        wanted = arguments.get("chainId"), str(arguments.get("address")).lower()
        return next(
            (_row(it) for it in vaults if (it.chain_id, it.address.lower()) == wanted), None
        )
    where, skip = arguments.get("where", {}), arguments.get("skip", 0)
    addresses = [each.lower() for each in where.get("address_in", ())]
    rows = [
        _row(each)
        for each in vaults
        if each.chain_id in where.get("chainId_in", [each.chain_id])
        and ("address_in" not in where or each.address.lower() in addresses)
        and where.get("listed", each.listed) == each.listed
    ]
    return {"items": rows[skip : skip + arguments.get("first", 100)]}


def _row(vault: MakersVault) -> dict[str, Any]:
    """Amounts are JSON numbers, however large, and a series comes newest first."""
    with_rewards = vault.apy + 0.01 if isinstance(vault.apy, float) else vault.apy
    series = [{"x": at, "y": price} for at, price in reversed(vault.dated_prices)]
    rates = {
        "netApy": with_rewards,
        "netApyExcludingRewards": vault.apy,
        "avgNetApyExcludingRewards": vault.apy,
        "totalAssetsUsd": vault.usd,
    }
    markets = [
        {"supplyAssets": assets, "market": {"collateralAsset": name and {"symbol": name}}}
        for name, assets in (*vault.places.items(), (None, vault.idle))
    ]
    adapters = [
        {"address": vault.place_address(name), "type": name, "assets": assets}
        for name, assets in vault.places.items()
    ]
    is_v1 = vault.design == "morpho_v1"
    return rates | {
        "address": vault.address.lower(),
        "name": f"Sandbox {vault.symbol}",
        "symbol": vault.symbol,
        "listed": vault.listed,
        "creationTimestamp": vault.created_at,
        "asset": {"address": vault.asset.lower(), "symbol": vault.asset_symbol},
        "warnings": [{"type": kind, "level": level} for kind, level in vault.warnings],
        "liquidity": {"underlying": vault.liquidity} if is_v1 else vault.liquidity,
        "historicalState": {"sharePriceNumber": series, "sharePrice": series},
        "state": rates | {"allocation": markets},
        "idleAssets": vault.idle,
        "adapters": {"items": adapters},
    }


def _select(value: Any, asked: Selection) -> Any:
    if value is None or not asked:
        return value
    if isinstance(value, list):
        return [_select(each, asked) for each in value]
    return {name: _select(value[name], inner) for name, _, inner in asked}
