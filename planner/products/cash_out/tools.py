"""Quoting and preparing a cash-out."""

from dataclasses import asdict
from typing import Annotated

from mcp.server.mcpserver import MCPServer
from pydantic import Field

from planner.inputs.addresses import family_of
from planner.products.cash_out import prepare
from planner.products.cash_out.intents import CashOutIntent
from planner.products.cash_out.prepare import CashOutRequest
from planner.products.cash_out.results import (
    CashOutEnvelope,
    CashOutQuote,
    breakdown,
    cash_out_quote,
)
from planner.toolkit.common import NextAction
from planner.toolkit.envelope import envelope
from planner.toolkit.tool_context import (
    READS_CHAIN,
    ChainArg,
    ToolContext,
    TypedAmount,
    TypedChain,
    stores,
)

ToChainArg = Annotated[
    TypedChain, Field(description="Where it arrives; `chain` again for a transfer")
]
DebitArg = Annotated[
    TypedAmount | None, Field(description='Whole USDC that leaves, fees included; or "max"')
]
ReceiveArg = Annotated[TypedAmount | None, Field(description="USDC to arrive, instead of amount")]
ReceiverArg = Annotated[
    str | None, Field(description="Label, wallet name, address or ENS. Default: owner")
]
FromVaultArg = Annotated[str | None, Field(description="A USDC vault. Default: from the wallet")]
SpeedArg = Annotated[str | None, Field(description="fast (default, where offered) or standard")]


def register(server: MCPServer[None], tool_context: ToolContext) -> None:
    context = tool_context.context

    @server.tool(annotations=READS_CHAIN)
    async def quote_cash_out(
        chain: ChainArg,
        to_chain: ToChainArg,
        amount: DebitArg = None,
        receive: ReceiveArg = None,
        receiver: ReceiverArg = None,
        from_vault: FromVaultArg = None,
        speed: SpeedArg = None,
    ) -> CashOutQuote:
        """What getting USDC to another chain costs, to the last unit: each fee, the least that
        arrives and what remains, Fast beside Standard. With no amount it quotes everything."""
        request = CashOutRequest(chain, to_chain, amount, receive, receiver, from_vault, speed)
        return cash_out_quote(await prepare.size_cash_out(context, request))


def register_preparing(server: MCPServer[None], tool_context: ToolContext) -> None:
    context = tool_context.context

    @server.tool(annotations=stores(idempotent=False, chain=True))
    async def prepare_cash_out(
        chain: ChainArg,
        to_chain: ToChainArg,
        amount: DebitArg = None,
        receive: ReceiveArg = None,
        receiver: ReceiverArg = None,
        from_vault: FromVaultArg = None,
        speed: SpeedArg = None,
        replaces: Annotated[str | None, Field(description="A plan to cancel for this one")] = None,
    ) -> CashOutEnvelope:
        """Drafts sending USDC, from the wallet or a vault, to someone else or to another chain
        (by Circle's bridge). No other token. While it is settling, never prepare it again."""
        request = CashOutRequest(chain, to_chain, amount, receive, receiver, from_vault, speed)
        original = (await tool_context.follower.refresh(replaces)).plan if replaces else None
        plan, sized = await prepare.prepare_cash_out(context, request, original)
        return CashOutEnvelope(
            **dict(envelope(plan, context.chain_of(plan.intent.chain_id))),
            breakdown=breakdown(sized),
            alternative=_via_owner(request, sized.intent, plan.id),
        )


def _via_owner(request: CashOutRequest, intent: CashOutIntent, plan_id: str) -> NextAction | None:
    alike = family_of(intent.receiver) == family_of(intent.owner)
    if not (intent.bridges and alike) or intent.receiver == intent.owner:
        return None
    typed = asdict(request) | {"receiver": None, "replaces": plan_id}
    return NextAction(
        tool="prepare_cash_out",
        arguments={name: str(value) for name, value in typed.items() if value is not None},
        why="Offer this instead: it cancels this plan, and mints to the owner. A second cash-out, "
        "from chain "
        f"{intent.to_chain_id} to the same chain, is then a plain transfer to the receiver.",
    )
