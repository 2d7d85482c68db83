"""Aave needs no API: the Pool states its rate, and its logs are the history."""

from collections.abc import Mapping, Sequence
from decimal import Decimal

from planner.chains.evm.abi.codec import address_topic
from planner.chains.evm.abi.records import Log
from planner.chains.evm.rpc.node import Node
from planner.errors import WetinkError
from planner.products.vaults.insights import (
    DAY_SECONDS,
    MOST_APY_PERCENT,
    YEAR_DAYS,
    Change,
    FeeRates,
    PricePoint,
    Slice,
    Spread,
    Trail,
    Unknown,
    Yield,
)
from planner.products.vaults.interface import VaultTokens
from planner.products.vaults.log_trail import NONE_LISTED, log_trail
from planner.products.vaults.sampled import Sampled
from planner.venues.aave import abi, reserves
from planner.venues.aave.events import movement
from planner.venues.aave.reader import Reader, only
from planner.venues.aave.reserves import Reserve

YEAR_SECONDS = YEAR_DAYS * DAY_SECONDS
SOURCE = "Aave's supply rate now, compounded. It changes with borrowing, and leaves out rewards"
NO_RATE = Unknown("Aave's Pool gave no rate that can be believed.")


class AaveInsights:
    def __init__(self, reader: Reader, sampled: Sampled) -> None:
        self._reader, self._sampled = reader, sampled

    async def yields(
        self, node: Node, vaults: Sequence[VaultTokens]
    ) -> Mapping[str, Yield | Unknown]:
        addresses = [each.share.address for each in vaults]
        found, _ = await self._reader.reserves(node, addresses)
        return dict.fromkeys(addresses, NO_RATE) | {it.vault: yield_of(it.rate) for it in found}

    async def fees(self, node: Node, vaults: Sequence[str]) -> Mapping[str, FeeRates | Unknown]:
        """Aave's share comes off what borrowers pay, before the supply rate."""
        return {}

    async def spread(self, node: Node, vault: VaultTokens) -> Spread:
        address, asset = vault.share.address, vault.asset
        found, readings = await self._reader.reserves(
            node, [address], lambda it: [*reserves.size_reads(it), *reserves.cash_reads(it)]
        )
        reserve = only(found, node, address)
        total, cash = reserves.supplied(reserve, readings), reserves.cash(reserve, readings)
        if total is None or cash is None:
            raise WetinkError("read_failed", "Aave did not say how much it has lent out.")
        idle = min(cash, total)
        places = [Slice("Lent to borrowers", None, total - idle), Slice("Idle", None, idle)]
        return Spread(places, [Slice(asset.symbol, asset.address, total)])

    async def prices(self, node: Node, vault: VaultTokens, days: int) -> Sequence[PricePoint]:
        """The Pool keeps no record of its past."""
        return await self._sampled.prices(node, vault, days)

    async def trail(self, node: Node, vaults: Sequence[str], holder: str) -> Trail:
        if not vaults:
            return NONE_LISTED
        found = await self._reader.remembered(node, vaults)
        if len(found) < len(vaults):
            raise WetinkError("read_failed", "A listed vault did not answer as one of Aave's.")

        def read(log: Log) -> Change | None:
            for reserve in found:
                if moved := movement(log, reserve, holder):
                    size, tx_hash = moved.assets, log.transaction_hash
                    return Change(reserve.vault, None, moved.kind, size, size, tx_hash)
            return None

        return await log_trail(node, _queries(found, holder), read)


def yield_of(rate: int) -> Yield | Unknown:
    yearly = Decimal(rate) / abi.RAY
    if yearly * 100 > MOST_APY_PERCENT:
        return NO_RATE
    apy = ((1 + yearly / YEAR_SECONDS) ** YEAR_SECONDS - 1) * 100
    return Yield(apy, None, SOURCE) if apy <= MOST_APY_PERCENT else NO_RATE


def _queries(found: Sequence[Reserve], holder: str) -> list[dict[str, object]]:
    own, pool, vaults = address_topic(holder), found[0].pool, [it.vault for it in found]
    assets = [address_topic(it.asset) for it in found]
    own_acts = [abi.SUPPLY_TOPIC, abi.WITHDRAW_TOPIC, abi.REPAY_TOPIC]
    return [
        {"address": pool, "topics": [own_acts, assets, own]},
        {"address": pool, "topics": [abi.LIQUIDATION_TOPIC, assets, None, own]},
        {"address": vaults, "topics": [abi.BALANCE_TRANSFER_TOPIC, own]},
        {"address": vaults, "topics": [abi.BALANCE_TRANSFER_TOPIC, None, own]},
    ]
