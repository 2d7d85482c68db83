"""Starknet's settings, wallets, receivers and checks."""

import pytest

from planner.chains.starknet import CHAIN_ID
from planner.diagnosis.run import diagnose
from planner.errors import WetinkError
from planner.lifecycle.linking import link_owner
from sandbox.starknet.chain import STRK, USDC
from tests.support.starknet_plans import agent, prepare
from tests.support.stories import codes

__all__ = ["agent", "prepare"]


async def test_it_is_off_until_it_is_named(start_agent):
    agent = await start_agent(WETINK_OWNER="", WETINK_CHAINS="")
    assert "starknet" not in agent.tool_context.context.settings.families
    with pytest.raises(WetinkError, match="a transaction hash, or else an address for Starknet"):
        await link_owner(agent.tool_context.context, USDC)


async def test_a_plan_is_not_taken_to_the_public_node(agent, prepare, start_agent, tmp_path):
    plan = await prepare()
    await (await agent.caller(plan)).open()
    (config := tmp_path / "without.toml").write_text('mode = "write"')
    other = await start_agent(WETINK_CONFIG=str(config), WETINK_CHAINS="base", WETINK_OWNER="")
    report = await other.status(plan)
    assert "Wetink cannot tell yet" in report["message"]
    assert "Starknet is switched off, and the config names no node" in str(report["warnings"])
    assert "chain_unreachable" not in codes(await agent.status(plan))


async def test_balances_are_read_and_payments_refused(agent, starknet, starknet_wallet):
    await agent.tool_context.context.connections.link(starknet_wallet.address)
    found = await agent.call("get_positions")
    amounts = [each for it in found["balances"] for each in (it, *it.values())]
    held = {it["symbol"]: it["decimal"] for it in amounts if isinstance(it, dict) and "raw" in it}
    assert held == {"STRK": "10", "USDC": "1000"}
    payment = {"token": "USDC", "amount": "1", "receiver": starknet.account("friend")}
    refused = await agent.refused("prepare_send", chain="starknet", **payment)
    assert refused["message"] == "Wetink does not draft plain payments on Starknet."


async def test_only_a_deployed_account_can_be_paid(prepare, starknet):
    for receiver in (starknet.account("new", deployed=False), USDC, STRK):
        assert codes(await prepare(receiver))[0] == "receiver_unsafe"
    assert "receiver_unsafe" not in codes(await prepare(starknet.account("new")))


async def test_check_asks_the_node_and_the_tokens(environment, starknet, starknet_wallet):
    async def check():
        report = await diagnose(environment | {"WETINK_CHAINS": str(CHAIN_ID)}, print)
        found = (it for it in report.checks if it.section == "Starknet sandbox")
        return {it.name.removeprefix("RPC 1 127.0.0.1: "): it for it in found}

    starknet.send(starknet_wallet.address, [])
    starknet.mine()
    names = ["network", "receipts", "events", "finality", "token STRK", "token USDC"]
    found = await check()
    assert [found[name].status for name in names] == ["ok"] * len(names)
    starknet.node.most_chunk = 10
    assert "page size is too big" in (await check())["events"].detail
    starknet.node.network = "SN_SEPOLIA"
    assert "serves another network, SN_SEPOLIA" in (await check())["network"].detail
