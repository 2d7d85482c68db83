"""Facts about what can go wrong in a vault, which a venue may give. They are never a score.

A vault venue joins in by also being a `KnowsRisk`. One that is not, such as a plug-in, shows every
fact as unknown. No plan's bounds rest on any of this.
"""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, Literal, Protocol, TypeVar, runtime_checkable

from planner.chains.evm.rpc.node import Node
from planner.products.vaults.insights import CHAIN as CHAIN
from planner.products.vaults.insights import Unknown
from planner.products.vaults.interface import VaultTokens, VaultVenue

T_co = TypeVar("T_co", covariant=True)

UNSTATED = Unknown("This kind of vault has no standard way to state it.")


@dataclass(frozen=True)
class Known(Generic[T_co]):
    value: T_co
    # As it reads after "From": `CHAIN`, or "Morpho's API".
    source: str = CHAIN
    # One plain sentence, where the value alone would mislead.
    note: str | None = None


@dataclass(frozen=True)
class Liquidity:
    """What could leave right now, in the asset. None where only a simulation could tell."""

    # For all holders together.
    vault: int | None = None
    # For the holder asked about, and so at most what their shares are worth.
    holder: int | None = None


@dataclass(frozen=True)
class Controller:
    # In lower-case words, such as "owner" or "role manager".
    role: str
    address: str


@dataclass(frozen=True)
class MakersWarning:
    level: Literal["red", "yellow"]
    # The maker's own name for it, as cleaned text.
    text: str

    @property
    def is_grave(self) -> bool:
        return self.level == "red" or "bad debt" in self.text


@dataclass(frozen=True)
class RiskFacts:
    """What only the venue can know. Wetink adds the rest, from `Insights` and `liquidity`.

    It also looks up whether each controller is a single key or a contract.
    """

    # Such as "Morpho Vault V2".
    kind: str | None = None
    controllers: Known[Sequence[Controller]] | Unknown = UNSTATED
    # The notice that holders get of a change to where their money may go.
    timelock_seconds: Known[int] | Unknown = UNSTATED
    created_at: Known[int] | Unknown = UNSTATED
    # Assets that are lost, and that the share price may not show yet.
    bad_debt: Known[int] | Unknown = UNSTATED
    warnings: Known[Sequence[MakersWarning]] | Unknown = UNSTATED
    # Shown only where `liquidity` has no figure for the vault: an API's, or why there is none.
    liquidity: Known[int] | Unknown = UNSTATED


@runtime_checkable
class KnowsRisk(Protocol):
    """Either method may raise WetinkError."""

    async def liquidity(
        self, node: Node, vaults: Sequence[VaultTokens], holder: str | None
    ) -> Mapping[str, Liquidity]:
        """By the vault's address. It is asked every few minutes, so it asks no API, and makes one
        multicall however many vaults there are (more only for a new vault, or past `MOST_READS`).
        """

    async def risk_facts(self, node: Node, vault: VaultTokens) -> RiskFacts:
        """It may ask an API, but the chain wins where both answer. A failed API is an `Unknown`."""


async def read_liquidity(
    node: Node, vaults: Mapping[VaultVenue, Sequence[VaultTokens]], holder: str | None = None
) -> dict[str, Liquidity]:
    """An answer for every vault, by its address, with all the venues asked at once."""
    answers = await asyncio.gather(
        *(
            venue.liquidity(node, its, holder)
            for venue, its in vaults.items()
            if its and isinstance(venue, KnowsRisk)
        )
    )
    found = {each.share.address: Liquidity() for its in vaults.values() for each in its}
    return found | {vault: each for answer in answers for vault, each in answer.items()}
