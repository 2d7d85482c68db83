"""Keeping a process in step with its config file, and with the others that share its store.

Each file's last good guardrails are stored. They hold while the file is broken, across restarts
too, and they let one process judge a plan by the limits of another.
"""

import asyncio
import logging
import os
import secrets
import socket
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress

from planner.config.guardrails import ConfigRef, Guardrails, with_guardrails
from planner.config.notices import Audience, Command, Notice, ProcessState, notices_of
from planner.config.settings import Settings
from planner.config.watching import ConfigFile
from planner.errors import WetinkError
from planner.store.key_values import KeyValueStore

logger = logging.getLogger(__name__)

POLL_SECONDS = 0.5
# A process with something to report says so this often, and is taken for gone after the second.
REPORT_SECONDS = 2.0
GONE_SECONDS = 6.0


class LiveConfig:
    def __init__(
        self,
        settings: Settings,
        memory: KeyValueStore,
        validate: Callable[[Settings], None],
        adopt: Callable[[Settings], None],
    ) -> None:
        """`adopt` is given the settings whenever they change."""
        self.file = ConfigFile(settings, validate)
        self._started, self._memory, self._adopt = settings, memory, adopt
        self._id = secrets.token_hex(8)
        self._command: Command = "wetink"
        self._in_step = False
        self._turn = asyncio.Lock()

    async def refresh(self) -> None:
        """Before each request, so that none is judged by a file that has since been edited."""
        if await self.file.reread():
            self._in_step = False
            self._apply()
        # Whatever needs the store will say what is wrong with it.
        with suppress(WetinkError):
            await self.share()

    async def share(self) -> None:
        """Stores a sound file's guardrails, and takes a broken one's from the store."""
        async with self._turn:
            if self._in_step:
                return
            # First, so that an edit that is read meanwhile is shared in its turn.
            self._in_step = True
            try:
                await self._exchange()
            except BaseException:
                self._in_step = False
                raise

    async def guardrails_of(self, ref: ConfigRef) -> Guardrails:
        if ref.file_id == self.file.ref.file_id and self.file.guardrails.profile:
            return self.file.guardrails
        return await self._stored(ref) or Guardrails()

    def own_notices(self, audience: Audience) -> list[Notice]:
        return notices_of([self._state()], audience)

    async def others(self) -> list[ProcessState]:
        """The other running processes that have something to report."""
        reports = await self._memory.process_reports(GONE_SECONDS)
        return [ProcessState.model_validate_json(it) for i, it in reports.items() if i != self._id]

    async def notices(self, audience: Audience) -> list[Notice]:
        return notices_of([self._state(), *await self.others()], audience)

    @asynccontextmanager
    async def watching(self, command: Command) -> AsyncIterator[None]:
        """For a process that stays up: an idle one must notice an edit too, and report it."""
        self._command = command
        await self.refresh()
        stop = asyncio.Event()
        watcher = asyncio.create_task(self._watch(stop))
        try:
            yield
        finally:
            # Not cancelled: a report that was still being written would outlast its withdrawal.
            stop.set()
            await watcher

    async def _watch(self, stop: asyncio.Event) -> None:
        seen, reported_at = ProcessState(command=self._command, pid=0, host=""), None
        while not stop.is_set():
            # Another process may read a good file where this one's variables make it broken.
            self._in_step &= self.file.fault is None
            try:
                await self.refresh()
                state = self._state()
                if is_news := state != seen:
                    seen = state
                    for notice in notices_of([state], "operator"):
                        logger.warning("%s %s", notice.message, notice.remedy)
                if not (state.fault or state.restart_due):
                    if reported_at is not None:
                        await self._report(None)
                        reported_at = None
                elif is_news or time.monotonic() - (reported_at or 0) >= REPORT_SECONDS:
                    await self._report(state)
                    reported_at = time.monotonic()
            except WetinkError:
                pass
            except Exception:
                logger.exception("The config file could not be followed")
            with suppress(TimeoutError):
                await asyncio.wait_for(stop.wait(), POLL_SECONDS)
        if reported_at is not None:
            with suppress(WetinkError):
                await self._report(None)

    async def _report(self, state: ProcessState | None) -> None:
        report = state.model_dump_json() if state else None
        await self._memory.keep_process_report(self._id, report, GONE_SECONDS)

    def _state(self) -> ProcessState:
        return ProcessState(
            command=self._command,
            pid=os.getpid(),
            host=socket.gethostname(),
            file=str(self.file.path),
            fault=self.file.fault,
            restart_due=self.file.restart_due,
        )

    async def _exchange(self) -> None:
        file = self.file
        stored = await self._stored(file.ref)
        if file.fault or file.is_blank:
            if stored and stored != file.guardrails:
                file.guardrails = stored
                self._apply()
            if stored:
                return
        known, own = stored or Guardrails(), file.guardrails
        own = own.model_copy(update={"profile": own.profile or known.profile})
        if own != known:
            await self._memory.keep_guardrails(file.ref.file_id, own.model_dump_json())

    async def _stored(self, ref: ConfigRef) -> Guardrails | None:
        stored = await self._memory.guardrails(ref.file_id)
        return Guardrails.model_validate_json(stored) if stored else None

    def _apply(self) -> None:
        file = self.file
        self._adopt(file.named_in(with_guardrails(self._started, file.guardrails, file.ref)))
