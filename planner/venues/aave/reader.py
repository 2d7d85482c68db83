"""Reserves from the chain, in one request once their assets are remembered."""

from collections.abc import Callable, Iterable, Sequence

from planner.chains.evm.rpc.multicall import Read, Readings
from planner.chains.evm.rpc.node import Node
from planner.chains.evm.rpc.speculative_reads import ReadSet, SpeculativeReads
from planner.products.vaults.rules import not_a_vault
from planner.values import ZERO_ADDRESS
from planner.venues.aave.reserves import Reserve, reserve_of


class Reader(SpeculativeReads):
    async def reserves(
        self,
        node: Node,
        vaults: Sequence[str],
        reads: Callable[[Reserve], Iterable[Read]] = lambda _reserve: (),
    ) -> tuple[list[Reserve], Readings]:
        """Those of the vaults that are the Pool's, with the answers to each one's `reads`."""

        def ask(look: ReadSet) -> list[Reserve]:
            found = reserves_in(look, vaults)
            look.want(*(read for reserve in found for read in reads(reserve)))
            return found

        look, readings = await self.read(node, ZERO_ADDRESS, ask)
        return ask(look), readings

    async def remembered(self, node: Node, vaults: Sequence[str]) -> list[Reserve]:
        """Only their addresses and tokens can be relied on."""
        known = reserves_in(self.recall(node), vaults)
        return known if len(known) == len(vaults) else (await self.reserves(node, vaults))[0]


def reserves_in(look: ReadSet, vaults: Sequence[str]) -> list[Reserve]:
    return [reserve for vault in vaults if (reserve := reserve_of(look, vault))]


def only(found: Sequence[Reserve], node: Node, vault: str) -> Reserve:
    if not found:
        raise not_a_vault(node.chain, vault, "a token of Aave's Pool")
    return found[0]
