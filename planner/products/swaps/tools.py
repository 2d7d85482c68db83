"""Preparing a swap. The tool exists in write mode only, and sends nothing."""

from typing import Annotated

from mcp.server.mcpserver import MCPServer
from pydantic import BeforeValidator, Field

from planner.inputs.amounts import refuse_percentage
from planner.products.swaps import prepare
from planner.toolkit.envelope import Envelope, envelope
from planner.toolkit.tool_context import ChainArg, ToolContext, TypedAmount, stores

TokenArg = Annotated[str, Field(description='Symbol, address or "ETH"')]
SoldArg = Annotated[TypedAmount | None, Field(description='Whole tokens to sell, "max" or "50%"')]
BoughtArg = Annotated[TypedAmount | None, Field(description="Tokens to get, instead of amount")]
SlippageArg = Annotated[
    int | None, BeforeValidator(refuse_percentage), Field(description="Default 50 (0.5%)")
]


def register(server: MCPServer[None], tool_context: ToolContext) -> None:
    context = tool_context.context

    @server.tool(annotations=stores(idempotent=False, chain=True))
    async def prepare_swap(
        chain: ChainArg,
        sell: TokenArg,
        buy: TokenArg,
        amount: SoldArg = None,
        receive: BoughtArg = None,
        slippage_bps: SlippageArg = None,
    ) -> Envelope:
        """Drafts a swap of tokens in the wallet, on one chain. It also wraps and unwraps ETH."""
        request = prepare.SwapRequest(chain, sell, buy, amount, receive, slippage_bps)
        plan = await prepare.prepare_swap(context, request)
        return envelope(plan, context.chain_of(plan.intent.chain_id))
