"""A disk that is full or read-only, and a store that is damaged or too new, under the real command.

A limit on file size stands in for the disk: the system refuses each write past it.
"""

import json
import os
import resource
import sqlite3
import sys
from contextlib import asynccontextmanager, closing
from itertools import count
from pathlib import Path

import httpx
import pytest
import sqlalchemy as sa

from planner.errors import WetinkError
from planner.store.database import REVISIONS, Database
from planner.store.key_values import KeyValueStore
from tests.support.caller import Caller
from tests.support.store_dump import dump_file
from tests.support.stories import approve_ahead
from tests.wetink.command import WETINK, started

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="It needs prlimit and setpriv.")

DEPOSIT = {"chain": 31337, "vault": "sbUSD", "amount": "10"}
# Permissions do not bind root until it gives this up.
BOUND_BY_PERMISSIONS = ("setpriv", "--bounding-set=-dac_override") if os.getuid() == 0 else ()


class Client:
    """MCP by hand, since the SDK's client hides the process and how it ended."""

    def __init__(self, command):
        self.command, self._ids = command, count()

    async def request(self, method, **params):
        request = {"jsonrpc": "2.0", "id": next(self._ids), "method": method, "params": params}
        self.command.type(json.dumps(request))
        return json.loads(await self.command.line())["result"]

    async def call(self, tool, **arguments):
        result = await self.request("tools/call", name=tool, arguments=arguments)
        return result["structuredContent"]

    def limit_files(self, size):
        limits = (size, resource.RLIM_INFINITY)
        resource.prlimit(self.command.process.pid, resource.RLIMIT_FSIZE, limits)


@asynccontextmanager
async def wetink(environment, *wrapper):
    variables = environment | {"WETINK_DATABASE_URL": "", "PYTHONDONTWRITEBYTECODE": "1"}
    async with started(*wrapper, *WETINK, environment=variables) as command:
        client, who = Client(command), {"name": "test", "version": "1"}
        await client.request(
            "initialize", protocolVersion="2025-11-25", capabilities={}, clientInfo=who
        )
        command.type(json.dumps({"jsonrpc": "2.0", "method": "notifications/initialized"}))
        yield client


@pytest.fixture
def file(environment):
    with closing(Database(Path(environment["WETINK_STATE_DIR"]))) as database:
        return Path(database.place)


def run_sql(file, statement, *values):
    with closing(sqlite3.connect(file, isolation_level=None, timeout=30)) as connection:
        return connection.execute(statement, values).fetchall()


def fill_disk(_file):
    return ("prlimit", "--fsize=1024")


def make_read_only(file):
    for path in (*file.parent.iterdir(), file.parent):
        path.chmod(0o500)
    return BOUND_BY_PERMISSIONS


def damage_plans(file):
    [[page]] = run_sql(file, "SELECT rootpage FROM sqlite_master WHERE name = 'plans'")
    [[size]] = run_sql(file, "PRAGMA page_size")
    assert run_sql(file, "PRAGMA wal_checkpoint(TRUNCATE)")[0][0] == 0
    with file.open("r+b") as opened:
        opened.seek((page - 1) * size)
        opened.write(b"\xa5" * size)
    # Any write makes other processes drop the pages that they have cached.
    run_sql(file, "INSERT INTO memory VALUES ('elsewhere', 'note', '')")
    return ()


def upgrade(file, revision="999"):
    run_sql(file, "UPDATE alembic_version SET version_num = ?", revision)
    return ()


@pytest.mark.parametrize(
    ("fault", "code", "advice"),
    [
        (fill_disk, "store_unavailable", "free disk space"),
        (make_read_only, "store_unavailable", "permissions"),
        (damage_plans, "store_damaged", "move that folder aside"),
        (upgrade, "store_too_new", "Upgrade Wetink"),
    ],
)
async def test_a_fault_at_the_start_is_named_and_nothing_is_written(
    environment, file, fault, code, advice
):
    wrapper, before = fault(file), file.read_bytes()
    async with wetink(environment, *wrapper) as client:
        error = await client.call("prepare_deposit", **DEPOSIT)
        assert await client.command.finish() == 1
    assert error["code"] == code
    assert str(file) in error["message"]
    assert advice in error["hint"]
    assert client.command.stderr == f"wetink: {error['message']}\n{error['hint']}\n"
    assert file.read_bytes() == before


async def test_faults_while_running_refuse_each_change_and_lose_nothing(environment, file, chain):
    approve_ahead(chain)
    log = Path(f"{file}-wal")
    async with wetink(environment) as client, httpx.AsyncClient(timeout=30) as http:
        plan_id = (await client.call("prepare_deposit", **DEPOSIT))["plan_id"]
        caller = Caller(http, (await client.call("request_signature", plan_id=plan_id))["url"])
        consent = await caller.consent()

        async def assert_refused(code):
            error = await client.call("prepare_deposit", **DEPOSIT)
            assert (error["code"], str(file) in error["message"]) == (code, True)
            # Above all, no wallet is asked for a call that the store has no record of.
            page = await caller.post("open", **consent)
            assert (page.status_code, page.json()["code"]) == (503, code)

        # The disk fills in the middle of a write, and then takes no write at all.
        before = dump_file(file)
        for size in (log.stat().st_size + 1_000, 0):  # noqa: ASYNC240
            client.limit_files(size)
            await assert_refused("store_unavailable")
            assert len((await client.call("list_plans"))["plans"]) == 1
        client.limit_files(resource.RLIM_INFINITY)

        upgrade(file)
        await assert_refused("store_too_new")
        upgrade(file, REVISIONS[-1])
        assert dump_file(file) == before

        [[document]] = run_sql(file, "SELECT document FROM plans")
        run_sql(file, "UPDATE plans SET document = ?", document[:200])
        error = await client.call("cancel_plan", plan_id=plan_id)
        assert (error["code"], caller.token in str(error)) == ("store_damaged", False)
        assert run_sql(file, "SELECT document FROM plans") == [(document[:200],)]
        run_sql(file, "UPDATE plans SET document = ?", document)

        # With each cause mended, the same process goes on.
        assert (await client.call("cancel_plan", plan_id=plan_id))["status"] == "cancelled"

        damage_plans(file)
        before = file.read_bytes(), log.read_bytes()  # noqa: ASYNC240
        await assert_refused("store_damaged")
        assert (file.read_bytes(), log.read_bytes()) == before  # noqa: ASYNC240


async def refusal(pending):
    with pytest.raises(WetinkError) as raised:
        await pending
    return raised.value


async def test_once_damage_is_seen_nothing_more_is_written(file):
    with closing(Database(file.parent)) as database:
        memory = KeyValueStore(database)
        run_sql(
            file, "INSERT INTO memory VALUES ('local', 'owner', CAST(x'73656372657480' AS TEXT))"
        )
        error = await refusal(memory.get("owner"))
        assert (error.code, "secret" in error.message) == ("store_damaged", False)
        assert (await refusal(memory.set("port", "1"))).code == "store_damaged"
        assert await memory.get("port") is None


async def test_a_store_that_is_deleted_while_in_use_takes_no_more(file):
    with closing(Database(file.parent)) as database:
        file.unlink()
        assert "deleted" in (await refusal(KeyValueStore(database).set("port", "1"))).message


def test_an_emptied_file_does_not_cost_its_log(file):
    log = Path(f"{file}-wal")
    log.write_bytes(b"the last plans")
    file.write_bytes(b"")
    with pytest.raises(WetinkError) as raised:
        Database(file.parent)
    assert (raised.value.code, log.read_bytes()) == ("store_damaged", b"the last plans")


async def test_neither_database_is_written_once_a_newer_release_has_it(tmp_path, database_url):
    with closing(Database(tmp_path, url=database_url)) as database:
        newer = sa.text("UPDATE alembic_version SET version_num = '999'")
        await database.write(lambda connection: connection.execute(newer))
        assert (await refusal(KeyValueStore(database).set("port", "1"))).code == "store_too_new"
        assert await KeyValueStore(database).get("port") is None
