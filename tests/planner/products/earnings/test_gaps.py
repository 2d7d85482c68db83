"""Nodes and APIs that fall short: what is not known is named, and is never a gain."""

import sqlite3
from contextlib import closing

import pytest

from planner.diagnosis.run import diagnose
from planner.products.earnings import account
from planner.products.earnings.new_deposits import gain_on_deposits
from planner.products.vaults.reads.scan import survey
from planner.text import timestamp
from tests.planner.products.earnings.stories import DAY, figures, finalize, rows_of, usd
from tests.planner.products.vaults.reads.stories import USDC, hold_staked, reasons
from tests.planner.venues.autopools.envelopes import hold_shares, sign
from tests.support.proxy import rpc_error
from tests.support.public_node import as_of, height, limit_logs
from tests.support.stories import wait
from tests.support.worlds import block_time

PRUNED = rpc_error(4444, "pruned history unavailable")


def prune_logs(node, before):
    node.overrides["eth_getLogs"] = lambda params: (
        PRUNED if int(params[0]["fromBlock"], 16) < before else node.forward("eth_getLogs", params)
    )


async def test_pruned_logs_leave_own_plans_and_name_the_rest(saver, chain, node):
    vault = chain.addresses.vault
    await sign(saver, chain, await saver.deposit("100", vault="sbVault"))
    hold_shares(chain, 900 * USDC, vault)
    wait(saver, chain, DAY)
    chain.move_price(vault, 1_000)
    await saver.call("get_positions")
    prune_logs(node, height(chain))
    finalize(chain)
    result = await saver.call("get_earnings")
    found = figures(result, "sbVault")
    assert (found["money_in"], round(found["yield"] / USDC)) == (100 * USDC, 10)
    assert (round(found["unexplained"] / USDC), result["complete"]) == (990, False)
    assert "came in with no record" in reasons(result)
    assert "keeps no older records" in reasons(result)
    assert {"unexplained", "gap"} <= {row["kind"] for row in await rows_of(saver)}


async def test_a_plan_stands_in_for_a_receipt_that_the_node_has_dropped(saver, chain, node):
    plan = await saver.deposit("100")
    await sign(saver, chain, plan)
    prune_logs(node, height(chain) + 1)
    finalize(chain)
    wait(saver, chain, 60)
    assert (await saver.status(plan))["final"]
    node.overrides["eth_getTransactionReceipt"] = lambda _: None
    found = figures(await saver.call("get_earnings"), "sbUSD")
    assert (found["money_in"], found["unexplained"]) == (100 * USDC, 0)
    assert [row["kind"] for row in await rows_of(saver)] == ["gas", "deposit", "gap"]


async def test_a_bounded_search_resumes_and_then_reads_only_new_blocks(
    saver, chain, node, monkeypatch
):
    monkeypatch.setattr(account, "SEARCH_SECONDS", 0)
    vault, began = chain.addresses.vault, timestamp(block_time(chain))
    wait(saver, chain, 60)
    shares, owner = hold_shares(chain, 100 * USDC, vault), chain.owner
    chain.send(vault, "redeem(uint256,address,address)", shares, owner, owner, sender=owner)
    wait(saver, chain, 60)
    chain.rpc("anvil_mine", hex(200))
    limit_logs(node, 25)
    results = [await saver.call("get_earnings", since=began)]
    while not results[-1]["complete"]:
        assert "searched for only back to" in reasons(results[-1])
        assert len(results) < 10
        results.append(await saver.call("get_earnings", since=began))
    assert (len(results) > 1, figures(results[-1], "sbVault")["money_in"]) == (True, 100 * USDC)
    node.seen.clear()
    await saver.call("get_earnings", since=began)
    asked = [int(it.params[0]["fromBlock"], 16) for it in node.seen if it.method == "eth_getLogs"]
    assert min(asked) > height(chain) - 70


async def test_lagging_logs_and_a_reorg_leave_nothing_behind(saver, chain, node):
    vault = chain.addresses.vault
    hold_shares(chain, 100 * USDC, vault)
    finalize(chain)
    behind, fork = height(chain), chain.rpc("evm_snapshot")
    hold_shares(chain, 900 * USDC, vault)
    node.overrides["eth_getLogs"] = lambda params: as_of(node, behind, "eth_getLogs", params)
    found = figures(await saver.call("get_earnings"), "sbVault")
    assert (round(found["unexplained"] / USDC), found["yield"] <= 1) == (900, True)
    del node.overrides["eth_getLogs"]
    assert figures(await saver.call("get_earnings"), "sbVault")["money_in"] == 1000 * USDC

    # Even a block that was called final.
    finalize(chain)
    await saver.call("get_earnings")
    chain.rpc("evm_revert", fork)
    chain.rpc("anvil_mine", hex(80))
    result = await saver.call("get_earnings")
    assert (figures(result, "sbVault")["money_in"], result["complete"]) == (100 * USDC, True)


async def test_the_subgraph_says_where_to_look_or_its_failure_is_named(saver, chain, node):
    wait(saver, chain, 60)
    hold_staked(chain, 1000 * USDC)
    wait(saver, chain, 60)
    finalize(chain)
    newest = height(chain)
    # The search from the newest block gets nowhere, as on a chain with too many to read.
    node.overrides["eth_getLogs"] = lambda params: (
        PRUNED if int(params[0]["toBlock"], 16) == newest else node.forward("eth_getLogs", params)
    )
    for fault in (chain.services.down, chain.services.rubbish):
        fault.add("subgraph")
        result = await saver.call("get_earnings")
        assert "older history could not be looked up. Cause: The subgraph service" in reasons(
            result
        )
        assert figures(result, "sbUSD")["money_in"] == 0
        fault.clear()
    found = figures(await saver.call("get_earnings"), "sbUSD")
    assert (found["money_in"], found["unexplained"]) == (1000 * USDC, 0)


async def test_new_shares_have_a_gain_only_if_deposits_explain_them(agent, chain, owner):
    context, vault, since = agent.tool_context.context, chain.addresses.vault, block_time(chain)
    had = hold_shares(chain, 500 * USDC, vault)
    hold_shares(chain, 1000 * USDC, vault)
    chain.move_price(vault, 100)
    seen = await survey(context, [context.chain(31337)], owner)
    (found,) = [each for each in seen.found if each.address == vault]
    assert abs(await gain_on_deposits(context, owner, found, since, had) - 10 * USDC) <= 2
    assert await gain_on_deposits(context, owner, found, since, had + 1) is None


async def test_an_opening_price_that_was_not_seen_says_so(saver, chain):
    hold_shares(chain, 1000 * USDC)
    hold_shares(chain, 1000 * USDC, chain.addresses.vault)
    wait(saver, chain, 10 * DAY)
    chain.move_price(chain.addresses.vault, 100)
    finalize(chain)
    chain.services.down.add("subgraph")
    result = await saver.call("get_earnings", since="5d")
    found = figures(result, "sbVault")
    assert (found["opening_price"], round(found["yield"] / USDC)) == ("interpolated", 5)
    assert "is an estimate" in reasons(result)
    assert "past share prices are unknown. Cause: The subgraph service" in reasons(result)


async def test_a_price_service_that_fails_leaves_no_dollar_figure(saver, chain, prices):
    at, owner = chain.addresses, chain.owner
    hold_staked(chain, 1000 * USDC)
    wait(saver, chain, DAY)
    chain.send(at.usd_rewarder, "getReward(address,address,bool)", owner, owner, True, sender=owner)
    coin, now = f"sandbox:{at.reward_token.lower()}", block_time(chain)
    for reply in (
        (503, {}),
        (200, {"coins": "soon"}),
        (200, {"coins": {}}),
        (200, {"coins": {coin: {"prices": [{"timestamp": now, "price": -1}]}}}),
        (200, {"coins": {coin: {"prices": [{"timestamp": now - DAY, "price": 9}]}}}),
        (200, {"coins": {coin: {"prices": [{"timestamp": now, "price": 9, "confidence": 0.1}]}}}),
    ):
        prices.reply = reply
        result = await saver.call("get_earnings")
        assert (result["total"]["earned_usd"], result["complete"]) == (None, False)
        assert "sbRWD has no dollar price" in reasons(result)
    assert [row["usd"] for row in await rows_of(saver) if row["kind"] == "claim"] == ["unknown"]
    prices.reply = None
    assert usd(await saver.call("get_earnings"), "rewards") > 0


async def test_dollars_come_from_the_round_in_force_across_phases(saver, chain, owner):
    at = chain.addresses
    chain.send(at.weth, "approve(address,uint256)", at.eth_pool, 10**19, sender=owner)
    for dollars in (2_000, 2_500, 4_000):
        chain.send(at.price_feed, "setAnswer(int256)", dollars * 10**8)
        wait(saver, chain, 3 * DAY)
        chain.send(at.eth_pool, "deposit(uint256,address)", 10**18, owner, sender=owner)
        wait(saver, chain, DAY)
        if dollars == 2_500:
            chain.send(at.price_feed, "startPhase()")
    assert [row["usd"] for row in await rows_of(saver)] == ["2000", "2500", "4000"]
    result = await saver.call("get_earnings")
    assert [usd(result, it) for it in ("money_in", "price_change", "yield")] == [8_500, 3_500, 0]


@pytest.mark.parametrize("anonymous", [True, False])
async def test_only_a_server_that_knows_its_callers_keeps_a_ledger(
    start_agent, chain, monkeypatch, anonymous
):
    hold_shares(chain, 100 * USDC, chain.addresses.vault)
    agent = await start_agent(WETINK_MODE="read")
    wait(agent, chain, DAY)
    finalize(chain)
    context = agent.tool_context.context
    monkeypatch.setattr(context.database, "anonymous", anonymous)
    assert figures(await agent.call("get_earnings"), "sbVault")["money_in"] == 100 * USDC
    with closing(sqlite3.connect(context.settings.state_dir / "wetink.db")) as store:
        tables = ("ledger_searches", "ledger_records", "ledger_prices", "share_prices")
        kept = [bool(store.execute(f"SELECT * FROM {it}").fetchall()) for it in tables]
    assert kept == [not anonymous] * 3 + [False]


async def test_check_probes_the_price_service(environment, variables, prices):
    async def status():
        report = await diagnose(environment | variables, lambda _line: None)
        return next(it.status for it in report.checks if it.name == "API coin_prices")

    assert await status() == "ok"
    prices.reply = (200, {"coins": "soon"})
    assert await status() == "problem"
