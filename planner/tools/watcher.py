"""The background loop that checks watches, drafts their requests and sends their notices.

Every process that stays up runs one. They share the work through the store.
"""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial

from planner.config.notices import Command
from planner.core.watch import WatchNotice
from planner.errors import WetinkError
from planner.products.watches.checking import check_due
from planner.products.watches.conditions import conditions_of
from planner.products.watches.destinations import destinations
from planner.products.watches.overview import ALIVE, ALIVE_SECONDS, LASTING, reached_by
from planner.toolkit.links import signing_url
from planner.toolkit.tool_context import ToolContext
from planner.tools.drafting import draft

logger = logging.getLogger(__name__)

ROUND_SECONDS = 3.0
# More would crowd the callers out of the store and the nodes.
ACCOUNTS_AT_ONCE = 16
# Longer than a draft and a send take. After it, another process takes over a dead one's notice.
CLAIM_SECONDS = 5 * 60
# A process that cannot draft, or lacks another's destination, leaves a notice to others this long.
DEFER_SECONDS = 30
# A laptop that has just woken has no network yet.
PASSING = ("rpc_unavailable", "service_unavailable", "store_unavailable")
DRAFT_RETRY_SECONDS, DRAFT_PATIENCE_SECONDS = 30, 3 * 60
SEND_RETRY_SECONDS, GIVE_UP_SECONDS = 60, 24 * 60 * 60


class Watcher:
    def __init__(self, tool_context: ToolContext, command: Command) -> None:
        self._tool_context, self._context = tool_context, tool_context.context
        self._kinds = conditions_of(self._context)
        self._lasts = command in ("serve", "hosted")
        self._reaches = {each.key for each in destinations(self._context.settings)}

    async def round(self) -> None:
        store = self._context.watches
        watches = await store.all()
        for presence in [LASTING] * self._lasts + [ALIVE] * bool(watches):
            for turn in (presence, *(f"{presence}:{key}" for key in self._reaches)):
                await store.take_turn(turn, ALIVE_SECONDS)
        await check_due(self._context, self._kinds, watches)
        reaches_all = not watches or await reached_by(self._context, ALIVE) <= self._reaches
        while notice := await store.claim(CLAIM_SECONDS, partial(self._can_take, reaches_all)):
            await self._see_to(notice)

    async def aclose(self) -> None:
        for kind in set(self._kinds.values()):
            await kind.aclose()

    def _can_take(self, reaches_all: bool, notice: WatchNotice) -> bool:
        can_draft = self._context.settings.mode == "write" or not notice.awaits_draft
        is_young = abs(self._context.plans.now() - notice.at) < DEFER_SECONDS
        return (can_draft and reaches_all) or not is_young

    async def _see_to(self, notice: WatchNotice) -> None:
        store, now = self._context.watches, self._context.plans.now
        if notice.awaits_draft and not (notice.sent or notice.unsent):
            notice = await draft(self._context, self._tool_context.follower, notice)
            can_wait = not notice.urgent and now() - notice.at < DRAFT_PATIENCE_SECONDS
            if notice.failed in PASSING and can_wait:
                await store.update_notices([notice.id], {}, due_at=now() + DRAFT_RETRY_SECONDS)
                return
        text, sent, unsent, again = await self._outgoing(notice), list(notice.sent), [], False
        for each in (it for it in destinations(self._context.settings) if it.key not in sent):
            if await each.send(text):
                sent.append(each.key)
                # At once, so that a crash repeats it to one destination at most.
                await store.update_notices([notice.id], {"sent": sent})
            else:
                unsent.append(each.name)
                again |= each.worth_retrying
        age = now() - notice.at
        due_at = (
            now() + max(SEND_RETRY_SECONDS, age // 2) if again and age < GIVE_UP_SECONDS else None
        )
        await store.update_notices([notice.id], {"unsent": unsent}, due_at=due_at)

    async def _outgoing(self, notice: WatchNotice) -> str:
        """A plan's summary, an error and a wallet's name could each hold the agent's words."""
        sentences = [notice.text]
        if notice.awaits_draft:
            sentences.append("Its plan could not be drafted. Your console says why.")
        if notice.plan_id:
            with suppress(WetinkError):
                plan = await self._context.plans.get(notice.plan_id)
                if notice.request:
                    sentences.append(
                        "Its plan was stopped by a safety check, and cannot be signed. See why:"
                        if plan.status == "halted"
                        else "A plan is drafted, and nothing happens until you sign it. If it has "
                        "expired, your console drafts it again."
                    )
                sentences.append(signing_url(plan, await self._tool_context.page_origin()))
        return f"{' '.join(sentences)}\nWallet {notice.owner[:6]}…{notice.owner[-4:]}"


class AccountWatchers:
    """A watcher for each account that has work, so that none sees or waits for another's."""

    def __init__(self, tool_context: ToolContext, command: Command) -> None:
        self._tool_context, self._command = tool_context, command
        self._rounds: dict[str, tuple[Watcher, asyncio.Task[None]]] = {}
        self._room = asyncio.Semaphore(ACCOUNTS_AT_ONCE)

    async def round(self) -> None:
        """Starts a round for each whose last has ended, and raises what one of those raised."""
        context = self._tool_context.context
        busy = await context.watches.scopes_with_work()
        ended = {name: it for name, it in self._rounds.items() if it[1].done()}
        for account in busy - (self._rounds.keys() - ended.keys()):
            last = ended.get(account)
            watcher = last[0] if last else Watcher(self._tool_context, self._command)
            with context.as_account(account):
                self._rounds[account] = watcher, asyncio.create_task(self._in_turn(watcher))
        for account in ended.keys() - busy:
            await self._rounds.pop(account)[0].aclose()
        for failure in filter(None, [task.exception() for _, task in ended.values()]):
            raise failure

    async def aclose(self) -> None:
        rounds = list(self._rounds.values())
        for _, task in rounds:
            task.cancel()
        await asyncio.gather(*(task for _, task in rounds), return_exceptions=True)
        for watcher, _ in rounds:
            await watcher.aclose()

    async def _in_turn(self, watcher: Watcher) -> None:
        async with self._room:
            await watcher.round()


async def _run(watcher: Watcher | AccountWatchers) -> None:
    failing = False
    while True:
        await asyncio.sleep(ROUND_SECONDS)
        try:
            await watcher.round()
            failing = False
        except Exception:
            if not failing:
                logger.exception("Checking the watches failed; it goes on trying")
            failing = True


@asynccontextmanager
async def watching(tool_context: ToolContext, command: Command) -> AsyncIterator[None]:
    settings = tool_context.context.settings
    if settings.anonymous:
        yield
        return
    watcher = (AccountWatchers if settings.oauth else Watcher)(tool_context, command)
    running = asyncio.create_task(_run(watcher))
    try:
        yield
    finally:
        running.cancel()
        with suppress(asyncio.CancelledError):
            await running
        await watcher.aclose()
