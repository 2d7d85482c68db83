"""Whose design a vault is, by the functions that it answers. Any contract can imitate those."""

from collections.abc import Sequence
from enum import Enum

from planner.chains.evm.rpc.multicall import Read, Readings, read_all
from planner.chains.evm.rpc.node import Node
from planner.chains.evm.rpc.speculative_reads import MOST_REMEMBERED, ReadSet
from planner.venues.erc4626 import abi


class Kind(Enum):
    METAMORPHO = "Morpho Vault V1"
    VAULT_V2 = "Morpho Vault V2"
    YEARN_V3 = "Yearn V3"
    OTHER = "ERC-4626"


def kind_reads(vault: str) -> list[Read]:
    signs = (abi.MORPHO, abi.QUEUE_LENGTH, abi.LIQUIDITY_ADAPTER, abi.API_VERSION)
    return [Read(vault, each) for each in signs]


def kind_of(look: ReadSet, vault: str) -> Kind:
    return _kind([look(read) for read in kind_reads(vault)])


def _kind(signs: Sequence[object]) -> Kind:
    morpho, queue, adapter, version = signs
    if morpho and queue is not None:
        return Kind.METAMORPHO
    if adapter:
        return Kind.VAULT_V2
    return Kind.YEARN_V3 if str(version).startswith(abi.YEARN_V3) else Kind.OTHER


class Kinds:
    """Noted whenever vaults are surveyed, so that choosing an API costs no request."""

    def __init__(self) -> None:
        self._known: dict[tuple[int, str], Kind] = {}

    def note(self, node: Node, vaults: Sequence[str], readings: Readings) -> dict[str, Kind]:
        found = {it: _kind([readings.get(read) for read in kind_reads(it)]) for it in vaults}
        if len(self._known) > MOST_REMEMBERED:
            self._known.clear()
        self._known |= {(node.chain.id, vault): kind for vault, kind in found.items()}
        return found

    async def of(self, node: Node, vaults: Sequence[str]) -> dict[str, Kind]:
        found = {it: kind for it in vaults if (kind := self._known.get((node.chain.id, it)))}
        if new := [vault for vault in vaults if vault not in found]:
            readings = await read_all(node, [read for it in new for read in kind_reads(it)])
            found |= self.note(node, new, readings)
        return found
