"""Tools that link a wallet's address, and the place where an agent starts."""

from dataclasses import asdict
from typing import Annotated, Any

from mcp.server.mcpserver import Context as Call
from mcp.server.mcpserver import MCPServer
from mcp.types import InputRequiredResult
from pydantic import BaseModel, Field
from pydantic.json_schema import SkipJsonSchema

from planner.config.notices import Notice, tools_audience
from planner.core.plan import UNFINISHED
from planner.errors import WetinkError
from planner.lifecycle.follow import LONGEST_WAIT_SECONDS
from planner.lifecycle.linking import name_for_link
from planner.products.watches.overview import NoticeResult, waiting_notices
from planner.registry import EVM
from planner.store.connections import ConnectRequest
from planner.store.console_link import ConsoleTokens
from planner.text import timestamp
from planner.toolkit.common import NextAction, WalletName
from planner.toolkit.links import offer_link, tunnel_words
from planner.toolkit.page_origin import PageOrigin
from planner.toolkit.report import PlanSummary, plan_summary
from planner.toolkit.strict_server import TO_WRITE_MODE
from planner.toolkit.tool_context import DEFAULT_WAIT, READS_STORE, ToolContext, WaitArg, stores

MOST_UNFINISHED = 10
WRITE_NOTE = "Plans can be prepared; only the user can sign. WETINK_MODE=read turns this off."
# Left out for the EVM, so that the tool list is the same whichever families are on.
Family = Annotated[SkipJsonSchema[str], Field(exclude_if=lambda family: family == EVM)]


class ChainInfo(BaseModel):
    chain_id: int
    name: str
    family: Family = EVM
    rpc_hosts: list[str]


class WalletInfo(BaseModel):
    name: str
    address: str
    # Each chain family has a default.
    default: bool
    family: Family = EVM


class ReceiverInfo(BaseModel):
    label: str
    address: str
    chain_id: int
    # The only wallet that it holds for. None if it was saved in a terminal, for them all.
    wallet: str | None


class WalletStatus(BaseModel):
    # The default wallet's address: the EVM's, if there is one.
    owner: str | None
    wallets: list[WalletInfo]
    receivers: list[ReceiverInfo]
    url: str | None
    nonce: str | None
    mode: str
    mode_note: str
    chains: list[ChainInfo]
    config: str | None
    # For the user: a config file that is broken, and each process that needs a restart.
    notices: list[Notice]
    # From watches, until a checkup or the console marks them as read.
    watch_notices: list[NoticeResult]
    unfinished_plans: list[PlanSummary]
    console_url: str | None
    ssh_command: str | None
    next_action: NextAction | None


class ConnectLink(BaseModel):
    url: str
    ssh_command: str | None
    nonce: str
    expires_at: str
    next_action: NextAction


class Connection(BaseModel):
    outcome: str
    owner: str | None
    wallet: WalletName = None
    next_action: NextAction | None


def register(server: MCPServer[None], tool_context: ToolContext) -> None:
    context = tool_context.context

    async def link(request: ConnectRequest) -> ConnectLink:
        page_origin = await tool_context.page_origin()
        return ConnectLink(
            url=f"{page_origin.origin}/connect#{request.nonce}",
            ssh_command=page_origin.ssh_command,
            nonce=request.nonce,
            expires_at=timestamp(request.expires_at),
            next_action=_await(request.nonce),
        )

    async def origin_if_serving() -> PageOrigin | None:
        """None while the pages cannot be served, which is no reason to withhold the rest."""
        try:
            return await tool_context.page_origin()
        except WetinkError:
            return None

    async def console_url(page_origin: PageOrigin | None, owner: str | None) -> str | None:
        whose = context.database.account if context.settings.links_wallets else owner
        if page_origin is None or (context.settings.hosted and whose is None):
            return None
        tokens = ConsoleTokens(context.key_values, await context.seal_key())
        return f"{page_origin.origin}/#{await tokens.current(whose)}"

    async def receivers() -> list[ReceiverInfo]:
        saved = [(it, None) for it in await context.receivers.for_wallet(None)]
        signed = [
            (it, wallet.name if context.settings.links_wallets else wallet.address)
            for wallet in await context.linked_wallets()
            for it in await context.receivers.for_wallet(wallet.address)
            if it.wallet
        ]
        return [
            ReceiverInfo(label=it.label, address=it.address, chain_id=it.chain_id, wallet=whose)
            for it, whose in (*saved, *signed)
        ]

    @server.tool(annotations=stores(idempotent=False, chain=False))
    async def wallet_status() -> WalletStatus:
        """Start here: the linked wallets (or a link to connect one), saved receivers, mode, chains,
        unfinished plans, and a link to the console, where the user sees positions and plans."""
        settings, owner, page_origin = (
            context.settings,
            await context.any_owner(),
            await origin_if_serving(),
        )
        connect = None if owner else await link(await context.connections.open_or_reuse())
        wallets = await context.linked_wallets() if settings.links_wallets else []
        audience = tools_audience(settings)
        unfinished = await context.owners_plans(MOST_UNFINISHED, UNFINISHED)
        return WalletStatus(
            owner=owner,
            wallets=[WalletInfo(**asdict(it)) for it in wallets],
            receivers=[] if settings.anonymous else await receivers(),
            url=connect.url if connect else None,
            nonce=connect.nonce if connect else None,
            mode=settings.mode,
            mode_note=WRITE_NOTE if settings.mode == "write" else TO_WRITE_MODE,
            chains=[
                ChainInfo(
                    chain_id=c.id,
                    name=c.name,
                    family=c.family,
                    rpc_hosts=[] if audience == "public" else [u.host or "" for u in c.rpc],
                )
                for c in settings.enabled_chains
            ],
            config=str(settings.file) if settings.file and not settings.hosted else None,
            notices=await context.config.notices(audience),
            watch_notices=await waiting_notices(context),
            unfinished_plans=[plan_summary(plan) for plan in unfinished],
            console_url=await console_url(page_origin, owner),
            ssh_command=page_origin.ssh_command if page_origin else None,
            next_action=connect.next_action if connect else None,
        )

    @server.tool(annotations=stores(idempotent=False, chain=False))
    async def wallet_connect(
        call: Call[None, Any],
        name: Annotated[str | None, Field(description="To link it beside the others")] = None,
    ) -> ConnectLink | InputRequiredResult:
        """A link, good for 10 minutes, where the user shares their wallet's address. It signs
        nothing. With no name it becomes the default; hosted, pass the address on as `owner`."""
        context.require_linkable()
        resumed = call.request_state
        connections, called = context.connections, await name_for_link(context, name)
        result = await link(
            await (connections.get(resumed) if resumed else connections.open(called))
        )
        message = "Share your wallet's address with Wetink. Nothing is signed."
        if context.settings.oauth:
            message = "Add a wallet to your Wetink account. Signing for that moves no money."
        message += tunnel_words(result.ssh_command)
        return await offer_link(call, result.url, message, result.nonce) or result

    @server.tool(annotations=READS_STORE)
    async def wallet_await_connection(
        nonce: Annotated[str, Field(description="From wallet_connect or wallet_status")],
        wait_seconds: WaitArg = DEFAULT_WAIT,
    ) -> Connection:
        """Waits for the user to share an address. The outcome is connected, pending or expired."""
        request = await context.connections.wait(nonce, min(wait_seconds, LONGEST_WAIT_SECONDS))
        again = {"name": request.name} if request.name else {}
        after = {
            "pending": _await(request.nonce),
            "expired": NextAction(tool="wallet_connect", arguments=again, why="Get a new link."),
        }
        return Connection(
            outcome=request.outcome,
            owner=request.address,
            wallet=request.wallet.name if request.wallet and request.address else None,
            next_action=after.get(request.outcome),
        )


def _await(nonce: str) -> NextAction:
    why = "Show the user the url, then wait for them to link their wallet."
    return NextAction(tool="wallet_await_connection", arguments={"nonce": nonce}, why=why)
