"""The tools as a hosted server offers them: each call names its owner, and a plan comes with its
link. Nothing is kept about a caller, so any node can answer any call."""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext
from typing import Any

from mcp.server.mcpserver import Context as Call
from mcp.types import CallToolResult, InputRequiredResult, TextContent, Tool

from planner import registry
from planner.errors import BusyError, WetinkError
from planner.lifecycle import attempts
from planner.lifecycle.accounts import find_owner
from planner.toolkit.links import invitation, offer_link
from planner.toolkit.report import next_action
from planner.toolkit.strict_server import StrictServer
from planner.toolkit.tool_context import ToolContext
from planner.tools.instructions import HOSTED_SWITCH

# More at once would only make each slower. The rest wait their turn, for less than a client does.
MOST_PREPARING = 16
ADMISSION_SECONDS = 25
OWNER = {"type": "string", "description": "The user's wallet: its address or ENS name"}
# With every prepare tool.
NEED_OWNER = (
    "quote_cash_out",
    "checkup",
    *(name for it in registry.built_in() for name in it.owner_tools),
)
TAKE_OWNER = ("wallet_status", "get_positions", "get_history", "policy_status")
# Passages of the tools' descriptions that are true only of one person's Wetink.
HOSTED_WORDS = {
    ": call request_signature next": " at `url`",
    "the linked wallet": "the owner's wallet",
}
ANONYMOUS_WORDS = {
    " or list_plans": "",
    "Saved label, address or ENS name. Default: the owner": "Leave it out: only the owner is paid",
}


class HostedServer(StrictServer):
    def __init__(self, tool_context: ToolContext, **options: Any) -> None:
        super().__init__(**options)
        self._tool_context = tool_context
        self._admission = asyncio.Semaphore(MOST_PREPARING)

    def offered(self, tool: Tool) -> Tool:
        needs = tool.name.startswith("prepare_") or tool.name in NEED_OWNER
        schema = json.loads(self._reworded(json.dumps(tool.input_schema)))
        if needs or tool.name in TAKE_OWNER:
            schema["properties"] = {"owner": OWNER} | schema.get("properties", {})
        if needs and not self._tool_context.context.settings.owner:
            schema["required"] = ["owner", *schema.get("required", ())]
        changes = {"input_schema": schema, "description": self._reworded(tool.description or "")}
        return super().offered(tool.model_copy(update=changes))

    def _reworded(self, text: str) -> str:
        anonymous = self._tool_context.context.settings.anonymous
        for local, hosted in (HOSTED_WORDS | (ANONYMOUS_WORDS if anonymous else {})).items():
            text = text.replace(local, hosted)
        return text

    def missing(self, name: str, known: list[str]) -> WetinkError:
        error = super().missing(name, known)
        if error.code == "read_mode":
            return WetinkError(error.code, error.message, HOSTED_SWITCH)
        if name != "list_plans":
            return error
        message = "This server's callers are strangers to each other, so it lists no plans."
        return WetinkError("unknown_tool", message, "Keep each plan_id, and call plan_status.")

    async def run_tool(
        self, name: str, arguments: dict[str, Any], call: Call[None, Any] | None
    ) -> CallToolResult | InputRequiredResult:
        prepares = name.startswith("prepare_")
        # Run again after an elicitation: the envelope comes back sealed, and no plan is made.
        if prepares and call and call.request_state is not None:
            return await self._with_link(json.loads(call.request_state), call)
        context, typed = self._tool_context.context, arguments.pop("owner", None)
        owner = None
        if typed is not None:
            owner = await find_owner(context, str(typed), arguments.get("chain"))
        async with self._admitted() if prepares else nullcontext():
            with context.acting_for(owner):
                result = await super().run_tool(name, arguments, call)
        if not prepares or not isinstance(result, CallToolResult):
            return result
        envelope = result.structured_content
        if envelope["status"] == "halted":
            if typed is not None and (instead := envelope["next_action"]):
                instead["arguments"]["owner"] = envelope["owner"]
            return _result(envelope)
        await attempts.offer(context, envelope["plan_id"])
        return await self._with_link(envelope, call)

    @asynccontextmanager
    async def _admitted(self) -> AsyncIterator[None]:
        try:
            async with asyncio.timeout(ADMISSION_SECONDS):
                await self._admission.acquire()
        except TimeoutError:
            raise BusyError from None
        try:
            yield
        finally:
            self._admission.release()

    async def _with_link(
        self, envelope: dict[str, Any], call: Call[None, Any] | None
    ) -> CallToolResult | InputRequiredResult:
        plan, page_origin = (
            await self._tool_context.context.plans.get(envelope["plan_id"]),
            await self._tool_context.page_origin(),
        )
        url = f"{page_origin.origin}/sign#{plan.link_token}"
        if call and (
            ask := await offer_link(call, url, invitation(plan, page_origin), _json(envelope))
        ):
            return ask
        after = next_action(plan)
        if after and plan.status == "awaiting_signature":
            after.why = "Read the summary and any warnings to the user, show the url, then wait."
        linked = envelope | {
            "status": plan.status,
            "url": url,
            "next_action": after.model_dump() if after else None,
        }
        return _result(linked)


def _result(envelope: dict[str, Any]) -> CallToolResult:
    text = TextContent(type="text", text=_json(envelope))
    return CallToolResult(content=[text], structured_content=envelope)


def _json(envelope: dict[str, Any]) -> str:
    return json.dumps(envelope, ensure_ascii=False, separators=(",", ":"))
