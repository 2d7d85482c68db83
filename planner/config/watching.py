"""The config file, as a running process follows it."""

import asyncio
import hashlib
import socket
from collections.abc import Callable, Iterator
from dataclasses import replace

from planner.config.guardrails import ConfigRef, Guardrails, Listing, guardrails_in
from planner.config.settings import Settings, settings_from
from planner.config.sources import VARIABLES, VENUE_TABLES, Sources, parse_sources, read_content
from planner.errors import WetinkError
from planner.registry import chain_key

# An editor may empty a file and then write it in parts, and a part can parse.
SETTLE_SECONDS = 0.1
NEED_RESTART = (*(key for key in VARIABLES if key not in ("profile", "chains")), *VENUE_TABLES)
NO_LIMITS = 'To drop its limits on purpose, write profile = "default" in it.'


class ConfigFile:
    def __init__(self, settings: Settings, validate: Callable[[Settings], None]) -> None:
        """`validate` raises for a fault that the loader cannot know of."""
        self._started, self._validate = settings, validate
        self._sources = settings.sources
        self.path = self._sources.path
        # A pipe, as in WETINK_CONFIG=<(…), can be read only once.
        self._is_pipe = bool(self.path and self.path.exists() and not self.path.is_file())
        self.ref = ConfigRef(
            file_id=_file_id(settings),
            profile=settings.profile if self._sources.variable_of("profile") else None,
            chains=tuple(chain.id for chain in settings.enabled_chains),
        )
        # The last good ones.
        self.guardrails = guardrails_in(self._sources.written or {})
        self._had_keys = bool(self._sources.written)
        self._fault: str | None = None
        # The settings that the file has changed since this process started.
        self.restart_due: tuple[str, ...] = ()

    @property
    def is_blank(self) -> bool:
        """There is no file at the default path, or the file has no key."""
        return self._sources.written == {}

    @property
    def fault(self) -> str | None:
        """Having no settings is a fault only for a file that had some."""
        if self.is_blank and (self._had_keys or self.guardrails != Guardrails()):
            return f"{self.path} {'is empty' if self._sources.file else 'has gone'}. {NO_LIMITS}"
        return self._fault

    async def reread(self) -> bool:
        """Whether the file has changed."""
        if self.path is None or self._is_pipe:
            return False
        before = self._sources.content
        while (content := read_content(self.path)) != self._sources.content:
            if content == before:
                self._take(parse_sources(self.path, self._sources.variables, content))
                return True
            before = content
            await asyncio.sleep(SETTLE_SECONDS)
        return False

    def _take(self, sources: Sources) -> None:
        self._sources, self._fault = sources, None
        if self.is_blank:
            return
        fresh = settings_from(sources)
        try:
            sources.require_sound()
            self._validate(fresh)
        except WetinkError as error:
            self._fault = error.message
            return
        self.guardrails, self._had_keys = guardrails_in(sources.written or {}), True
        self.restart_due = tuple(_changed(self._started, fresh))

    def named_in(self, settings: Settings) -> Settings:
        """A file may be written at the default path after the start."""
        return replace(settings, file=self._sources.file or settings.file)


def _changed(old: Settings, new: Settings) -> Iterator[str]:
    yield from (key for key in NEED_RESTART if old.value_of(key) != new.value_of(key))
    if {chain.id for chain in old.enabled_chains} != {chain.id for chain in new.enabled_chains}:
        yield "chains"
    for chain_id in old.known_chains | new.known_chains:
        was, now = old.known_chains.get(chain_id), new.known_chains.get(chain_id)
        if was is None or now is None:
            yield f"chain.{chain_key(chain_id)}"
            continue
        for key, value in was:
            if key not in Listing.model_fields and value != getattr(now, key):
                yield f"chain.{chain_key(chain_id)}.{key}"


def _file_id(settings: Settings) -> str:
    """Computers that share a database may have different files at one path."""
    host = socket.gethostname() if settings.database_url else ""
    return hashlib.sha256(ascii((host, str(settings.sources.path))).encode()).hexdigest()[:16]
