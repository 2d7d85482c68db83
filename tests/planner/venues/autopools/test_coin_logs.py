"""EIP-7708: where a chain logs transfers of its own coin, those logs are evidence."""

import pytest

from tests.planner.venues.autopools.coin_logs import SYSTEM, coin_log, log_coin_transfers
from tests.planner.venues.autopools.envelopes import assert_as_promised, assert_halted, sign
from tests.support.caller import send

ETHER = 10**18
IN_ETH = {"vault": "sbETH", "token": "ETH"}


@pytest.fixture
def proxy(new_proxy):
    return new_proxy()


@pytest.fixture
async def agent(start_agent, proxy):
    return await start_agent(WETINK_RPC_31337=proxy.url)


async def coin_moved(agent, plan):
    moved = (await agent.status(plan))["moved"]
    (coin,) = [each for each in moved if each["expected"]["token"] == "native"]
    return coin["basis"], coin["actual"] and int(coin["actual"]["raw"])


@pytest.mark.parametrize("logged", [True, False])
async def test_eth_in_and_out_is_observed_where_it_is_logged(agent, chain, proxy, logged):
    if logged:
        log_coin_transfers(proxy, chain)
    deposit = await agent.deposit("2", **IN_ETH)
    await assert_as_promised(agent, chain, deposit)
    withdrawal = await agent.withdraw(amount="1", **IN_ETH)
    await assert_as_promised(agent, chain, withdrawal)
    for plan, wei in ((deposit, 2 * ETHER), (withdrawal, ETHER)):
        assert await coin_moved(agent, plan) == (
            ("observed", wei) if logged else ("enforced", None)
        )


async def test_a_plan_from_before_the_fork_finishes_after_it(agent, chain, proxy):
    signed, by_hand = await agent.deposit("1", **IN_ETH), await agent.deposit("2", **IN_ETH)
    log_coin_transfers(proxy, chain)
    assert (await (await agent.caller(signed)).view())["drift"]["kind"] == "none"
    await sign(agent, chain, signed)
    assert (await agent.status(signed))["warnings"] == []

    for step in by_hand["steps"]:
        call = {"to": step["to"], "data": step["data"], "value": hex(int(step["value"]))}
        send(chain, {"from": chain.owner} | call)
    assert await coin_moved(agent, by_hand) == ("observed", 2 * ETHER)
    searched = [each.params[0]["address"] for each in proxy.seen if each.method == "eth_getLogs"]
    assert SYSTEM not in str(searched).lower()


async def test_eth_that_the_plan_does_not_name_still_halts(agent, chain, proxy, owner):
    log_coin_transfers(proxy, chain, lambda logs: [*logs, coin_log(owner, chain.stranger, 1)])
    plan = await agent.deposit("1", **IN_ETH)
    await assert_halted(agent, plan, "unexpected_effect")
    (halt,) = plan["warnings"]
    assert f"the chain's own coin to {chain.stranger}" in halt["message"]


async def test_a_payout_that_the_logs_show_to_be_short_halts(agent, chain, proxy):
    def halved(logs):
        half = {"data": f"0x{ETHER // 2:064x}"}
        return [log | half if log["address"] == SYSTEM else log for log in logs]

    await sign(agent, chain, await agent.deposit("3", **IN_ETH))
    log_coin_transfers(proxy, chain, halved)
    await assert_halted(agent, await agent.withdraw(amount="1", **IN_ETH), "effect_mismatch")
