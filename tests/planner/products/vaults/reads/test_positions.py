"""get_positions: what is held, what it is worth, and how many requests that takes."""

import threading
from decimal import Decimal

import pytest

from planner.chains.evm.abi.codec import checksum
from sandbox.chain import ETH_USD, ETHER
from tests.planner.config.editing import edited_config, with_vault
from tests.planner.products.vaults.reads.stories import USDC, by_symbol, hold_staked
from tests.planner.venues.autopools.envelopes import hold_shares, sign
from tests.support.proxy import Raw
from tests.support.stories import APPROVE, approve_ahead, pass_time


async def test_rewards_allowances_and_a_total(agent, chain, owner):
    at = chain.addresses
    hold_staked(chain, 1000 * USDC)
    hold_shares(chain, 500 * USDC, at.vault)
    approve_ahead(chain, amount=2**256 - 1)
    pass_time(chain, 86_400)

    result = await agent.call("get_positions")
    positions = by_symbol(result["positions"])
    (reward,) = positions["sbUSD"]["rewards"]
    assert int(reward["raw"]) == chain.call(at.usd_rewarder, "earned(address)", owner) > 0
    assert (reward["usd"], positions["sbVault"]["rewards"]) == (None, [])
    (left,) = result["allowances"]
    assert (left["token"], left["spender"], left["unlimited"]) == (at.usdc, at.router, True)

    coin = int(chain.rpc("eth_getBalance", owner, "latest"), 16)
    balances = by_symbol(result["balances"])
    assert (int(balances["ETH"]["raw"]), balances["WETH"]["usd"]) == (coin, "30000")
    expected = 10_000 + 10_000 + 30_000 + Decimal(coin) * ETH_USD / ETHER
    total = result["total"]
    assert abs(Decimal(total["usd"]) - expected) < Decimal("0.02")
    assert (total["positions_usd"], total["complete"], result["gaps"]) == ("1500", True, [])
    assert "peg" in total["note"]


async def test_no_total_pretends_to_be_whole(start_agent, world, chain, tmp_path):
    hold_shares(chain, 300 * USDC)
    ghost = edited_config(world, tmp_path, with_vault("ghost", chain.stranger))
    for variables in ({"WETINK_CONFIG": ghost}, {"WETINK_CHAINS": "sandbox,base"}):
        total = (await (await start_agent(**variables)).call("get_positions"))["total"]
        assert (total["usd"], total["positions_usd"], total["complete"]) == (None, None, False)
        assert Decimal(total["at_least_usd"]) > 300

    chain.send(chain.addresses.price_feed, "setUpdatedAt(uint256)", 1)
    total = (await (await start_agent()).call("get_positions"))["total"]
    assert (total["usd"], total["positions_usd"]) == (None, "300")
    assert total["unpriced"] == ["ETH", "WETH"]


async def test_dollars_are_to_the_nearest_cent_and_the_rows_add_up(agent, chain):
    hold_shares(chain, 1_234_560_000)
    (position,) = (await agent.call("get_positions"))["positions"]
    assert (position["value"]["decimal"], position["usd"]) == ("1234.559999", "1234.56")

    # Apart, each fraction of a cent is dropped. Together they would make one.
    hold_shares(chain, 4_000)
    hold_shares(chain, 10_004_000, chain.addresses.vault)
    result = await agent.call("get_positions")
    assert [each["usd"] for each in result["positions"]] == ["1234.56", "10"]
    assert result["total"]["positions_usd"] == "1244.56"
    rows = [Decimal(each["usd"]) for each in (*result["positions"], *result["balances"])]
    assert sum(rows) == Decimal(result["total"]["usd"])


async def test_claimed_rewards_are_a_balance_and_are_known_by_their_symbol(agent, chain, owner):
    at = chain.addresses
    hold_staked(chain, 1000 * USDC)
    pass_time(chain, 86_400)
    assert "sbRWD" not in by_symbol((await agent.call("get_positions"))["balances"])
    chain.send(at.usd_rewarder, "getReward(address,address,bool)", owner, owner, True, sender=owner)

    result = await agent.call("get_positions")
    claimed, total = by_symbol(result["balances"])["sbRWD"], result["total"]
    assert (int(claimed["raw"]), claimed["usd"]) == (chain.balance(at.reward_token, owner), None)
    assert (total["complete"], total["usd"], total["unpriced"]) == (False, None, ["sbRWD"])
    assert total["positions_usd"] == "1000"

    chain.send(at.reward_token, APPROVE, at.router, 5, sender=owner)
    plan = await agent.call("prepare_revoke", chain=31337, token="sbrwd", spender=at.router)
    assert [step["to"] for step in plan["steps"]] == [at.reward_token]
    asked = {"chain": 31337, "vault": "sbUSD", "amount": "max"}
    unknown = await agent.refused("prepare_deposit", **asked, token="sbRWX")
    assert (unknown["code"], "Did you mean sbRWD?" in unknown["hint"]) == ("unknown_token", True)


async def test_a_reward_stays_a_balance_once_its_pool_is_no_longer_listed(
    start_agent, world, chain, tmp_path
):
    pool, rewarder = chain.add_pool(chain.addresses.usdc, "two")
    extra = chain.add_extra_reward(rewarder)
    first = await start_agent(WETINK_CONFIG=edited_config(world, tmp_path, with_vault("two", pool)))
    await sign(first, chain, await first.deposit(vault="two"))
    pass_time(chain, 600)
    await sign(first, chain, await first.call("prepare_claim", chain=31337))
    balances = by_symbol((await (await start_agent()).call("get_positions"))["balances"])
    assert int(balances["sbXTRA"]["raw"]) == chain.balance(extra, chain.owner) > 0


def clone(chain, original, number):
    address = checksum((0xC10E0000 + number).to_bytes(20))
    chain.rpc("anvil_setCode", address, chain.rpc("eth_getCode", original, "latest"))
    return address


@pytest.mark.parametrize("count", [10, 100])
async def test_round_trips_when_warm(start_agent, new_proxy, world, chain, tmp_path, count):
    """Two chains, each with `count` vaults of both kinds. The second is the first in disguise."""
    at = chain.addresses
    hold_staked(chain, 1000 * USDC)
    kinds = [("autopools", at.usd_pool), ("erc4626", at.vault)] * count
    entries = "".join(
        f'{{venue = "{venue}", symbol = "v{n}", address = "{clone(chain, original, n)}"}},'
        for n, (venue, original) in enumerate(kinds[: count - 3])
    )
    more = {"vaults = [": f"vaults = [{entries}"}
    table = world.config.read_text("utf-8").partition("[chain.31337]")[2]
    twin = table.replace('"Sandbox"', '"Twin"').replace("vaults = [", more["vaults = ["])
    config = edited_config(world, tmp_path, more, f"[chain.31338]{twin}")
    first, second = new_proxy(), new_proxy()
    second.overrides["eth_chainId"] = lambda _: hex(31338)
    agent = await start_agent(
        WETINK_CONFIG=config,
        WETINK_CHAINS="31337,31338",
        WETINK_RPC_31337=first.url,
        WETINK_RPC_31338=second.url,
    )
    await agent.call("get_positions")

    # One log for both nodes, and a delay under which requests sent together overlap.
    first.seen = second.seen = []
    first.delay = second.delay = 1.0
    # Neither node answers until the other has been asked.
    asked = {first: threading.Event(), second: threading.Event()}

    def meet(proxy, other):
        def answer(params):
            asked[proxy].set()
            return proxy.forward("eth_call", params) if asked[other].wait(5) else Raw(b"")

        proxy.overrides["eth_call"] = answer

    meet(first, second)
    meet(second, first)
    result = await agent.call("get_positions")
    assert [each["chain_id"] for each in result["positions"]] == [31337, 31338]
    assert (result["gaps"], chain.services.requests) == ([], [])
    assert first.round_trips() <= 2


async def test_a_node_that_answers_rubbish_is_an_error_not_an_empty_wallet(start_agent, new_proxy):
    proxy = new_proxy()
    proxy.overrides["eth_call"] = lambda _: Raw(b"<html>")
    agent = await start_agent(WETINK_RPC_31337=proxy.url)
    assert (await agent.refused("get_positions"))["code"] == "rpc_unavailable"
