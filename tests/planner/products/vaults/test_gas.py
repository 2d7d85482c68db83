"""The gas limit holds when the chain has moved on since the estimate."""

import pytest

from tests.planner.venues.autopools.envelopes import USDC
from tests.planner.venues.erc4626.plain_vaults import held_vault, listing, usdc
from tests.support.caller import send
from tests.support.stories import APPROVE
from tests.support.worlds import block_time


@pytest.fixture
def geth(new_proxy):
    """It estimates in the newest block, where anvil takes the next."""
    proxy = new_proxy()
    proxy.overrides["eth_estimateGas"] = lambda params: proxy.forward(
        "eth_estimateGas", [params[0], "latest"]
    )
    return proxy


async def mined_later(agent, chain, plan, meanwhile=lambda: None):
    caller = await agent.caller(plan)
    opened = await caller.open()
    meanwhile()
    chain.rpc("evm_setNextBlockTimestamp", block_time(chain) + 12)
    await caller.answer(opened, hash=send(chain, opened["transaction"]))
    outcome = await agent.outcome(plan)
    assert outcome["status"] == "confirmed", outcome["message"]


@pytest.mark.parametrize("markets", [3, 30])
@pytest.mark.parametrize(("tool", "moved"), [("prepare_deposit", -100), ("prepare_withdraw", 100)])
async def test_interest_that_the_estimate_skipped_is_paid_for(
    start_agent, world, chain, geth, tmp_path, markets, tool, moved
):
    vault = held_vault(chain, "LendingVault")
    chain.send(chain.addresses.usdc, APPROVE, vault, 100 * USDC, sender=chain.owner)
    config = listing(world, tmp_path, vault)
    agent = await start_agent(WETINK_CONFIG=config, WETINK_RPC_31337=geth.url)
    # Every market is up to date in this block, as after anyone's use of the vault.
    chain.send(vault, "lend(uint256,uint256)", 5000 * USDC, markets)
    before = usdc(chain)
    await mined_later(agent, chain, await agent.call(tool, chain=31337, vault=vault, amount="100"))
    assert usdc(chain) - before == moved * USDC


async def test_interest_is_paid_for_by_an_owner_with_little_for_gas(
    start_agent, world, chain, geth, tmp_path, owner
):
    vault = held_vault(chain, "LendingVault")
    config = listing(world, tmp_path, vault)
    agent = await start_agent(WETINK_CONFIG=config, WETINK_RPC_31337=geth.url)
    chain.send(vault, "lend(uint256,uint256)", 5000 * USDC, 6)
    chain.rpc("anvil_setBalance", owner, hex(450_000 * int(chain.rpc("eth_gasPrice"), 16)))
    await mined_later(agent, chain, await agent.withdraw(vault=vault, amount="100"))


async def test_a_transfer_to_an_address_that_was_swept_meanwhile(agent, chain):
    def sweep():
        everything = (chain.deployer, usdc(chain, chain.stranger))
        chain.send(
            chain.addresses.usdc, "transfer(address,uint256)", *everything, sender=chain.stranger
        )

    request = {"chain": 31337, "to_chain": 31337, "amount": "10", "receiver": chain.stranger}
    await mined_later(agent, chain, await agent.call("prepare_cash_out", **request), sweep)
    assert usdc(chain, chain.stranger) == 10 * USDC


async def test_the_allowance_does_not_lock_out_an_owner_with_little_for_gas(agent, chain, owner):
    vault = held_vault(chain, "PlainVault")
    price = int(chain.rpc("eth_gasPrice"), 16)
    chain.rpc("anvil_setBalance", owner, hex(600_000 * price))
    before = usdc(chain)
    await mined_later(agent, chain, await agent.withdraw(vault=vault, amount="100"))
    assert usdc(chain) - before == 100 * USDC
