"""Which API speaks for which kind of vault."""

import asyncio
from collections.abc import Mapping

from planner.chains.evm.rpc.node import Node
from planner.errors import WetinkError, or_error
from planner.products.vaults.insights import Unknown
from planner.products.vaults.offers import Offer
from planner.venues.erc4626.kinds import Kind
from planner.venues.erc4626.makers import morpho, yearn
from planner.venues.erc4626.makers.records import Entry, MakersApi

SERVICES = {
    Kind.METAMORPHO: morpho.SERVICE,
    Kind.VAULT_V2: morpho.SERVICE,
    Kind.YEARN_V3: yearn.SERVICE,
}


class Apis:
    def __init__(self) -> None:
        self._apis: dict[Kind, MakersApi] = {
            Kind.METAMORPHO: morpho.MorphoApi(morpho.V1),
            Kind.VAULT_V2: morpho.MorphoApi(morpho.V2),
            Kind.YEARN_V3: yearn.YearnApi(),
        }

    def __getitem__(self, kind: Kind) -> MakersApi:
        return self._apis[kind]

    def get(self, kind: Kind) -> MakersApi | None:
        return self._apis.get(kind)

    async def entries(self, node: Node, kinds: Mapping[str, Kind]) -> dict[str, Entry | Unknown]:
        """For those of the vaults that have an API, which hears of no other vault."""

        async def ask(kind: Kind, api: MakersApi) -> dict[str, Entry | Unknown]:
            if not (vaults := [vault for vault, its in kinds.items() if its is kind]):
                return {}
            known = await or_error(api.entries(node, vaults))
            if isinstance(known, WetinkError):
                return dict.fromkeys(vaults, Unknown.after(known))
            absent = Unknown(f"{api.source} does not know this vault.")
            return {vault: known.get(vault, absent) for vault in vaults}

        answers = await asyncio.gather(*(ask(kind, api) for kind, api in self._apis.items()))
        return {vault: entry for answer in answers for vault, entry in answer.items()}

    async def offers(self, node: Node) -> list[Offer | Unknown]:
        apis = [api for kind, api in self._apis.items() if SERVICES[kind] in node.chain.services]
        found: list[Offer | Unknown] = []
        for answer in await asyncio.gather(*(or_error(api.offers(node)) for api in apis)):
            found += [Unknown.after(answer)] if isinstance(answer, WetinkError) else answer
        return found
