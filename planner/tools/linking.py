"""Gives each envelope its signing link, whichever tool returned it."""

import json
from collections.abc import Callable
from typing import Any, get_args, get_type_hints

from mcp.server.mcpserver import Context as Call
from mcp.types import CallToolResult, InputRequiredResult, TextContent

from planner.errors import WetinkError
from planner.lifecycle import attempts
from planner.toolkit.envelope import GET_THE_LINK, Envelope, warning_results
from planner.toolkit.links import invitation, no_link, offer_link, show_and_wait, signing_url
from planner.toolkit.report import next_action
from planner.toolkit.strict_server import StrictServer
from planner.toolkit.tool_context import ToolContext


class LinkingServer(StrictServer):
    """A draft stays `prepared` until someone waits for it or asks a wallet, link or no link."""

    # Whether preparing a plan also asks for its signature, as `request_signature` would.
    requests_at_once = False

    def __init__(self, tool_context: ToolContext, **options: Any) -> None:
        self._tool_context = tool_context
        self._drafting: set[str] = set()
        super().__init__(**options)

    def add_tool(
        self, fn: Callable[..., Any], name: str | None = None, *more: Any, **options: Any
    ) -> None:
        super().add_tool(fn, name, *more, **options)
        returned = get_type_hints(fn).get("return")
        if any(_is_envelope(each) for each in (returned, *get_args(returned))):
            self._drafting.add(name or fn.__name__)

    async def run_tool(
        self, name: str, arguments: dict[str, Any], call: Call[None, Any] | None
    ) -> CallToolResult | InputRequiredResult:
        drafts = name in self._drafting
        # Run again after an elicitation: the envelope comes back sealed, and no plan is made.
        if drafts and self.requests_at_once and call and call.request_state is not None:
            return await self._with_link(json.loads(call.request_state), call)
        result = await self.run_unlinked(name, arguments, call)
        if not drafts or not isinstance(result, CallToolResult) or result.is_error:
            return result
        envelope = result.structured_content
        if envelope["status"] == "halted":
            return json_result(envelope)
        if self.requests_at_once:
            await attempts.offer(self._tool_context.context, envelope["plan_id"])
        return await self._with_link(envelope, call)

    async def run_unlinked(
        self, name: str, arguments: dict[str, Any], call: Call[None, Any] | None
    ) -> CallToolResult | InputRequiredResult:
        return await super().run_tool(name, arguments, call)

    async def _with_link(
        self, envelope: dict[str, Any], call: Call[None, Any] | None
    ) -> CallToolResult | InputRequiredResult:
        try:
            page_origin = await self._tool_context.page_origin()
            plan = await self._tool_context.context.plans.get(envelope["plan_id"])
        except WetinkError as error:
            # The plan is stored, so an error here would only make the agent prepare it twice.
            envelope["warnings"] += [it.model_dump() for it in warning_results([no_link(error)])]
            return json_result(envelope)
        url, asks = signing_url(plan, page_origin), call if self.requests_at_once else None
        if asks and (
            ask := await offer_link(asks, url, invitation(plan, page_origin), _json(envelope))
        ):
            return ask
        unsigned = plan.status in ("prepared", "awaiting_signature")
        after = show_and_wait(plan.id, page_origin) if unsigned else next_action(plan)
        if after and unsigned:
            # A tool may have put advice of its own before the usual words.
            after.why = envelope["next_action"]["why"].replace(GET_THE_LINK, after.why)
        linked = envelope | {
            "status": plan.status,
            "url": url,
            "next_action": after.model_dump() if after else None,
        }
        if page_origin.ssh_command:
            linked["ssh_command"] = page_origin.ssh_command
        return json_result(linked)


def _is_envelope(annotation: object) -> bool:
    return isinstance(annotation, type) and issubclass(annotation, Envelope)


def json_result(content: dict[str, Any]) -> CallToolResult:
    text = TextContent(type="text", text=_json(content))
    return CallToolResult(content=[text], structured_content=content)


def _json(envelope: dict[str, Any]) -> str:
    return json.dumps(envelope, ensure_ascii=False, separators=(",", ":"))
