"""Preparing payments."""

from typing import Annotated

from mcp.server.mcpserver import MCPServer
from pydantic import Field

from planner.lifecycle.prepare import draft_plan, keep_plan
from planner.products.send.resolve import send_intent, typed_payments
from planner.products.send.route import send_route
from planner.toolkit.envelope import Envelope, envelope
from planner.toolkit.tool_context import ChainArg, ToolContext, TypedAmount, TypedChain, stores
from planner.values import Frozen


class PaymentArg(Frozen):
    receiver: str
    amount: TypedAmount


def register(server: MCPServer[None], tool_context: ToolContext) -> None:
    context = tool_context.context

    @server.tool(annotations=stores(idempotent=False, chain=True))
    async def prepare_send(
        chain: ChainArg,
        token: Annotated[str, Field(description='Symbol or address, such as "ETH"')],
        amount: Annotated[TypedAmount | None, Field(description='Whole tokens, or "max"')] = None,
        receiver: Annotated[
            str | None, Field(description="Label, wallet name, address or ENS")
        ] = None,
        payments: Annotated[
            list[PaymentArg] | None, Field(description="Up to 50, in place of those two")
        ] = None,
        from_vault: Annotated[str | None, Field(description="Default: from the wallet")] = None,
        to_chain: Annotated[TypedChain | None, Field(description="Where they are paid")] = None,
    ) -> Envelope:
        """Drafts paying a token or the chain's coin to one receiver or many. Costs come on top."""
        listed = [(each.receiver, each.amount) for each in payments or ()]
        typed, home = typed_payments(amount, receiver, listed), context.chain(chain)
        there = home if to_chain is None else context.chain(to_chain)
        if from_vault or there.id != home.id:
            intent = await send_route(context, home, there, token, typed, from_vault)
        else:
            owner = await context.require_owner(home.family)
            intent = await send_intent(context, home, owner, token, typed)
        return envelope(await keep_plan(context, await draft_plan(context, intent)), home)
