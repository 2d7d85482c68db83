"""One process: the store, the pages and the MCP tools, wired together."""

import asyncio
import time
import webbrowser
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, aclosing, asynccontextmanager
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from planner.chains import solana
from planner.config.notices import Command
from planner.config.serving import is_loopback
from planner.config.settings import Settings
from planner.context import Context
from planner.errors import WetinkError
from planner.lifecycle.follow import Follower
from planner.store.console_link import ConsoleTokens
from planner.store.database import Clock
from planner.toolkit.tool_context import ToolContext
from planner.tools.watcher import watching
from webapp.hosting import Pages
from webapp.lazy_app import LazyApp

if TYPE_CHECKING:
    from fastapi import FastAPI


@asynccontextmanager
async def opened(
    settings: Settings, command: Command, clock: Clock = time.time
) -> AsyncIterator[Context]:
    """One person's context, which follows its config file."""
    if settings.oauth:
        message = "The `oauth` setting is for a server that many people sign in to."
        raise WetinkError("invalid_config", message, "Run `wetink serve --hosted`, or unset it.")
    async with aclosing(Context(settings, clock)) as context, context.config.watching(command):
        yield context


@asynccontextmanager
async def running(settings: Settings, clock: Clock = time.time) -> AsyncIterator[ToolContext]:
    async with opened(settings, "wetink", clock) as context:
        follower = Follower(context)
        pages = Pages(context, follower, LazyApp(partial(build_app, context, follower)))
        tool_context = ToolContext(context, follower, pages.page_origin)
        async with pages.running(), watching(tool_context, "wetink"):
            yield tool_context


async def serve_pages(settings: Settings, announce: Callable[[str], None]) -> None:
    """The pages and MCP over HTTP, for one person."""
    from webapp.mcp_route import serving_mcp

    async with opened(settings, "serve") as context, AsyncExitStack() as stack:
        follower = Follower(context)
        app = await build_app(context, follower)
        pages = Pages(context, follower, app)
        tool_context = ToolContext(context, follower, pages.page_origin)
        # Beyond this computer, the tools would show one person's plans to anyone.
        exposed = not is_loopback(urlsplit(settings.public_url or "//localhost").hostname or "")
        if has_mcp := bool(settings.api_key or not exposed):
            await stack.enter_async_context(serving_mcp(app, tool_context))
        await stack.enter_async_context(pages.running())
        await stack.enter_async_context(watching(tool_context, "serve"))
        page_origin = await pages.page_origin()
        announce(f"The signing pages are at {page_origin.origin} until you press Ctrl-C.")
        if not has_mcp:
            announce("There is no MCP over HTTP: at a public address it needs WETINK_API_KEY.")
        elif pages.holds_port:
            announce(f"MCP over HTTP is at {page_origin.origin}/mcp")
        else:
            announce("Another Wetink holds that port, so /mcp will answer once it has exited.")
        if page_origin.ssh_command:
            announce(f"First run this on your own computer: {page_origin.ssh_command}")
        await asyncio.Event().wait()


async def show_console(
    settings: Settings, announce: Callable[[str], None], *, browser: bool
) -> None:
    """Returns at once if another process serves the pages, and otherwise serves them itself."""
    async with opened(settings, "open") as context:
        follower = Follower(context)
        pages = Pages(context, follower, await build_app(context, follower))
        tool_context = ToolContext(context, follower, pages.page_origin)
        async with pages.running(), watching(tool_context, "open"):
            page_origin = await pages.page_origin()
            tokens = ConsoleTokens(context.key_values, await context.seal_key())
            url = f"{page_origin.origin}/#{await tokens.current()}"
            announce(url)
            if page_origin.ssh_command:
                announce(f"First run this on your own computer: {page_origin.ssh_command}")
            elif browser:
                # In a thread: a browser in the terminal would hold up the pages that it asks for.
                await asyncio.to_thread(webbrowser.open, url)
            if pages.holds_port:
                announce("No other Wetink is running, so this serves it until you press Ctrl-C.")
                await asyncio.Event().wait()


async def build_app(context: Context, follower: Follower) -> "FastAPI":
    # In a thread, so that a tool call that is under way goes on meanwhile.
    await asyncio.to_thread(import_module, "webapp.app")
    from fastapi import Depends

    from webapp.app import create_app
    from wetink.setup_page import setup_page

    chains = context.settings.enabled_chains
    if any(not chain.is_sandbox for chain in chains):
        app = await create_app(context, follower)
    else:
        # Imported here so that a process for real chains never even loads the demo wallet.
        from sandbox.wallet import solana_wallet_router, wallet_router

        urls = {chain.id: str(chain.rpc[0]) for chain in chains}
        routers = {"/sandbox/wallet.js": wallet_router(urls)}
        if solana.CHAIN_ID in urls:
            routers["/sandbox/solana-wallet.js"] = solana_wallet_router(urls[solana.CHAIN_ID])
        app = await create_app(context, follower, scripts=list(routers))
        for router in routers.values():
            app.include_router(router)
    fresh = [Depends(context.config.refresh)]
    app.include_router(setup_page(lambda: context.settings), dependencies=fresh)
    return app
