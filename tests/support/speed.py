"""Work that would be the same for each of the suite's hundreds of servers and clients, done once.

None of it is Wetink's own: results are still checked against their schemas on every call.
"""

import gc
import json
import os
from functools import cache

from fastapi._compat.v2 import ModelField, asdict
from httpx._transports import default as transports
from jsonschema import Draft202012Validator
from mcp.server.mcpserver.prompts import base as prompts
from mcp.server.mcpserver.tools import base as tools


def install():
    # Building models makes many objects and little garbage.
    gc.set_threshold(50_000, 20, 100)
    _describe_each_tool_once()
    _check_each_schema_once()
    _read_the_authorities_once()
    _build_each_route_s_validators_once()


def _describe_each_tool_once():
    describe, known = tools.func_metadata, {}

    def remembered(function, **options):
        key = (function.__code__, repr(options))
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
