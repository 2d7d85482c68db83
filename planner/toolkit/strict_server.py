"""An MCP server that is strict about argument names, and codes every error."""

import json
import logging
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from mcp.server.mcpserver import Context as Call
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, InputRequiredResult, TextContent, Tool
from pydantic import ValidationError

from planner.errors import WetinkError
from planner.inputs.sizes import refuse_oversized
from planner.text import quoted
from planner.toolkit.misnamed import advice_on
from planner.toolkit.schemas import admitting_errors, with_plain_types

if TYPE_CHECKING:
    from planner.config.notices import Audience
    from planner.reloading import LiveConfig

logger = logging.getLogger(__name__)

TO_WRITE_MODE = "To prepare plans, the user sets WETINK_MODE=write and restarts the server."
_SCHEMA = "The tool's input schema says what it takes."
# Gemini CLI adds this to every tool's schema, to order its own calls, and then passes it on.
_CLIENTS_OWN = "wait_for_previous"


class StrictServer(MCPServer[None]):
    # Set once there is a store, and so a config to follow.
    config: "LiveConfig | None" = None
    audience: "Audience" = "public"

    def __init__(self, **options: Any) -> None:
        # Each tool's name, and what builds its schemas if nothing has needed them yet.
        self._builders: dict[str, Callable[[], None] | None] = {}
        self._schemas: dict[str, dict[str, Any]] = {}
        # No list ever changes, and a stream held open for such news would hold up a shutdown.
        super().__init__(subscriptions=False, **options)

    def add_tool(
        self, fn: Callable[..., Any], name: str | None = None, *more: Any, **options: Any
    ) -> None:
        """Building every tool's schemas takes long, and a first call needs only its own."""
        self._builders[name or fn.__name__] = partial(super().add_tool, fn, name, *more, **options)

    def offered(self, tool: Tool) -> Tool:
        takes = with_plain_types(tool.input_schema) | {"additionalProperties": False}
        gives = tool.output_schema and admitting_errors(tool.output_schema)
        return tool.model_copy(update={"input_schema": takes, "output_schema": gives})

    def missing(self, name: str, known: list[str]) -> WetinkError:
        if name.startswith("prepare_") and "prepare_deposit" not in known:
            return WetinkError("read_mode", "Wetink is in read mode.", TO_WRITE_MODE)
        message = f"There is no tool {quoted(name)}."
        return WetinkError("unknown_tool", message, f"Choose from: {', '.join(known)}.")

    async def run_tool(
        self, name: str, arguments: dict[str, Any], call: Call[None, Any] | None
    ) -> CallToolResult | InputRequiredResult:
        return await super().call_tool(name, arguments, call)

    async def list_tools(self) -> list[Tool]:
        return await self._built(list(self._builders))

    async def _built(self, names: list[str]) -> list[Tool]:
        for name in names:
            if build := self._builders[name]:
                build()
                self._builders[name] = None
        tools = {tool.name: tool for tool in await super().list_tools()}
        return [self.offered(tools[name]) for name in names]

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Call[None, Any] | None = None
    ) -> CallToolResult | InputRequiredResult:
        if self.config is None:
            return await self._answer(name, arguments, context)
        await self.config.refresh()
        result = await self._answer(name, arguments, context)
        if isinstance(result, CallToolResult):
            # Whichever tool the agent calls next, the user should hear of it.
            result.content += [
                TextContent(type="text", text=f"Tell the user: {each.message} {each.remedy}")
                for each in self.config.own_notices(self.audience)
                if each.code == "config_broken"
            ]
        return result

    async def _answer(
        self, name: str, arguments: dict[str, Any], context: Call[None, Any] | None
    ) -> CallToolResult | InputRequiredResult:
        try:
            refuse_oversized(arguments)
            arguments = {key: it for key, it in arguments.items() if key != _CLIENTS_OWN}
            return await self.run_tool(name, await self.checked(name, arguments), context)
        except WetinkError as error:
            return failure(error)
        except ToolError as error:
            return failure(_translate(name, error))

    async def checked(self, name: str, arguments: dict[str, Any]) -> dict[str, Any]:
        """The SDK drops unknown arguments, so a misspelt receiver would become the default."""
        if name not in self._builders:
            raise self.missing(name, list(self._builders))
        schemas = self._schemas
        if name not in schemas:
            schemas[name] = (await self._built([name]))[0].input_schema
        known = schemas[name].get("properties", {})
        for key, value in arguments.items():
            if key not in known:
                raise WetinkError(
                    "unknown_argument",
                    f"{name} takes no argument {quoted(key)}.",
                    advice_on(name, key, known),
                )
            if isinstance(value, bool) and known[key]["type"] != "boolean":
                raise WetinkError("invalid_argument", f"{key} cannot be true or false.", _SCHEMA)
        required = schemas[name].get("required", ())
        if missing := [key for key in required if key not in arguments]:
            raise _incomplete(name, {key: self.meaning(key, known[key]) for key in missing})
        return {k: v for k, v in arguments.items() if k in required or not _is_blank(v)}

    def meaning(self, argument: str, schema: dict[str, Any]) -> str | None:
        """What an agent that left it out is told."""
        return schema.get("description")


def _incomplete(name: str, missing: dict[str, str | None]) -> WetinkError:
    """Names all that is missing, and what each means, so that one more call is enough."""
    noun = "argument" if len(missing) == 1 else "arguments"
    meanings = " ".join(f"{key}: {meaning}." for key, meaning in missing.items() if meaning)
    message = f"{name} needs the {noun} {', '.join(missing)}."
    return WetinkError("invalid_argument", message, meanings or _SCHEMA)


def _is_blank(value: object) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


def _translate(name: str, error: ToolError) -> WetinkError:
    cause = error.__cause__
    if isinstance(cause, WetinkError):
        return cause
    if isinstance(cause, ValidationError) and type(error) is ToolError:
        problem = cause.errors()[0]
        # The rest may list choices, whose case matters.
        why = problem["msg"][:1].lower() + problem["msg"][1:]
        message = f"The argument {problem['loc'][0]} is refused: {why}."
        if lacking := [it["loc"][-1] for it in cause.errors() if it["type"] == "missing"]:
            message = f"An item of {problem['loc'][0]} lacks its {lacking[0]}."
        return WetinkError("invalid_argument", message, _SCHEMA)
    logger.error("%s crashed", name, exc_info=cause)
    return WetinkError(
        "internal_error",
        f"{name} hit a fault in Wetink. The server's log has the details.",
        "If it was about a plan, check that plan's status before trying again.",
    )


def failure(error: WetinkError) -> CallToolResult:
    text = TextContent(type="text", text=json.dumps(error.as_dict(), ensure_ascii=False))
    return CallToolResult(is_error=True, content=[text], structured_content=error.as_dict())
