"""Log limits, lag, old heads and queues, each told from the others and kept for its own URL."""

import asyncio

import httpx
import pytest

from planner.chains.evm.rpc.multicall import read_all
from planner.chains.evm.rpc.node import Node
from planner.chains.evm.verify.log_scan import scan
from planner.chains.rpc import failover
from planner.chains.rpc.failover import NodeError
from planner.chains.rpc.refusals import kind_of
from planner.config.catalog import Chain
from tests.planner.venues.autopools.envelopes import levels
from tests.support.proxy import rpc_error
from tests.support.public_node import BUSY, NO_HEADER, height, limit_logs, once, span_of, stick


@pytest.fixture
async def node_on():
    async with httpx.AsyncClient() as http:
        yield lambda *urls: Node(Chain(id=31337, name="Sandbox", rpc=urls), http)


async def spans_for(node, proxy, chain, blocks):
    """The width of each request that reading the last `blocks` took."""
    proxy.seen.clear()
    last, query = height(chain), {"address": chain.stranger}
    ends = [end async for end, _ in scan(node, [query], last - blocks + 1, last, spans=1_000)]
    assert ends[-1] == last
    return [span_of(each.params) for each in proxy.seen if each.method == "eth_getLogs"]


@pytest.fixture
def long_chain(chain):
    chain.rpc("anvil_mine", hex(1_200), hex(0))
    return chain


@pytest.mark.parametrize("refusal", [BUSY, NO_HEADER])
async def test_busy_or_behind_says_nothing_of_the_width(node_on, new_proxy, long_chain, refusal):
    proxy = new_proxy()
    node = node_on(proxy.url)
    once(proxy, "eth_getLogs", lambda _: refusal)
    assert await spans_for(node, proxy, long_chain, 2) == [2, 2]
    assert await spans_for(node, proxy, long_chain, 1_200) == [1_200]


async def test_a_limit_is_learnt_and_a_mistaken_one_is_forgotten(node_on, new_proxy, long_chain):
    proxy = new_proxy()
    node = node_on(proxy.url)
    limit_logs(proxy, 10)
    assert len(await spans_for(node, proxy, long_chain, 1_200)) < 120 + 15
    proxy.overrides.clear()
    assert len(await spans_for(node, proxy, long_chain, 1_200)) < 40

    once(proxy, "eth_getLogs", lambda _: rpc_error(-32603, "internal error"))
    assert await spans_for(node, proxy, long_chain, 2) == [2, 1, 1]
    assert len(await spans_for(node, proxy, long_chain, 1_200)) < 40


async def test_the_url_with_the_wider_limit_is_preferred(node_on, new_proxy, long_chain):
    narrow, wide = new_proxy(), new_proxy()
    limit_logs(narrow, 10)
    assert len(await spans_for(node_on(narrow.url, wide.url), wide, long_chain, 1_200)) == 1


async def test_logs_are_not_taken_from_a_url_that_lacks_their_blocks(node_on, new_proxy, chain):
    behind = new_proxy()
    stick(behind, height(chain))
    chain.send(chain.addresses.usdc, "mint(address,uint256)", chain.owner, 1)
    query, last = {"address": chain.addresses.usdc}, height(chain)
    assert len((await node_on(behind.url, chain.rpc_url).logs(query, last, last))[1]) == 1


@pytest.mark.parametrize(
    ("status", "code", "message", "kind"),
    [
        (429, -32005, "limit exceeded", "busy"),
        (200, -32016, "over rate limit", "busy"),
        (200, -32000, "header not found", "behind"),
        (200, -32602, "block range extends beyond current head block", "behind"),
        (200, -32602, "BlockOutOfRangeError: block height is 7 but requested was 8", "behind"),
        (403, -32602, "Archive requests require a personal token", "pruned"),
        (200, -32000, "missing trie node 0x12 (path )", "pruned"),
        (413, -32614, "eth_getLogs is limited to a 2,000 range", "refused"),
        (200, -32005, "query returned more than 10000 results", "refused"),
        (200, -32601, "the method does not exist", "unsupported"),
    ],
)
def test_what_a_refusal_means(status, code, message, kind):
    assert kind_of(status, code, message) == kind


async def test_an_empty_multicall_goes_to_the_next_url(node_on, new_proxy, chain):
    empty = new_proxy()
    empty.overrides["eth_call"] = lambda _: "0x"
    assert (await read_all(node_on(empty.url, chain.rpc_url), [])).head.number == height(chain)
    with pytest.raises(NodeError) as raised:
        await read_all(node_on(empty.url), [])
    assert raised.value.code == "multicall_failed"


async def test_a_simulation_waits_for_a_backend_that_lacks_the_block(start_agent, new_proxy):
    proxy = new_proxy()
    agent = await start_agent(WETINK_RPC_31337=proxy.url)
    once(proxy, "eth_simulateV1", lambda _: NO_HEADER)
    plan = await agent.deposit()
    assert (plan["simulation"]["status"], plan["warnings"]) == ("passed", [])


async def test_a_swap_that_could_not_be_simulated_needs_review(start_agent, new_proxy):
    proxy = new_proxy()
    proxy.overrides["eth_simulateV1"] = lambda _: rpc_error(-32601, "no such method")
    agent = await start_agent(WETINK_RPC_31337=proxy.url)
    assert levels(await agent.deposit(token="DAI")) == {"simulation_skipped": "review"}
    assert levels(await agent.deposit("1", vault="sbETH", token="ETH")) == {
        "effects_unchecked": "warn"
    }


async def test_our_own_queue_is_not_counted_against_the_node(monkeypatch):
    """Each answer takes a tenth of the time allowed, and all of them together twice as long."""
    monkeypatch.setattr(failover, "ENDPOINT_SECONDS", 0.5)
    one_pool = asyncio.Semaphore(16)

    async def answer(_request):
        async with one_pool:
            await asyncio.sleep(0.05)
        return httpx.Response(200, json={"result": hex(31337)})

    async with httpx.AsyncClient(transport=httpx.MockTransport(answer)) as http:
        node = Node(Chain(id=31337, name="Sandbox", rpc=["http://127.0.0.1"]), http)
        answers = await asyncio.gather(*(node.quantity("eth_chainId") for _ in range(160)))
    assert set(answers) == {31337}
