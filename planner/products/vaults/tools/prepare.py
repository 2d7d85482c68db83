"""Tools that make a plan. They exist in write mode only, and send nothing."""

from typing import Annotated

from mcp.server.mcpserver import MCPServer
from pydantic import BeforeValidator, Field

from planner.core.plan import Plan
from planner.inputs.amounts import refuse_percentage
from planner.products.vaults import claim_and_revoke, move_payback
from planner.products.vaults.amounts import unit_advice
from planner.products.vaults.prepare import Request, prepare
from planner.toolkit.envelope import Envelope, MoveEnvelope, envelope
from planner.toolkit.tool_context import ChainArg, ToolContext, TypedAmount, TypedChain, stores

SIZE = 'such as "100.5"; or "max", or "50%"'
VaultArg = Annotated[str, Field(description="Symbol or address, from list_vaults")]
TokenArg = Annotated[
    str | None, Field(description='Symbol, address or "ETH". Default: the vault\'s own asset')
]
PayoutArg = Annotated[
    str | None,
    Field(description='What the amount is swapped for: symbol, address or "ETH". Default: no swap'),
]
AssetsArg = Annotated[
    TypedAmount | None,
    Field(description=f"Always in the vault's own asset (USDC for a USDC vault), {SIZE}"),
]
SharesArg = Annotated[TypedAmount | None, Field(description="Whole shares, instead of amount")]
StakedArg = Annotated[TypedAmount, Field(description=f"Whole shares, {SIZE}")]
StakeArg = Annotated[
    bool | None, Field(description="Stake the shares for rewards. Default: where possible")
]
SlippageArg = Annotated[
    int | None,
    BeforeValidator(refuse_percentage),
    Field(description="Default 50 (0.5%). Over 100 needs review; at most 500"),
]


def register(server: MCPServer[None], tool_context: ToolContext) -> None:
    context = tool_context.context
    tool = server.tool(annotations=stores(idempotent=False, chain=True))

    def shown(plan: Plan) -> Envelope:
        return envelope(plan, context.chain_of(plan.intent.chain_id))

    @tool
    async def prepare_deposit(
        chain: ChainArg,
        vault: VaultArg,
        amount: Annotated[TypedAmount, Field(description=f"Whole tokens of `token`, {SIZE}")],
        token: TokenArg = None,
        stake: StakeArg = None,
        slippage_bps: SlippageArg = None,
        force: Annotated[
            bool, Field(description="Into a vault that is not open, if the operator allows it")
        ] = False,
        from_chain: Annotated[
            TypedChain | None, Field(description="Where `token` is, if on another chain")
        ] = None,
    ) -> Envelope:
        """Drafts and simulates a deposit from the linked wallet, with any swap or bridge that it
        needs. Nothing is sent until the user signs at `url`."""
        request = Request(
            "deposit",
            chain,
            vault,
            amount,
            token=token,
            stake=stake,
            force=force,
            other_chain=from_chain,
            slippage_bps=slippage_bps,
        )
        return shown(await prepare(context, request))

    @tool
    async def prepare_withdraw(
        chain: ChainArg,
        vault: VaultArg,
        amount: AssetsArg = None,
        shares: SharesArg = None,
        token: PayoutArg = None,
        receiver: Annotated[
            str | None, Field(description="Label, wallet name, address or ENS. Default: owner")
        ] = None,
        slippage_bps: SlippageArg = None,
    ) -> Envelope:
        """Drafts and simulates a withdrawal, unstaking as needed. Give amount or shares; amount
        never counts `token`. Nothing is sent until the user signs at `url`."""
        request = Request(
            "withdraw", chain, vault, amount, shares, token, receiver, slippage_bps=slippage_bps
        )
        plan = await prepare(context, request)
        result, advice = shown(plan), unit_advice(context.chain(chain), plan, amount)
        if advice and result.next_action:
            result.next_action.why = f"{advice} {result.next_action.why}"
        return result

    @tool
    async def prepare_move(
        chain: ChainArg,
        from_vault: VaultArg,
        to_vault: VaultArg,
        amount: AssetsArg = None,
        shares: SharesArg = None,
        stake: StakeArg = None,
        slippage_bps: SlippageArg = None,
        to_chain: Annotated[
            TypedChain | None, Field(description="Where to_vault is, if on another chain")
        ] = None,
    ) -> MoveEnvelope:
        """Drafts a move between any two vaults as one plan, with any swap or bridge that it needs.
        Read `comparison` to the user: the cost, and the days to earn it back."""
        request = Request(
            "move",
            chain,
            from_vault,
            amount,
            shares,
            to_vault=to_vault,
            other_chain=to_chain,
            stake=stake,
            slippage_bps=slippage_bps,
        )
        plan, comparison = await move_payback.prepare_move(context, request)
        return MoveEnvelope(**dict(shown(plan)), comparison=comparison)

    @tool
    async def prepare_stake(
        chain: ChainArg, vault: VaultArg, shares: StakedArg = "max"
    ) -> Envelope:
        """Drafts staking Autopool shares that are in the wallet, so that they earn rewards."""
        return shown(await prepare(context, Request("stake", chain, vault, shares=shares)))

    @tool
    async def prepare_unstake(
        chain: ChainArg, vault: VaultArg, shares: StakedArg = "max"
    ) -> Envelope:
        """Drafts taking staked shares back to the wallet. A withdrawal does not need this first."""
        return shown(await prepare(context, Request("unstake", chain, vault, shares=shares)))

    @tool
    async def prepare_claim(
        chain: ChainArg,
        vault: Annotated[
            str | None, Field(description="Default: every vault that owes any")
        ] = None,
    ) -> Envelope:
        """Drafts one transaction that claims rewards to the wallet. To sell them, call
        prepare_swap once it is confirmed."""
        return shown(await claim_and_revoke.prepare_claim(context, chain, vault))

    @tool
    async def prepare_revoke(
        chain: ChainArg,
        token: Annotated[str | None, Field(description="Symbol or address. Default: all")] = None,
        spender: Annotated[
            str | None, Field(description="Address. Default: the listed vaults and their router")
        ] = None,
    ) -> Envelope:
        """Drafts setting leftover allowances to zero, one step for each."""
        return shown(await claim_and_revoke.prepare_revoke(context, chain, token, spender))
