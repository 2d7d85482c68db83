"""Vaults that their makers list. Only the person can put one on Wetink's list."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Protocol, runtime_checkable

from planner.chains.evm.rpc.node import Node
from planner.products.vaults.insights import Unknown, Yield
from planner.products.vaults.risk import MakersWarning


@dataclass(frozen=True)
class Offer:
    """All of it is an API's word, with its text cleaned."""

    address: str
    symbol: str | None
    name: str | None
    asset_address: str
    asset_symbol: str | None
    usd: Decimal | None
    earns: Yield | None
    warnings: Sequence[MakersWarning] | None
    source: str


@runtime_checkable
class KnowsOffers(Protocol):
    async def offers(self, node: Node) -> Sequence[Offer | Unknown]:
        """With an `Unknown` for each list that could not be read."""
