"""Tools that only read the chain."""

import asyncio
from collections.abc import Sequence
from typing import Annotated

from mcp.server.mcpserver import MCPServer
from pydantic import BaseModel, Field

from planner.chains.evm.verify.finality import finalized_height
from planner.config.catalog import Chain
from planner.config.lookup import marked_chains, parse_chain_address
from planner.inputs.addresses import looks_like_address
from planner.inputs.hashes import parse_hash
from planner.lifecycle.accounts import find_account
from planner.products.vaults.reads import history, listing
from planner.products.vaults.reads.detail import MOST_DAYS, read_vault
from planner.products.vaults.reads.positions import read_positions
from planner.products.vaults.reads.scan import vault_chains
from planner.products.vaults.reads.stakes import add_stakes
from planner.products.vaults.reads.wallets import read_wallets
from planner.products.vaults.results.history import History
from planner.products.vaults.results.positions import WalletsPositions
from planner.products.vaults.results.vaults import VaultDetail, Vaults
from planner.toolkit.common import Amount, Tx, amount, tx
from planner.toolkit.tool_context import READS_CHAIN, AnyChainArg, ChainArg, ToolContext, TypedChain

# Enough to show a trend, in few tokens.
MOST_POINTS = 14
AccountArg = Annotated[str | None, Field(description="Any other address or ENS name")]
LimitArg = Annotated[int, Field(ge=1, le=500)]


class TxStatus(BaseModel):
    transaction: Tx
    status: str
    sender: str | None = None
    to: str | None = None
    block_number: int | None = None
    gas_paid: Amount | None = None
    final: bool = False
    plan_ids: list[str]


def register(server: MCPServer[None], tool_context: ToolContext) -> None:
    context = tool_context.context

    def chains(typed: TypedChain | None) -> Sequence[Chain]:
        return context.settings.enabled_chains if typed is None else [context.chain(typed)]

    async def account(
        chain: TypedChain | None, address: str
    ) -> tuple[Sequence[Chain], str, str | None]:
        where = marked_chains(address, chains(chain))
        return where, *await find_account(context, where[0], address)

    @server.tool(annotations=READS_CHAIN)
    async def list_vaults(
        chain: AnyChainArg = None,
        asset: Annotated[str | None, Field(description="Symbol or address to filter by")] = None,
        limit: LimitArg = listing.USUAL_COUNT,
        unlisted: Annotated[bool, Field(description="Also Morpho's and Yearn's others")] = False,
    ) -> Vaults:
        """Vaults with their APY (in percent), size, fees and status: open ones first, then by APY.
        Only an open one takes deposits. `gaps` names what could not be read."""
        where = vault_chains(context, chains(chain))
        if asset is not None and looks_like_address(asset):
            where = marked_chains(asset, where)
            asset = parse_chain_address(asset, where[0])
        return await listing.read_vaults(context, where, asset, limit, unlisted=unlisted)

    @server.tool(annotations=READS_CHAIN)
    async def get_vault(
        chain: ChainArg,
        vault: Annotated[str, Field(description="Symbol or address, from list_vaults")],
        days: Annotated[int, Field(ge=1, le=MOST_DAYS, description="Of history")] = 30,
    ) -> VaultDetail:
        """One vault in depth: its risks (who controls it, how much can leave, losses), where its
        money is, and its APY and share price over time."""
        on = context.chain(chain)
        return await read_vault(context, on, vault, days, MOST_POINTS, with_risk=True)

    @server.tool(annotations=READS_CHAIN)
    async def get_positions(
        chain: AnyChainArg = None, address: AccountArg = None
    ) -> WalletsPositions:
        """Vault shares (in the wallet and staked) with their value, claimable rewards, spendable
        balances and leftover allowances, for every linked wallet. `total` is one wallet's USD, and
        `all_wallets` the sum of several. `gaps` names what could not be read."""
        if address is None:
            where = chains(chain)
            held = await read_wallets(context, where)
        else:
            where, holder, name = await account(chain, address)
            held = WalletsPositions(**dict(await read_positions(context, where, holder, name)))
        every = [held, *(held.other_wallets or ())]
        await asyncio.gather(*(add_stakes(context, where, each) for each in every))
        return held

    @server.tool(annotations=READS_CHAIN)
    async def get_history(
        chain: AnyChainArg = None, address: AccountArg = None, limit: LimitArg = 20
    ) -> History:
        """One wallet's past deposits, withdrawals and stakes, made with Wetink or not, newest
        first. `coverage` says how far back each source was read."""
        if address is None:
            where, holder = vault_chains(context, chains(chain)), await context.require_owner()
        else:
            where, holder, _ = await account(chain, address)
        return await history.read_history(context, where, holder, limit)

    @server.tool(annotations=READS_CHAIN)
    async def tx_status(
        chain: ChainArg,
        hash: Annotated[str, Field(description="A transaction hash or explorer URL")],  # noqa: A002
    ) -> TxStatus:
        """Whether any transaction is unknown, pending, succeeded or reverted. Success here does
        not confirm a plan: plan_status does."""
        node, tx_hash = context.node(context.chain(chain).id), parse_hash(hash)
        found, receipt = await asyncio.gather(node.transaction(tx_hash), node.receipt(tx_hash))
        holders = await context.plans.look(lambda it: it.evidence_holders(node.chain.id, tx_hash))
        result = TxStatus(
            transaction=tx(node.chain, tx_hash),
            status="pending" if found else "unknown",
            sender=found.sender if found else None,
            to=found.to if found else None,
            plan_ids=sorted(set(holders.values())),
        )
        if receipt and await node.is_canonical(receipt):
            result.status = "succeeded" if receipt.status else "reverted"
            result.block_number = receipt.block_number
            result.gas_paid = amount(node.chain.native, receipt.fee)
            result.final = receipt.block_number <= await finalized_height(node)
        return result
