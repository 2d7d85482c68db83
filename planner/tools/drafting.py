"""Drafting a watch's request, by the very tool that the agent would call."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from copy import copy
from typing import Any

from mcp.types import CallToolResult

from planner.config.guardrails import ConfigRef
from planner.context import Context
from planner.core.plan import Plan
from planner.core.watch import Request, Terms, WatchNotice
from planner.errors import WetinkError
from planner.lifecycle.follow import Follower
from planner.lifecycle.policy_inputs import drafters_context
from planner.registry import EVM
from planner.store.database import Database
from planner.store.plans import PlanStore
from planner.text import quoted
from planner.toolkit.page_origin import PageOrigin
from planner.toolkit.strict_server import TO_WRITE_MODE, StrictServer
from planner.toolkit.tool_context import ToolContext
from planner.tools.preparing import register_preparing

# A watch has its wallet, and a plan that was to be replaced would be long gone.
NOT_FOR_WATCHES = ("wallet", "owner", "replaces")
# Waiting will not mend these. A balance or a node may well be in order when the watch fires.
MISTAKES = ("invalid_", "unknown_", "ambiguous_", "wrong_wallet")


class _KeyedPlans(PlanStore):
    """Gives the plan an id that is known beforehand, so that drafting twice stores it once. With
    no id it stores nothing."""

    def __init__(self, database: Database, plan_id: str | None, config: ConfigRef) -> None:
        super().__init__(database)
        self._plan_id, self._config = plan_id, config

    async def add(self, plan: Plan, budget: int | None = None, *, once: bool = False) -> Plan:
        if self._plan_id is None:
            return plan
        plan.id = self._plan_id
        plan.baseline = plan.baseline.model_copy(update={"config": self._config})
        return await super().add(plan, budget, once=True)


async def checked_request(
    context: Context,
    follower: Follower,
    owner: str,
    terms: Terms,
    tool: str,
    arguments: dict[str, Any],
) -> tuple[Request, str | None]:
    """Tries it without storing a plan. Returns what it would draft now, or why it would not."""
    if context.settings.mode != "write":
        raise WetinkError("read_mode", "In read mode a watch can only notify.", TO_WRITE_MODE)
    request = Request(tool=tool.strip(), arguments=arguments, config=context.config.file.ref)
    server = _server(context, follower)
    schemas = {it.name: it.input_schema for it in await server.list_tools()}
    if request.tool not in schemas:
        message = f"A watch cannot call {quoted(tool)}."
        raise WetinkError("invalid_argument", message, f"Choose from: {', '.join(schemas)}.")
    if unfit := [name for name in NOT_FOR_WATCHES if name in arguments]:
        message = f"A watch's request takes no {unfit[0]}."
        hint = "Leave it out of `arguments`. Name the wallet in set_watch itself."
        raise WetinkError("invalid_argument", message, hint)
    takes = schemas[request.tool]["properties"]
    fills = tuple(name for name in terms.fills if name in takes and name not in arguments)
    request = request.model_copy(update={"fills": fills})
    # Whichever process fires it must be able to look these limits up.
    await context.config.share()
    try:
        await server.checked(request.tool, arguments | dict.fromkeys(fills, "?"))
    except WetinkError as error:
        # Some of the names are set_watch's too.
        error.hint += " The request gets only what is in `arguments`."
        raise
    if fills:
        return request, None
    try:
        envelope = await _call(context, follower, owner, request, None)
    except WetinkError as error:
        if error.code.startswith(MISTAKES):
            raise
        return request, f"It could not be drafted now: {error.message}"
    halts = [each["message"] for each in envelope["warnings"] if each["level"] == "halt"]
    said = f"Now it would draft: {envelope['summary']}"
    return request, f"{said} That would be halted: {halts[0]}" if halts else said


async def family_of_request(
    context: Context, follower: Follower, tool: str, arguments: dict[str, Any]
) -> str:
    """That of the venue whose tool it is, or else of the chain that it names."""
    for spec in context.specs:
        if spec.write_tools and spec.family != EVM and context.settings.is_on(spec.name):
            own = _server(context, follower, spec.load("write_tools"))
            if any(each.name == tool.strip() for each in await own.list_tools()):
                return spec.family
    with suppress(WetinkError):
        return context.chain(str(arguments.get("chain", ""))).family
    return EVM


async def draft(context: Context, follower: Follower, notice: WatchNotice) -> WatchNotice:
    """The notice's next draft, stored with it. An error becomes its detail."""
    assert notice.request is not None
    key = hashlib.sha256(f"{notice.id}:{notice.drafts}".encode()).hexdigest()
    plan_id, fields = f"plan_{key[:20]}", dict[str, object](drafts=notice.drafts + 1)
    try:
        if not await context.plans.find(plan_id):
            if context.settings.mode != "write":
                message = "The Wetink that is watching is in read mode."
                raise WetinkError("read_mode", message, TO_WRITE_MODE)
            await _call(context, follower, notice.owner, notice.request, plan_id)
    except WetinkError as error:
        # The count stays, so a plan that was stored after all is found by the next try.
        fields = {"failed": error.code, "detail": f"It could not be drafted. {error.message}"}
    else:
        fields |= {"failed": None, "plan_id": plan_id, "detail": None}
    await context.watches.update_notices([notice.id], fields)
    return notice.model_copy(update=fields)


def _server(
    context: Context,
    follower: Follower,
    register: Callable[[StrictServer, ToolContext], None] = register_preparing,
) -> StrictServer:
    async def no_pages() -> PageOrigin:
        raise AssertionError("Only the server around these tools makes links.")

    server = StrictServer(log_level="WARNING")
    register(server, ToolContext(context, follower, no_pages))
    return server


async def _call(
    own: Context, follower: Follower, owner: str, request: Request, plan_id: str | None
) -> dict[str, Any]:
    context = copy(await drafters_context(own, request.config) or own)
    context.plans = _KeyedPlans(context.database, plan_id, request.config)
    server = _server(context, follower)
    with context.acting_for(owner):
        result = await server.call_tool(request.tool, dict(request.arguments))
    assert isinstance(result, CallToolResult)
    content: dict[str, Any] = result.structured_content
    if result.is_error:
        raise WetinkError(content["code"], content["message"], content["hint"])
    return content
