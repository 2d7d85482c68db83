"""The limits that no other test meets, and that docs/limits.md gives the code's own figures."""

import asyncio
import gzip
from pathlib import Path

import httpx
import pytest

from planner.chains.evm.abi.erc20 import DECIMALS
from planner.chains.evm.rpc import speculative_reads
from planner.chains.evm.rpc.multicall import Read
from planner.chains.rpc import failover
from planner.config.settings import load_settings
from planner.http import services
from planner.inputs import hashes, sizes
from planner.lifecycle import attempts
from planner.store import backend, sqlite
from webapp import guard

MIB = 1024 * 1024


async def test_huge_arguments_are_refused_before_any_work(start_agent, new_proxy):
    proxy = new_proxy()
    agent, most = await start_agent(WETINK_RPC_31337=proxy.url), sizes.MOST_CHARACTERS
    for vault in ("a" * MIB, [0] * MIB, {"a": [["a" * most]]}, {"a" * most: 1}):
        error = await agent.refused("prepare_deposit", chain=31337, vault=vault, amount="1")
        assert error["code"] == "too_large"
    assert proxy.seen == []
    error = await agent.refused("report_hashes", plan_id="x", hashes="a" * (most - 100))
    assert error["code"] == "invalid_hash"


async def test_naming_ever_more_addresses_does_not_grow_what_is_remembered(
    agent, chain, monkeypatch
):
    monkeypatch.setattr(speculative_reads, "MOST_REMEMBERED", 6)
    kept, rpc = speculative_reads.SpeculativeReads(), agent.tool_context.context.node(31337)
    usdc, unknown = chain.addresses.usdc, [f"0x{n:040}" for n in range(1000, 1005)]
    for address in unknown:
        await kept.read(rpc, chain.owner, lambda it, a=address: (it.token(a), it.token(usdc)))
    remembered = kept.recall(rpc)
    assert remembered.token(usdc).decimals == 6
    assert Read(unknown[-1], DECIMALS) in remembered._known
    assert len(remembered._known) == 6


async def test_an_endless_reply_from_a_service_is_cut_off(environment):
    async def endless():
        while True:
            yield b" " * MIB

    def reply(request):
        if request.url.path.endswith("/endless"):
            return httpx.Response(200, content=endless())
        packed = httpx.ByteStream(gzip.compress(b"[1]"))
        return httpx.Response(200, headers={"content-encoding": "gzip"}, stream=packed)

    chain = load_settings(environment).known_chains[31337]
    async with httpx.AsyncClient(transport=httpx.MockTransport(reply)) as http:
        api, name = services.Services(chain, http), next(iter(chain.services))
        assert await api.ask(name, list[int]) == [1]
        with pytest.raises(services.ServiceError, match="too long an answer"):
            await api.ask(name, object, path="/endless")


async def test_a_body_that_never_ends_is_not_waited_for(agent, monkeypatch):
    origin = (await agent.tool_context.page_origin()).origin
    host = origin.removeprefix("http://")
    monkeypatch.setattr(guard, "BODY_SECONDS", 0.05)
    reader, writer = await asyncio.open_connection(*host.split(":"))
    writer.write(
        f"POST /api/sign/view HTTP/1.1\r\nhost: {host}\r\norigin: {origin}\r\n"
        "content-type: application/json\r\ncontent-length: 100\r\n\r\n{".encode()
    )
    answer = await reader.read()
    writer.close()
    assert answer.startswith(b"HTTP/1.1 408")
    assert b"too_slow" in answer


def test_the_manual_gives_the_codes_figures():
    text = (Path(__file__).parents[2] / "docs" / "limits.md").read_text("utf-8")
    reply_mib = services.MOST_REPLY_BYTES // MIB
    rows = {
        "One tool call's arguments": f"{sizes.MOST_CHARACTERS:,} characters",
        "Time to send a request's body": f"{guard.BODY_SECONDS} s",
        "Hashes in `report_hashes`": f"{hashes.MOST_HASHES}",
        "Wallet prompts for one plan": f"{attempts.MOST_ATTEMPTS}",
        "Hashes kept for one prompt": f"{attempts.MOST_HINTS}",
        "An RPC request": f"{failover.ENDPOINT_SECONDS:.0f} s a URL from when it leaves, "
        f"{failover.REQUEST_SECONDS:.0f} s",
        "An API request": f"{services.SERVICE_SECONDS:.0f} s, {reply_mib} MiB",
        "Contract values remembered": f"{speculative_reads.MOST_REMEMBERED:,}",
        "Waiting for the store's lock": f"{backend.LOCK_WAIT_SECONDS} s",
        "SQLite file checked whole at the start": f"{sqlite.MOST_CHECKED_BYTES // MIB} MiB",
    }
    assert [name for name, figure in rows.items() if f"| {name} | {figure}" not in text] == []
