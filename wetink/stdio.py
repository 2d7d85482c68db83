"""MCP over stdio. The client is answered first; the store, the venues and the pages load behind."""

import asyncio
import gc
import importlib
import logging
import signal
import sys
from contextlib import AsyncExitStack, suppress
from typing import TYPE_CHECKING

from planner.errors import WetinkError

if TYPE_CHECKING:
    from planner.config.settings import Settings
    from planner.tools.lazy_server import LazyServer

logger = logging.getLogger(__name__)

# Loading slows the handshake, so it waits for that. Old links must work with no client, though.
HANDSHAKE_SECONDS = 1.0


def run() -> None:
    # Importing makes many objects and no garbage, and looking for some takes a tenth of the time.
    gc.disable()
    from planner.config.settings import load_settings

    settings = load_settings()
    if sys.stdin.isatty():
        from planner.config.invocation import invocation

        logger.warning("Waiting for an MCP client on stdin. To try it: %s demo", invocation({}))
    # The thread that reads stdin cannot be interrupted, and every change is already stored.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    if not asyncio.run(_serve(settings)):
        sys.exit(1)


async def _serve(settings: "Settings") -> bool:
    from planner.tools.lazy_server import LazyServer

    lazy = LazyServer(settings)
    async with AsyncExitStack() as stack:
        loading = asyncio.create_task(_load(lazy, settings, stack))
        try:
            await lazy.run_stdio_async()
        finally:
            lazy.wanted.set()
            loaded = await loading
    return loaded


async def _load(lazy: "LazyServer", settings: "Settings", stack: AsyncExitStack) -> bool:
    with suppress(TimeoutError):
        await asyncio.wait_for(lazy.wanted.wait(), HANDSHAKE_SECONDS)
    try:
        await asyncio.to_thread(importlib.import_module, "wetink.process")
        from planner.tools.server import build_server
        from wetink.process import running

        lazy.behind.set_result(build_server(await stack.enter_async_context(running(settings))))
    except WetinkError as error:
        # Each tool call is given the error, where the user will see it.
        logger.error("%s\n%s", error.message, error.hint)
        lazy.behind.set_result(error)
        return False
    except Exception:
        logger.exception("It could not start")
        message = "Wetink could not start. The server's log has the details."
        lazy.behind.set_result(WetinkError("internal_error", message, "Run `wetink check`."))
        return False
    finally:
        gc.freeze()
        gc.enable()
    return True
