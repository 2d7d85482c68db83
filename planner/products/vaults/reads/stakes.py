"""What an account has put into venues' markets."""

from collections.abc import Sequence

from planner.config.catalog import Chain
from planner.context import Context
from planner.errors import WetinkError
from planner.products.vaults.reads.scan import chains_of
from planner.products.vaults.results.positions import Positions
from planner.toolkit.common import Gap


async def add_stakes(context: Context, chains: Sequence[Chain], held: Positions) -> None:
    families = {chain.family: chain for chain in chains_of(held.address, chains)}
    for spec in context.specs:
        if spec.stakes and spec.family in families and context.settings.is_on(spec.name):
            try:
                held.stakes += await spec.load("stakes")(context, held.address)
            except WetinkError as error:
                reason = f"What it has on {spec.title} could not be read. {error.message}"
                held.gaps.append(Gap(chain_id=families[spec.family].id, reason=reason))
