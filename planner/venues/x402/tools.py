"""The tool that drafts a purchase. It exists in write mode, when the venue is on."""

from typing import Annotated

from mcp.server.mcpserver import MCPServer
from pydantic import Field

from planner.errors import WetinkError
from planner.lifecycle.prepare import draft_plan, keep_plan
from planner.text import is_hidden
from planner.toolkit.envelope import Envelope, envelope
from planner.toolkit.tool_context import ToolContext, stores
from planner.venues.x402 import SPEC
from planner.venues.x402.intents import PurchaseIntent
from planner.venues.x402.sources import find_source

MOST_QUERY_CHARACTERS = 500


def parse_query(typed: str) -> str:
    """One line, all of which the person can see on the page."""
    query = " ".join(typed.split())
    if not query:
        cause = "is empty"
    elif len(query) > MOST_QUERY_CHARACTERS:
        cause = f"has {len(query):,} characters, and the most is {MOST_QUERY_CHARACTERS}"
    elif hidden := next(filter(is_hidden, query), None):
        cause = f"holds U+{ord(hidden):04X}, which the user could not see"
    else:
        return query
    raise WetinkError("invalid_query", f"The query {cause}.", "Write it as short, plain text.")


def register(server: MCPServer[None], tool_context: ToolContext) -> None:
    context = tool_context.context
    if not context.settings.is_on(SPEC.name):
        return

    @server.tool(annotations=stores(idempotent=False, chain=True))
    async def prepare_purchase(
        source: Annotated[str, Field(description="A name from policy_status")],
        query: Annotated[str, Field(description="Plain text, up to 500 characters")],
    ) -> Envelope:
        """Drafts buying one answer, in USDC, from a source that the user has set up. This pays
        nothing, but the seller sees the query at once. The answer comes in the plan's report."""
        name, found = find_source(context.settings, source)
        chain = context.chain(found.network)
        intent = PurchaseIntent(
            venue=SPEC.name,
            chain_id=chain.id,
            owner=await context.require_owner(),
            receiver=found.payee,
            source=name,
            query=parse_query(query),
            host=found.host,
            price_cap=found.price_cap_usd,
            reply_bytes=found.reply_bytes,
        )
        return envelope(await keep_plan(context, await draft_plan(context, intent)), chain)
