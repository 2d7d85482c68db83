"""Work that would be the same for each of the suite's hundreds of servers and clients, done once.

Results are still checked against their schemas on every call.
"""

import gc
import json
import os
from contextlib import AsyncExitStack, asynccontextmanager
from contextvars import ContextVar
from functools import cache

from fastapi._compat.v2 import ModelField, asdict
from httpx._transports import default as transports
from jsonschema import Draft202012Validator
from mcp.server.mcpserver.prompts import base as prompts
from mcp.server.mcpserver.tools import base as tools

from planner.store.database import Database

# Set for an agent's store. One that a test opens itself, or in another process, is always migrated.
_copies_empty_store = ContextVar("copies_empty_store", default=False)


@asynccontextmanager
async def with_copied_store(manager):
    """Only while `manager` starts: the tests share one task, and so its variables."""
    async with AsyncExitStack() as stack:
        before = _copies_empty_store.set(True)
        try:
            entered = await stack.enter_async_context(manager)
        finally:
            _copies_empty_store.reset(before)
        yield entered


def install():
    # Building models makes many objects and little garbage.
    gc.set_threshold(50_000, 20, 100)
    _describe_each_tool_once()
    _check_each_schema_once()
    _read_the_authorities_once()
    _build_each_route_s_validators_once()
    _migrate_an_empty_store_once()


def _describe_each_tool_once():
    describe, known = tools.func_metadata, {}

    def remembered(function, **options):
        # One `def` gives another signature where its types or defaults come from the settings.
        signature = (function.__annotations__, function.__defaults__, function.__kwdefaults__)
        key = (function.__code__, repr((signature, options)))
        if key not in known:
            known[key] = describe(function, **options)
            _write_its_schema_once(known[key].arg_model)
        return known[key]

    tools.func_metadata = prompts.func_metadata = remembered


def _write_its_schema_once(model):
    write = model.model_json_schema
    as_text = cache(lambda **options: json.dumps(write(**options)))
    model.model_json_schema = lambda **options: json.loads(as_text(**options))


def _check_each_schema_once():
    check, sound = Draft202012Validator.check_schema, set()

    def remembered(schema, *options, **named):
        if (text := json.dumps(schema, default=repr)) not in sound:
            check(schema, *options, **named)
            sound.add(text)

    Draft202012Validator.check_schema = staticmethod(remembered)


def _read_the_authorities_once():
    """For the tests' own clients. Wetink gives httpx a context that it has made itself."""
    create, known = transports.create_ssl_context, {}

    def remembered(verify, cert, trust_env):
        if verify is not True or cert:
            return create(verify, cert, trust_env)
        key = (trust_env, os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR"))
        if key not in known:
            known[key] = create(trust_env=trust_env)
        return known[key]

    transports.create_ssl_context = remembered


def _build_each_route_s_validators_once():
    build, known = ModelField.__post_init__, {}

    def remembered(field):
        # The annotation itself too, since two classes may have one name.
        key = (field.field_info.annotation, repr((asdict(field.field_info), field.config)))
        if key not in known:
            build(field)
            known[key] = field._type_adapter
        field._type_adapter = known[key]

    ModelField.__post_init__ = remembered


def _migrate_an_empty_store_once():
    migrate, statements = Database._migrate, []

    def remembered(database, connection):
        driver = connection.connection.driver_connection
        may_copy = _copies_empty_store.get() and connection.dialect.name == "sqlite"
        if not may_copy or driver.execute("SELECT 1 FROM sqlite_master").fetchall():
            migrate(database, connection)
        elif statements:
            for statement in statements:
                connection.exec_driver_sql(statement)
        else:
            migrate(database, connection)
            # In their own order, which decides between two indexes that are as good.
            made = driver.execute("SELECT sql FROM sqlite_master WHERE sql NOT NULL ORDER BY rowid")
            statements.extend(sql for (sql,) in made)
            statements.extend(each for each in driver.iterdump() if each.startswith("INSERT"))

    Database._migrate = remembered
