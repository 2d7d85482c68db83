"""Two processes on one store, on both databases: waking, taking turns and pruning."""

import asyncio
import threading
import time
from contextlib import closing
from itertools import pairwise

import psycopg
import pytest
import sqlalchemy as sa

from planner.store.connections import Connections
from planner.store.database import Database
from planner.store.postgres import Postgres
from planner.store.pruning import KEPT_SECONDS, prune
from planner.store.tables import connections, metadata
from tests.support.stories import approve_ahead, asked_deposit, pass_time

ADDRESS = "0x" + "11" * 20


@pytest.fixture
def environment(environment, database_url):
    return environment | {"WETINK_DATABASE_URL": database_url or ""}


async def test_a_wait_wakes_by_notification_even_after_its_connection_is_cut(
    postgres, tmp_path, monkeypatch
):
    monkeypatch.setattr(Postgres, "poll_seconds", 3600)
    url = postgres.new_database()
    listeners = "FROM pg_stat_activity WHERE query LIKE 'LISTEN%%' AND datname = %s"
    name = [url.rpartition("/")[2]]
    with closing(Database(tmp_path, url=url)) as one, closing(Database(tmp_path, url=url)) as two:
        here, there = Connections(one, None), Connections(two, None)
        for cut in (False, True):
            nonces = [(await here.open()).nonce for _ in range(20)]
            waits = asyncio.gather(*(here.wait(nonce, 3600) for nonce in nonces))
            while not (found := postgres.run(f"SELECT pid {listeners}", name)):  # noqa: ASYNC110
                await asyncio.sleep(0.05)
            assert len(found) == 1
            await asyncio.sleep(0.2)
            if cut:
                postgres.run(f"SELECT pg_terminate_backend(pid) {listeners}", name)
            for nonce in nonces:
                await there.claim(nonce, ADDRESS)
            assert {each.address for each in await asyncio.wait_for(waits, 60)} == {ADDRESS}


def test_an_outage_is_logged_once_however_often_the_listener_tries(monkeypatch, caplog):
    tries = threading.Semaphore(0)

    def refuse(*_arguments, **_options):
        tries.release()
        raise psycopg.OperationalError("connection refused")

    monkeypatch.setattr(psycopg, "connect", refuse)
    monkeypatch.setattr("planner.store.postgres.RECONNECT_SECONDS", 0.01)
    with closing(Postgres(sa.make_url("postgresql://127.0.0.1/wetink"))) as backend:
        backend.listen(print)
        assert all(tries.acquire(timeout=60) for _ in range(3))
    assert caplog.text.count("Waits are polling") == 1


async def test_one_process_at_a_time_asks_the_chain(start_agent, new_proxy, chain):
    proxies = [new_proxy(0.02) for _ in range(3)]
    agents = [await start_agent(WETINK_RPC_31337=proxy.url) for proxy in proxies]
    plan, _, _ = await asked_deposit(agents[0], chain)
    began = time.monotonic()
    waited = await asyncio.gather(*(agent.outcome(plan, 4) for agent in agents))
    assert {each["outcome"] for each in waited} == {"pending"}

    seen = sorted(
        (each.started, each.ended, number)
        for number, proxy in enumerate(proxies)
        for each in proxy.seen
        if each.started > began
    )
    assert all(a[1] <= b[0] for a, b in pairwise(seen) if a[2] != b[2])
    # Two full searches to begin with, and then under two requests a second among all three.
    assert 0 < len(seen) <= 14 + 2 * (time.monotonic() - began)


async def test_the_turn_of_a_process_that_died_runs_out(agent, chain, monkeypatch):
    monkeypatch.setattr("planner.store.poll_leases.TURN_SECONDS", 0.5)
    plan = await agent.deposit()
    looks = agent.tool_context.context.leases
    last = await looks.last(plan["plan_id"])
    assert [await looks.take_turn(plan["plan_id"], last) for _ in range(2)] == [True, False]
    assert (await agent.status(plan))["warnings"] == []
    assert (await looks.last(plan["plan_id"])).searched_at > 0


async def test_only_what_no_wallet_can_have_signed_is_pruned(agent, chain):
    approve_ahead(chain)
    plans = {
        name: await agent.deposit(str(n + 1))
        for n, name in enumerate(["unsigned", "rejected", "signed", "asked"])
    }
    plans["halted"] = await agent.deposit("1" + "0" * 12)
    await (await agent.caller(plans["signed"])).sign_all(chain)
    caller = await agent.caller(plans["rejected"])
    await caller.answer(await caller.open(), state="rejected")
    await (await agent.caller(plans["asked"])).open()
    context = agent.tool_context.context
    await context.connections.open()

    agent.clock.ahead = KEPT_SECONDS
    assert await prune(context.database) == 0
    agent.clock.ahead = 2 * KEPT_SECONDS
    # Calldata that has left is looked for first, so only the halted plan can go yet.
    assert await prune(context.database) == 1
    pass_time(chain, 2 * KEPT_SECONDS)
    for name in ("unsigned", "rejected"):
        assert (await agent.status(plans[name]))["status"] == "expired"
    assert await prune(context.database) == 2

    def left(connection):
        ids = {
            plan_id
            for table in metadata.tables.values()
            if "plan_id" in table.c
            for plan_id in connection.scalars(sa.select(table.c.plan_id))
        }
        return ids, connection.execute(sa.select(metadata.tables["connections"])).all()

    kept = {plans["signed"]["plan_id"], plans["asked"]["plan_id"]}
    assert await context.database.read(left) == (kept, [])
    assert {each["plan_id"] for each in (await agent.call("list_plans"))["plans"]} == kept


async def test_any_text_is_only_an_unknown_id(agent):
    for typed in ("plan_\x00", "'; DROP TABLE plans; --", "plan_é" * 500):
        for tool in ("plan_status", "request_signature", "await_signature"):
            assert (await agent.refused(tool, plan_id=typed))["code"] == "unknown_plan"
        refusal = await agent.refused("wallet_await_connection", nonce=typed)
        assert refusal["code"] == "unknown_link"


async def test_a_result_that_is_half_read_hides_no_later_write(tmp_path):
    def start_reading(connection):
        next(rows := connection.execute(sa.select(connections)))
        return rows

    with closing(Database(tmp_path)) as one, closing(Database(tmp_path)) as two:
        here, there = Connections(one, None), Connections(two, None)
        for _ in range(3):
            await here.open()
        with await one.read(start_reading):
            nonce = (await there.open()).nonce
            assert nonce in await one.read(
                lambda it: it.scalars(sa.select(connections.c.nonce)).all()
            )
