"""PNL's tools. They exist when the venue is on, and those that draft only in write mode."""

import asyncio
from typing import Annotated, Any

from mcp.server.mcpserver import MCPServer
from pydantic import BeforeValidator, Field

from planner.chains.solana import CHAIN_ID
from planner.config.policy_values import lower
from planner.core.intent import Intent
from planner.inputs.amounts import parse_slippage, refuse_percentage
from planner.lifecycle.prepare import draft_plan, keep_plan
from planner.toolkit.envelope import envelope
from planner.toolkit.tool_context import READS_CHAIN, ToolContext, TypedAmount, stores
from planner.venues.pnl import SPEC, ideas, intents, typed
from planner.venues.pnl.chain import node_of, read_market
from planner.venues.pnl.claim_notice import notice_of
from planner.venues.pnl.results import DetailedEnvelope, Ideas, OneIdea
from planner.venues.pnl.site import Site

MarketArg = Annotated[str, Field(description="The market's address, its id, or a link to it")]
DRAFTS = stores(idempotent=False, chain=True)


def register_reads(server: MCPServer[None], tool_context: ToolContext) -> None:
    context = tool_context.context

    @server.tool(annotations=READS_CHAIN)
    async def search_ideas(
        text: Annotated[str, Field(description="Words in its name or pitch")] = "",
        status: Annotated[
            ideas.Status, Field(description='As the site has it. "mine" is what the user voted on')
        ] = "active",
        page: Annotated[int, Field(ge=1)] = 1,
    ) -> Ideas:
        """Ideas on PNL, with the chain's figures beside the site's. Pass on any `notes`."""
        return await ideas.search_ideas(context, text, status, page)

    @server.tool(annotations=READS_CHAIN)
    async def get_idea(market: MarketArg) -> OneIdea:
        """One idea on PNL: its pitch, the chain's figures beside the site's, and the user's vote
        with what it can claim."""
        return await ideas.get_idea(context, market)


def register_plans(server: MCPServer[None], tool_context: ToolContext) -> None:
    context = tool_context.context

    async def own() -> dict[str, Any]:
        owner = await context.require_owner(SPEC.family)
        return {"venue": SPEC.name, "chain_id": CHAIN_ID, "owner": owner, "receiver": owner}

    async def on_market(market: str) -> dict[str, Any]:
        fields, node = await own(), node_of(context)
        address = await Site(node).address_of(market)
        _, name = await asyncio.gather(read_market(node, address), Site(node).name_of(address))
        return fields | {"market": address, "name": name}

    async def drafted(intent: Intent) -> DetailedEnvelope:
        plan = await keep_plan(context, await draft_plan(context, intent))
        usual = envelope(plan, context.chain_of(CHAIN_ID))
        return DetailedEnvelope(**dict(usual), details=dict(plan.baseline.facts))

    @server.tool(annotations=DRAFTS)
    async def prepare_vote(
        market: MarketArg,
        side: Annotated[intents.Side, BeforeValidator(lower)],
        amount: Annotated[TypedAmount, Field(description="SOL, with PNL's fee. At least 0.01")],
        slippage_bps: Annotated[
            int | None, BeforeValidator(refuse_percentage), Field(description="Default: 50")
        ] = None,
    ) -> DetailedEnvelope:
        """Drafts a vote with SOL on an idea on PNL. It cannot be taken back, and the losing side
        gets nothing. `details` says what each result would pay."""
        lamports, usual = typed.parse_sol(amount), context.settings.policy.default_slippage_bps
        slippage = usual if slippage_bps is None else parse_slippage(slippage_bps)
        fields = await on_market(market)
        return await drafted(
            intents.VoteIntent(**fields, side=side, amount=lamports, slippage_bps=slippage)
        )

    @server.tool(annotations=DRAFTS)
    async def prepare_idea_claim(
        market: MarketArg,
        mark_claimed: Annotated[
            bool, Field(description="Afterwards, if PNL's site still shows it as unclaimed")
        ] = False,
    ) -> DetailedEnvelope:
        """Drafts claiming what a resolved idea on PNL owes the user, or says why it owes
        nothing."""
        claim = intents.IdeaClaimIntent(**await on_market(market))
        return await drafted(
            await notice_of(context, node_of(context), claim) if mark_claimed else claim
        )

    @server.tool(annotations=DRAFTS)
    async def prepare_pitch(
        name: str,
        description: Annotated[str, Field(description="Up to 2,000 characters")],
        symbol: Annotated[str, Field(description="Of its token: 3 to 10 letters or digits")],
        category: Annotated[intents.Category, typed.in_any_case(intents.Category)] = "Other",
        kind: Annotated[intents.Kind, typed.in_any_case(intents.Kind)] = "Tool",
        stage: Annotated[intents.Stage, typed.in_any_case(intents.Stage)] = "Idea",
        team_size: Annotated[int, Field(ge=1, le=1000)] = 1,
        target: Annotated[TypedAmount, Field(description="The pool to fill, in SOL")] = "5",
        days: Annotated[int, Field(ge=1, le=365, description="Of voting")] = 30,
    ) -> DetailedEnvelope:
        """Drafts pitching an idea on PNL. Once the user has signed its text it goes to PNL as a
        draft, which they publish and pay for there. Put nothing private in it."""
        pitch = intents.Pitch(
            name=typed.parse_text("name", name, 255),
            description=typed.parse_text("description", description, 2000, lines=True),
            symbol=typed.parse_symbol(symbol),
            category=category,
            kind=kind,
            stage=stage,
            team_size=team_size,
            target=typed.parse_target(target),
            days=days,
        )
        return await drafted(intents.PitchIntent(**await own(), pitch=pitch))

    @server.tool(annotations=DRAFTS)
    async def prepare_pnl_username(
        username: Annotated[str, Field(description="3 to 20 letters, digits, _ or -")],
    ) -> DetailedEnvelope:
        """Drafts taking a public username on PNL, by a signed message that costs nothing."""
        name = typed.parse_username(username)
        return await drafted(intents.UsernameIntent(**await own(), username=name))
