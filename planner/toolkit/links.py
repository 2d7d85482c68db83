"""Offering a link through URL elicitation. The result holds the link whatever the client does."""

import asyncio
import secrets
from contextlib import suppress
from typing import Any

from mcp import MCPError
from mcp.server.mcpserver import Context as Call
from mcp.types import ElicitRequest, ElicitRequestURLParams, InputRequiredResult

from planner.core.plan import Plan
from planner.core.warnings import PlanWarning, warning
from planner.errors import WetinkError
from planner.toolkit.common import NextAction
from planner.toolkit.page_origin import PageOrigin

# From this protocol version on, a tool asks by returning, and is then run again from the top.
REENTRANT_ERA = "2026-07-28"
ANSWER_SECONDS = 30


def signing_url(plan: Plan, page_origin: PageOrigin) -> str:
    return f"{page_origin.origin}/sign#{plan.link_token}"


def show_and_wait(plan_id: str, page_origin: PageOrigin) -> NextAction:
    shown = "the ssh_command and the url" if page_origin.ssh_command else "the url"
    why = f"Read the summary and any warnings to the user, show {shown}, then wait."
    return NextAction(tool="await_signature", arguments={"plan_id": plan_id}, why=why)


def no_link(cause: WetinkError) -> PlanWarning:
    message = f"It is stored, but has no link yet. {cause.message} {cause.hint}"
    return warning("link_unavailable", "warn", message, advice="Then call request_signature.")


def invitation(plan: Plan, page_origin: PageOrigin) -> str:
    return f"Review and sign: {plan.baseline.summary}{tunnel_words(page_origin.ssh_command)}"


def tunnel_words(ssh_command: str | None) -> str:
    return f" First run this on your own computer: {ssh_command}" if ssh_command else ""


async def offer_link(
    call: Call[None, Any], url: str, message: str, state: str
) -> InputRequiredResult | None:
    """A result to return at once, or None to go on. `state` comes back as `request_state`.

    The answer is ignored: declining to open a link is not a rejection of the plan.
    """
    declared = call.client_capabilities
    can_open = declared and declared.elicitation and declared.elicitation.url is not None
    if not can_open or call.request_state is not None:
        return None
    if (call.protocol_version or "") >= REENTRANT_ERA:
        request = ElicitRequest(params=ElicitRequestURLParams(message=message, url=url))
        return InputRequiredResult(input_requests={"open": request}, request_state=state)
    with suppress(MCPError, TimeoutError):
        async with asyncio.timeout(ANSWER_SECONDS):
            await call.elicit_url(message, url, secrets.token_hex(8))
    return None
