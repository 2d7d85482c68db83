"""The pool's tools. They exist only while the venue is on, and only in write mode."""

from typing import Annotated

from mcp.server.mcpserver import MCPServer
from pydantic import BeforeValidator, Field

from planner.config.policy_values import lower
from planner.core.intent import Intent
from planner.lifecycle.prepare import draft_plan, keep_plan
from planner.products.cash_out.intents import Speed
from planner.toolkit.common import FeeResult, fee_results
from planner.toolkit.envelope import Envelope, envelope
from planner.toolkit.tool_context import ToolContext, TypedAmount, TypedChain, stores
from planner.venues.strk20.prepare import shield_intent, unshield_intent

DRAFTS = stores(idempotent=False, chain=True)


class PoolEnvelope(Envelope):
    # Those that come out of the amount. The pool's own is not among them, since the wallet sets it.
    fees: list[FeeResult]


def register_plans(server: MCPServer[None], tool_context: ToolContext) -> None:
    context = tool_context.context

    async def drafted(intent: Intent) -> PoolEnvelope:
        plan = await keep_plan(context, await draft_plan(context, intent))
        usual = envelope(plan, context.chain_of(intent.chain_id))
        return PoolEnvelope(**dict(usual), fees=fee_results(plan.baseline.fees))

    @server.tool(annotations=DRAFTS)
    async def prepare_shield(
        amount: Annotated[
            TypedAmount, Field(description='Whole USDC, or of the vault\'s asset; or "max"')
        ],
        chain: Annotated[
            TypedChain | None, Field(description="Where the money is. Default: Starknet")
        ] = None,
        from_vault: Annotated[str | None, Field(description="Default: from the wallet")] = None,
        receiver: Annotated[
            str | None,
            Field(description="From another chain: the user's own Starknet wallet, which is saved"),
        ] = None,
    ) -> PoolEnvelope:
        """Drafts putting USDC into Starknet's privacy pool, from the Starknet wallet or, by
        Circle's bridge, from a wallet or vault on another chain. The deposit is public. It has not
        been tried on Starknet."""
        return await drafted(await shield_intent(context, amount, chain, from_vault, receiver))

    @server.tool(annotations=DRAFTS)
    async def prepare_unshield(
        amount: Annotated[
            TypedAmount, Field(description="Whole USDC, with Circle's fees but not the pool's")
        ],
        to_chain: Annotated[
            TypedChain | None, Field(description="Where it arrives. Default: Starknet")
        ] = None,
        receiver: Annotated[
            str | None, Field(description="Label or address. On another chain it must be saved")
        ] = None,
        speed: Annotated[Speed, BeforeValidator(lower)] = "fast",
    ) -> PoolEnvelope:
        """Drafts taking USDC out of Starknet's privacy pool, to an address there or, by Circle's
        bridge, on another chain. The receiver and amount are public. It has not been tried on
        Starknet."""
        return await drafted(await unshield_intent(context, amount, to_chain, receiver, speed))
