"""What the tests of routes share."""

import asyncio

from tests.planner.products.cash_out.stories import USDC, invest
from tests.planner.venues.polymarket.stories import sign_next

ACROSS = {"chain": 31337, "from_vault": "sbVault", "to_chain": 31338, "to_vault": "sbETH"}
WITH_MARKETS = {"WETINK_VENUES": "autopools,erc4626,cctp,uniswap,polymarket"}


async def moving(agent, bridge, **arguments):
    """From a USDC vault on one chain to an ETH vault on the other."""
    invest(bridge.source, bridge.source.addresses.vault, 1_000 * USDC)
    return await agent.call("prepare_move", **ACROSS | {"amount": "max"} | arguments)


def wallet(bridge):
    """The tokens that pass through it, on both chains."""
    return [
        chain.balance(token, chain.owner)
        for chain in (bridge.source, bridge.destination)
        for token in (chain.addresses.usdc, chain.addresses.weth, chain.addresses.bridged_usdc)
    ]


def eth_shares(chain):
    at = chain.addresses
    return chain.balance(at.eth_pool, chain.owner) + chain.balance(at.eth_rewarder, chain.owner)


async def sign(agent, bridge, plan, until=""):
    """Signs each step on its own chain, up to the one whose id ends in `until`."""
    caller = await agent.caller(plan)
    async with asyncio.timeout(90):
        while (view := await caller.view())["signable"] or view["status"] == "settling":
            if not view["signable"]:
                await agent.status(plan)
            elif until and (view["next_step"] or "").endswith(until):
                break
            else:
                assert view["terms"], (view["message"], view["drift"], view["warnings"])
                here = view["chain"]["id"] == bridge.source.chain_id
                await sign_next(caller, bridge.source if here else bridge.destination)
    return caller
