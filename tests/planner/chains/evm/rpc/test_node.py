"""Failover, and nodes that are dead, slow, limited or wrong."""

import asyncio
import logging
import socket
import time

import httpx
import pytest

from planner.chains.evm.rpc.node import READ_METHODS, Node, RevertedError
from planner.chains.rpc.failover import NodeError
from planner.config.catalog import Chain
from planner.values import Call
from tests.support.proxy import KEY, Raw, rpc_error


@pytest.fixture
async def node_on():
    async with httpx.AsyncClient() as http:
        yield lambda *urls: Node(
            Chain(id=31337, name="Sandbox", rpc=urls, stale_seconds=3600), http
        )


@pytest.fixture
def dead_url():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}/v2/{KEY}"


def methods(proxy):
    return [seen.method for seen in proxy.seen]


async def test_a_dead_first_url_is_passed_over(node_on, dead_url, chain):
    assert (await node_on(dead_url, chain.rpc_url).block()).number == int(
        chain.rpc("eth_blockNumber"), 16
    )


@pytest.mark.parametrize(
    "refusal",
    [Raw(b"Forbidden", 403), *(rpc_error(-32602, "Archive requests", s) for s in (200, 403))],
)
async def test_a_url_that_refuses_receipts_still_serves_the_rest(
    node_on, new_proxy, chain, owner, refusal
):
    tx_hash = chain.send(chain.addresses.usdc, "mint(address,uint256)", owner, 1)
    first = new_proxy()
    first.overrides["eth_getTransactionReceipt"] = lambda _: refusal
    node = node_on(first.url, chain.rpc_url)

    assert [(await node.receipt(tx_hash)).status for _ in range(2)] == [1, 1]
    await node.block()
    assert methods(first) == ["eth_chainId", "eth_getTransactionReceipt", "eth_getBlockByNumber"]


async def test_a_node_of_another_chain_is_asked_nothing_else(node_on, new_proxy, chain, owner):
    wrong = new_proxy()
    wrong.overrides["*"] = lambda _: "0x2105"
    assert await node_on(wrong.url, chain.rpc_url).nonce(owner) == 0
    with pytest.raises(NodeError, match="serves chain 8453, not 31337"):
        await node_on(wrong.url).nonce(owner)
    assert set(methods(wrong)) == {"eth_chainId"}


async def test_rubbish_is_never_taken_for_an_answer(node_on, new_proxy, chain, owner):
    proxy = new_proxy()
    pages = [b"", b"<html>", b"\xff\xfe\x00", b"[" * 100_000, [], {}, {"error": "no"}]
    for reply in [*map(Raw, pages), Raw(b"", 302), None, "", "0x", "soon", [], {"number": "0x1"}]:
        proxy.overrides["eth_getTransactionCount"] = lambda _, reply=reply: reply
        assert await node_on(proxy.url, chain.rpc_url).nonce(owner) == 0
        with pytest.raises(NodeError) as raised:
            await node_on(proxy.url).nonce(owner)
        assert raised.value.code == "rpc_unavailable"


async def test_only_read_methods_leave_the_process(node_on, new_proxy):
    proxy = new_proxy()
    for method in ("eth_sendTransaction", "eth_sendRawTransaction", "personal_sign", "anvil_mine"):
        with pytest.raises(ValueError, match="not a read method"):
            await node_on(proxy.url).request(object, method)
    assert proxy.seen == []
    assert not [name for name in READ_METHODS if "send" in name or "sign" in name]


@pytest.mark.parametrize(
    ("error", "data"),
    [
        ({"code": 3, "message": "execution reverted", "data": "0x1309a563"}, "1309a563"),
        ({"code": -32000, "message": "execution reverted"}, ""),
        (
            {"code": -32015, "message": "VM execution error.", "data": "revert 0x1309a563"},
            "1309a563",
        ),
    ],
)
async def test_a_revert_is_an_answer_and_is_not_retried(node_on, new_proxy, owner, error, data):
    first, second = new_proxy(), new_proxy()
    first.overrides["eth_call"] = lambda _: Raw({"error": error})
    with pytest.raises(RevertedError) as raised:
        await node_on(first.url, second.url).call(Call(to=owner, data="0x"), owner)
    assert (raised.value.data.hex(), second.seen) == (data, [])


async def test_a_broken_rpc_is_a_coded_error_in_time_and_shows_no_key(
    start_agent, new_proxy, dead_url, caplog
):
    hanging, echoing = new_proxy(), new_proxy()
    hanging.overrides["*"] = hanging.hang
    echoing.overrides["*"] = lambda _: rpc_error(-32000, f"{KEY.upper()} at {echoing.url}", 401)
    causes = {
        dead_url: "is unreachable",
        ",".join(f"{hanging.url}?n={n}" for n in range(3)): "timed out",
        echoing.url: "said",
        echoing.url.replace("/v2/", "/?apikey="): "said",
        echoing.url.replace(f"/v2/{KEY}", "").replace("//", f"//user:{KEY}@"): "said",
    }
    agents = [await start_agent(WETINK_RPC_31337=urls) for urls in causes]
    caplog.set_level(logging.DEBUG)

    started = time.monotonic()
    arguments = {"chain": 31337, "vault": "sbUSD", "amount": "1"}
    refusals = await asyncio.gather(*(a.refused("prepare_deposit", **arguments) for a in agents))
    assert time.monotonic() - started < 15
    for refusal, cause in zip(refusals, causes.values(), strict=True):
        assert refusal["code"] == "rpc_unavailable"
        assert f"127.0.0.1 {cause}" in refusal["message"]
    statuses = [await agent.call("wallet_status") for agent in agents]
    assert KEY not in f"{refusals} {statuses} {caplog.text}".lower()
