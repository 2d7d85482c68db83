"""The database file: its schema, who may read it, and what happens when it cannot be used."""

import os
import stat
import traceback
from contextlib import closing
from pathlib import Path

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory

from planner.errors import WetinkError
from planner.store.database import REVISIONS, Database
from planner.store.key_values import KeyValueStore
from planner.store.tables import metadata
from tests.support.postgres import PASSWORD


@pytest.fixture
def file(tmp_path):
    """A database that has been migrated and closed."""
    with closing(Database(tmp_path)) as database:
        return Path(database.place)


@pytest.fixture
def open_umask():
    before = os.umask(0)
    yield
    os.umask(before)


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def refusal(file):
    before = file.read_bytes()
    with pytest.raises(WetinkError) as raised:
        Database(file.parent)
    assert file.read_bytes() == before
    assert str(file) in raised.value.message
    return raised.value


async def test_the_migrations_give_exactly_the_declared_schema(tmp_path, database_url):
    def compare(connection):
        options = {"compare_type": True, "compare_server_default": True}
        differences = compare_metadata(
            MigrationContext.configure(connection, opts=options), metadata
        )
        # Alembic does not compare primary keys.
        key_of = sa.inspect(connection).get_pk_constraint
        return differences, {name: key_of(name)["constrained_columns"] for name in metadata.tables}

    with closing(Database(tmp_path, url=database_url)) as database:
        differences, keys = await database.read(compare)
    assert differences == []
    assert keys == {
        name: [column.name for column in table.primary_key]
        for name, table in metadata.tables.items()
    }


@pytest.mark.usefixtures("open_umask")
@pytest.mark.parametrize("made_by_hand", [False, True])
async def test_the_folder_and_its_files_are_private(made_by_hand, start_agent, tmp_path):
    folder = tmp_path / "état 100% mine?"
    if made_by_hand:
        folder.mkdir()
    agent = await start_agent(WETINK_STATE_DIR=str(folder), WETINK_DATABASE_URL="")
    await agent.link(await agent.deposit())

    modes = {path.name: mode(path) for path in folder.iterdir()}
    assert mode(folder) == 0o700
    assert modes.keys() >= {"wetink.db", "wetink.db-wal", "wetink.db-shm", "pages.lock"}
    assert set(modes.values()) == {0o600}


def test_a_folder_with_other_uses_keeps_its_permissions(tmp_path):
    (tmp_path / "notes.txt").touch()
    tmp_path.chmod(0o755)
    with closing(Database(tmp_path)) as database:
        assert (mode(tmp_path), mode(Path(database.place))) == (0o755, 0o600)


def test_a_database_restored_from_a_copy_is_made_private_again(file):
    file.chmod(0o644)
    with closing(Database(file.parent)):
        assert {mode(path) for path in file.parent.glob("wetink.db*")} == {0o600}


@pytest.mark.parametrize(
    "damage",
    [lambda _: b"not a database" * 100, lambda data: data[: len(data) // 2]],
    ids=["overwritten", "cut short"],
)
def test_a_damaged_database_is_named_and_left_alone(file, damage):
    file.write_bytes(damage(file.read_bytes()))
    error = refusal(file)
    assert error.code == "store_damaged"
    assert "move" in error.hint


def test_every_migration_is_named():
    config = Config()
    config.set_main_option("script_location", "planner.store:migrations")
    files = ScriptDirectory.from_config(config).walk_revisions()
    assert tuple(each.revision for each in files)[::-1] == REVISIONS


async def test_a_newer_release_s_database_is_named_and_left_alone(tmp_path, database_url):
    version = sa.text("SELECT version_num FROM alembic_version")
    upgrade = sa.text("UPDATE alembic_version SET version_num = '999'")
    with closing(Database(tmp_path, url=database_url)) as newer:
        await newer.write(lambda connection: connection.execute(upgrade))
        with pytest.raises(WetinkError) as raised:
            Database(tmp_path, url=database_url)
        assert (raised.value.code, raised.value.hint[:7]) == ("store_too_new", "Upgrade")
        assert newer.place in raised.value.message
        assert await newer.read(lambda connection: connection.scalar(version)) == "999"


@pytest.mark.parametrize("password", ["wrong-s3cr3t", "wr%40ng-s3cr3t"])
def test_a_refused_password_is_not_repeated(postgres, tmp_path, password):
    with pytest.raises(WetinkError) as raised:
        Database(tmp_path, url=postgres.url().replace(PASSWORD, password))
    assert raised.value.code == "store_unavailable"
    assert "password authentication failed" in raised.value.message
    assert "s3cr3t" not in "".join(traceback.format_exception(raised.value, limit=0))


def test_a_file_in_the_folder_s_place_is_a_coded_error(tmp_path):
    (tmp_path / "state").write_text("mine")
    with pytest.raises(WetinkError) as raised:
        Database(tmp_path / "state")
    assert raised.value.code == "store_unavailable"
    assert (tmp_path / "state").read_text() == "mine"


async def test_a_write_that_fails_midway_stores_nothing(tmp_path, database_url):
    def work(connection):
        memory.set_in(connection, "port", "2")
        raise LookupError

    with closing(Database(tmp_path, url=database_url)) as database:
        memory = KeyValueStore(database)
        await memory.set("port", "1")
        with pytest.raises(LookupError):
            await database.write(work)
        assert await memory.get("port") == "1"
