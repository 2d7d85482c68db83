"""The calls that the docs show of Starknet's privacy pool."""

from typing import TYPE_CHECKING

from sandbox.chain import LocalChain
from sandbox.starknet.chain import LocalStarknet
from sandbox.starknet.circle import open_circle
from tests.planner.venues.strk20.stories import FRESH, UNIT, save
from tests.support.starknet import StarknetWallet

if TYPE_CHECKING:
    from scripts.update_docs.stories import Narrator


async def privacy_pool(say: "Narrator", chain: LocalChain, starknet: LocalStarknet) -> None:
    wallet = StarknetWallet(starknet, "owner", usdc=100 * UNIT, shielded=100 * UNIT)
    await say.agent.tool_context.context.connections.link(wallet.address)
    await save(say.agent, "Fresh", FRESH, chain.chain_id)
    with open_circle(starknet, chain.services.bridge):
        await say.call("prepare_shield", amount="90")
        await say.call("prepare_unshield", amount="40", to_chain=chain.name, receiver="Fresh")
