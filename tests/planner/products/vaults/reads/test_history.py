"""get_history: both sources, and how far back each says that it went."""

import re

from planner.products.vaults import log_trail
from planner.venues.autopools import api
from sandbox.services import subgraph
from tests.planner.products.vaults.reads.stories import USDC, hold_staked, reasons
from tests.planner.venues.autopools.envelopes import hold_shares
from tests.support.proxy import rpc_error
from tests.support.stories import pass_time


def coverage(result, venue):
    (found,) = [each for each in result["coverage"] if each["venue"] == venue]
    return found


async def test_both_venues_newest_first(agent, chain, owner):
    vault = chain.addresses.vault
    staked = hold_staked(chain, 1000 * USDC)
    pass_time(chain, 60)
    shares = hold_shares(chain, 500 * USDC, vault)
    pass_time(chain, 60)
    chain.send(vault, "transfer(address,uint256)", chain.stranger, 7, sender=owner)
    chain.send(vault, "transfer(address,uint256)", owner, 0, sender=chain.stranger)
    pass_time(chain, 60)
    left = chain.send(vault, "withdraw(uint256,address,address)", USDC, owner, owner, sender=owner)

    result = await agent.call("get_history")
    events = result["events"]
    assert [(e["symbol"], e["kind"], e["assets"] and e["assets"]["decimal"]) for e in events] == [
        ("sbVault", "withdraw", "1"),
        ("sbVault", "transfer_out", None),
        ("sbVault", "deposit", "500"),
        ("sbUSD", "stake", None),
        ("sbUSD", "deposit", "1000"),
    ]
    assert [int(each["shares"]["raw"]) for each in events[1:]] == [7, shares, staked, staked]
    assert (events[0]["transaction"]["hash"], result["complete"]) == (left, True)
    (theirs, *_) = (await agent.call("get_history", address=chain.stranger))["events"]
    assert theirs["kind"] == "transfer_in"

    for fault in (chain.services.down, chain.services.rubbish):
        fault.add("subgraph")
        result = await agent.call("get_history")
        assert (result["events"], result["complete"]) == (events[:3], False)
        assert "subgraph service" in reasons(result)
        fault.clear()


async def test_paging_goes_to_the_end_or_says_where_it_stopped(agent, chain):
    chain.services.extra_history_rows = 2_100
    result = await agent.call("get_history", limit=5)
    assert (len(result["events"]), result["omitted"], result["complete"]) == (5, 2_095, True)

    chain.services.extra_history_rows = api.PAGE_ROWS * api.MOST_PAGES + 2
    result = await agent.call("get_history")
    assert not result["complete"]
    assert re.search(r"back to \d+ \w+ 20\d\d,", coverage(result, "autopools")["note"])


async def test_a_page_that_fails_keeps_the_pages_before_it(agent, chain):
    class AfterOnePage:
        def __contains__(self, _name):
            return len(chain.services.requests) > 1

    chain.services.extra_history_rows, chain.services.down = 1_200, AfterOnePage()
    result = await agent.call("get_history", limit=1)
    assert (result["omitted"], result["complete"]) == (api.PAGE_ROWS - 1, False)
    assert "the next page failed" in coverage(result, "autopools")["note"]


async def test_a_narrow_node_still_gives_the_newest_logs(start_agent, new_proxy, chain):
    hold_shares(chain, 100 * USDC, chain.addresses.vault)
    chain.rpc("anvil_mine", hex(150))
    hold_shares(chain, 200 * USDC, chain.addresses.vault)
    proxy = new_proxy()

    def narrow(params):
        wide = int(params[0]["toBlock"], 16) - int(params[0]["fromBlock"], 16) >= 10
        return rpc_error(-32005, "too wide") if wide else proxy.forward("eth_getLogs", params)

    proxy.overrides["eth_getLogs"] = narrow
    agent = await start_agent(WETINK_RPC_31337=proxy.url)
    result = await agent.call("get_history")
    assert [each["assets"]["decimal"] for each in result["events"]] == ["200"]
    head = int(chain.rpc("eth_blockNumber"), 16)
    assert f"to {head}, since" in coverage(result, "erc4626")["note"]
    assert not result["complete"]

    proxy.overrides["eth_getLogs"] = lambda _: rpc_error(-32602, "no logs here")
    result = await agent.call("get_history")
    assert (result["events"], result["complete"], len(result["gaps"])) == ([], False, 1)


async def test_the_newest_are_shown_when_not_every_event_can_be_dated(
    start_agent, new_proxy, chain, owner, monkeypatch
):
    monkeypatch.setattr(log_trail, "MOST_DATED", 2)
    vault = chain.addresses.vault
    hold_shares(chain, USDC)
    pass_time(chain, 600)
    hold_shares(chain, 50 * USDC, vault)
    for whole in (2, 3, 4):
        arguments = (whole * USDC, owner, owner)
        chain.send(vault, "withdraw(uint256,address,address)", *arguments, sender=owner)
    for whole in (5, 6):
        hold_shares(chain, whole * USDC, vault)
    newest, proxy = chain.rpc("eth_blockNumber"), new_proxy()
    pass_time(chain, 60)
    agent = await start_agent(WETINK_RPC_31337=proxy.url)

    async def shown(**arguments):
        events = (await agent.call("get_history", **arguments))["events"]
        return [(each["assets"]["decimal"], each["at"] is not None) for each in events]

    older = [("4", False), ("3", False), ("2", False), ("50", True), ("1", True)]
    assert await shown() == [("6", True), ("5", True), *older]
    proxy.overrides["eth_getBlockByNumber"] = lambda params: (
        rpc_error(-32602, "no")
        if params[0] == newest
        else proxy.forward("eth_getBlockByNumber", params)
    )
    assert await shown(limit=2) == [("6", False), ("5", True)]


async def test_an_empty_subgraph_is_held_against_the_chain(agent, chain, monkeypatch):
    result = await agent.call("get_history")
    assert result["complete"]
    assert "nothing for this wallet. It may lag" in coverage(result, "autopools")["note"]

    hold_staked(chain, 100 * USDC)
    monkeypatch.setattr(subgraph, "balance_changes", lambda *_, **__: [])
    result = await agent.call("get_history")
    assert (result["events"], result["complete"]) == ([], False)
    assert [gap["vault"] for gap in result["gaps"]] == [chain.addresses.usd_pool]
