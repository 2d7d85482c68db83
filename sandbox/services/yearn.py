"""Yearn's REST API, Kong."""

import re
from http import HTTPStatus
from typing import Any

from sandbox.services.controls import Services
from sandbox.services.makers import MakersVault

NOT_FOUND = HTTPStatus.NOT_FOUND, "Not found"


def answer(services: Services, route: str) -> tuple[HTTPStatus, Any]:
    path = route.partition("?")[0]
    found = re.fullmatch(r"/(list/vaults|snapshot|timeseries/pps)/(\d+)(?:/(\w+))?", path)
    if found is None or (found[1] == "list/vaults") == bool(found[3]):
        return NOT_FOUND
    vaults = [it for it in services.makers if (it.design, it.chain_id) == ("yearn", int(found[2]))]
    if found[1] == "list/vaults":
        return HTTPStatus.OK, [_row(each) for each in vaults]
    # Only a lower-case address is found.
    vault = next((each for each in vaults if each.address.lower() == found[3]), None)
    if found[1] == "snapshot":
        return (HTTPStatus.OK, _snapshot(vault)) if vault else NOT_FOUND
    prices = vault.dated_prices if vault else []
    return HTTPStatus.OK, [{"time": at, "component": "humanized", "value": it} for at, it in prices]


def _row(vault: MakersVault) -> dict[str, Any]:
    rates = dict.fromkeys(("net", "weeklyNet", "monthlyNet", "inceptionNet"), vault.apy)
    return {
        "chainId": vault.chain_id,
        "address": vault.address.lower(),
        "name": f"Sandbox {vault.symbol}",
        "symbol": vault.symbol,
        "asset": {"address": vault.asset.lower(), "symbol": vault.asset_symbol},
        "tvl": vault.usd,
        "performance": None if vault.apy is None else {"historical": rates},
        "fees": {"managementFee": 0, "performanceFee": 2_000},
        "v3": True,
        "isRetired": not vault.listed,
        "isHidden": False,
        "origin": "yearn",
        "inceptTime": vault.created_at,
    }


def _snapshot(vault: MakersVault) -> dict[str, Any]:
    strategies = [
        {"address": vault.place_address(name), "name": name, "currentDebt": str(assets)}
        for name, assets in vault.places.items()
    ]
    return _row(vault) | {"totalIdle": str(vault.idle), "composition": strategies}
