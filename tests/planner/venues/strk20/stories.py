"""Set-ups that the tests of the privacy pool share."""

import asyncio

import pytest

from planner.chains.starknet import CHAIN_ID
from planner.policy.receivers import SavedReceiver
from sandbox.starknet.chain import POOL, USDC
from tests.planner.products.cash_out.stories import invest

UNIT = 10**6
EVM = 31337
FRESH = "0x5555555555555555555555555555555555551234"
ON = {"WETINK_OWNER": "", "WETINK_VENUES": "autopools,erc4626,cctp,uniswap,strk20"}
UNTRIED = "has not been tried on Starknet"
OUT = {"amount": "40", "to_chain": EVM, "receiver": "Fresh"}


async def save(agent, label, address, chain_id):
    saved = SavedReceiver(label=label, address=address, chain_id=chain_id, saved_at=0)
    await agent.tool_context.context.receivers.save(saved, None)


async def set_up(agent, chain, wallet):
    """Both wallets are linked, and the Starknet one and a fresh EVM address are saved."""
    chain.services.bridge.stage_seconds = 0
    for address in (chain.owner, wallet.address):
        await agent.tool_context.context.connections.link(address)
    await save(agent, "Mine", wallet.address, CHAIN_ID)
    await save(agent, "Fresh", FRESH, chain.chain_id)
    return agent


@pytest.fixture
async def agent(start_agent, chain, starknet, starknet_wallet):
    return await set_up(await start_agent(**ON), chain, starknet_wallet)


async def from_vault(agent, chain, **more):
    invest(chain, chain.addresses.vault, 500 * UNIT)
    return await agent.call("prepare_shield", amount="60", chain=EVM, from_vault="sbVault", **more)


async def sign(agent, wallet, plan):
    """The next step, on Starknet. Returns its hash."""
    caller = await agent.caller(plan)
    opened = await caller.open()
    tx_hash = wallet.send(opened)
    wallet.starknet.mine()
    await caller.answer(opened, hash=tx_hash)
    return tx_hash


async def until(agent, plan, words):
    """The report, once this is its status or is in its message."""
    for _ in range(100):
        report = await agent.status(plan)
        if words == report["status"] or words in report["message"]:
            return report
        await asyncio.sleep(0.1)
    raise AssertionError(report)


async def burn(agent, chain, plan):
    """A route's steps on the EVM, until Circle's message waits to be received."""
    caller = await agent.caller(plan)
    while (await caller.view())["status"] != "settling":
        await caller.sign_next(chain)
    await until(agent, plan, "sign once on Starknet")


def fees_of(result):
    return {fee["name"]: int(fee["amount"]["raw"]) for fee in result["fees"]}


def halts(plan):
    return [each["code"] for each in plan["warnings"] if each["level"] == "halt"]


def in_pool(starknet):
    return starknet.balance(POOL, USDC)
