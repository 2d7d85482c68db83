"""The public surface, as one JSON Schema for each thing that a user may rely on."""

import inspect
import warnings
from collections.abc import AsyncIterator, Iterator
from contextlib import aclosing, asynccontextmanager
from typing import Any

import typer
from fastapi import FastAPI
from pydantic import TypeAdapter

from planner import registry
from planner.config.catalog import Chain
from planner.config.policy import Policy
from planner.config.settings import VARIABLES, Options, Settings, load_settings
from planner.context import Context
from planner.lifecycle.follow import Follower
from planner.toolkit.page_origin import PageOrigin
from planner.toolkit.tool_context import ToolContext
from planner.tools.server import build_server
from webapp.mcp_route import serving_mcp
from webapp.oauth.routes import add_oauth
from wetink import cli, plugin
from wetink.process import build_app

Schema = dict[str, Any]

ORIGIN = "http://127.0.0.1"
WORDING = ("title", "description", "default", "examples")


def ways_to_serve(variables: dict[str, str]) -> dict[str, Settings]:
    venues = ",".join(
        [*(it.name for it in registry.built_in() if it.has_vaults), *registry.opt_in_names()]
    )
    everything = variables | {"WETINK_VENUES": venues, "WETINK_OWNER": ""}
    others = [name for name in registry.FAMILIES if name != registry.EVM]
    here = load_settings(variables).evm_chains
    chains = [chain.key for chain in here]
    # A venue needs its chain switched on. None is read, so a local node of the wrong kind will do.
    everything |= {f"WETINK_RPC_{name.upper()}": str(here[0].rpc[0]) for name in others}
    everything["WETINK_CHAINS"] = ",".join([*chains, *others])
    local = load_settings(everything)
    return {
        "local": local,
        "read mode": load_settings(everything | {"WETINK_MODE": "read", "WETINK_VENUES": ""}),
        "team": load_settings(everything | {"WETINK_API_KEY": "0123456789" * 4}).for_hosting(),
        "strangers": local.for_hosting(),
        "accounts": load_settings(everything | {"WETINK_OAUTH": "on"}).for_hosting(),
    }


@asynccontextmanager
async def tool_context_for(settings: Settings) -> AsyncIterator[ToolContext]:
    """With no pages behind its links."""

    async def page_origin() -> PageOrigin:
        return PageOrigin(ORIGIN)

    async with aclosing(Context(settings)) as context:
        yield ToolContext(context, Follower(context), page_origin)


async def surface(variables: dict[str, str]) -> dict[str, Schema]:
    """The name of a tool's output ends in "result"; every other entry is something given."""
    found: dict[str, Schema] = {}
    for way, settings in ways_to_serve(variables).items():
        found |= {f"{way}: {name}": it for name, it in (await _served(settings)).items()}
    found |= dict(_commands("wetink", typer.main.get_command(cli.app)))
    for name in plugin.__all__:
        found |= dict(_callables(name, getattr(plugin, name)))
    for table, model in {"settings": Options, "policy": Policy, "chain": Chain}.items():
        found[f"config: {table}"] = model.model_json_schema()
    found |= {f"variable WETINK_{name.upper()}": {} for name in VARIABLES}
    return {name: _bare(schema) for name, schema in found.items()}


def openapi(app: FastAPI) -> Schema:
    with warnings.catch_warnings():
        # A route that takes both GET and HEAD has one name for the two.
        warnings.filterwarnings("ignore", "Duplicate Operation ID")
        return app.openapi()


async def _served(settings: Settings) -> dict[str, Schema]:
    async with tool_context_for(settings) as tool_context:
        app, server = (
            await build_app(tool_context.context, tool_context.follower),
            build_server(tool_context),
        )
        if settings.oauth:
            await add_oauth(app, tool_context.context, ORIGIN)
        async with serving_mcp(app, tool_context):
            routes = {path: list(methods) for path, methods in openapi(app)["paths"].items()}
            routes |= {it.path: it.methods for it in app.routes if hasattr(it, "methods")}
        found: dict[str, Schema] = {
            f"route {method} {path}": {}
            for path, methods in routes.items()
            for method in sorted(map(str.upper, methods))
            # The pages' own calls are internal.
            if not path.startswith(("/api/", "/sandbox/"))
        }
        for tool in await server.list_tools():
            found[f"tool {tool.name}"] = tool.input_schema
            found[f"tool {tool.name} result"] = tool.output_schema
        for prompt in await server.list_prompts():
            given = prompt.arguments or ()
            found[f"prompt {prompt.name}"] = {
                "properties": {it.name: {"type": "string"} for it in given},
                "required": [it.name for it in given if it.required],
            }
    return found


def _commands(name: str, command: Any) -> Iterator[tuple[str, Schema]]:
    properties, required, defined = {}, [], {}
    positional = [it for it in command.params if it.param_type_name == "argument"]
    for given in command.params:
        spellings = [*given.opts, *given.secondary_opts]
        if given in positional:
            spellings = [f"argument {positional.index(given) + 1}"]
        kind = TypeAdapter(given.type_descriptor.annotation).json_schema()
        defined |= kind.pop("$defs", {})
        properties |= dict.fromkeys(spellings, kind)
        required += spellings[:1] * given.required
    yield f"command {name}", {"properties": properties, "required": required, "$defs": defined}
    for word, inner in getattr(command, "commands", {}).items():
        yield from _commands(f"{name} {word}", inner)


def _callables(name: str, kind: type) -> Iterator[tuple[str, Schema]]:
    """A class and its public methods, by the names of their parameters."""
    methods = {f"{name}.{it}": each for it, each in vars(kind).items() if it[0] != "_"}
    for path, each in ({name: kind} | methods).items():
        if callable(each):
            given = inspect.signature(each).parameters.values()
            required = [it.name for it in given if it.default is it.empty]
            properties: Schema = {it.name: {} for it in given}
            yield f"python {path}", {"properties": properties, "required": required}


def _bare(schema: Any) -> Any:
    """Without its wording, which may change."""
    if isinstance(schema, list):
        return [_bare(each) for each in schema]
    if not isinstance(schema, dict):
        return schema
    return {
        key: {name: _bare(it) for name, it in value.items()}
        if key in ("properties", "$defs")
        else _bare(value)
        for key, value in schema.items()
        if key not in WORDING
    }
