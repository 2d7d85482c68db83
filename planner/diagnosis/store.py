"""The store, opened as a start would open it, and what the processes that share it report."""

import asyncio
from contextlib import aclosing
from dataclasses import replace
from functools import partial

from planner.config.notices import Notice
from planner.config.settings import Settings
from planner.config.sources import Sources
from planner.context import Context
from planner.diagnosis.secrecy import hide, passwords_of
from planner.interfaces.findings import Finding
from planner.interfaces.probes import Probe, not_run, run_probe

SECTION = "Store"


async def check_store(settings: Settings, sources: Sources) -> list[Finding]:
    if any(sources.faults_under(key) for key in ("config", "state_dir", "database_url")):
        return [not_run(SECTION, "store", "the settings do not say where it is")]
    notices: list[Notice] = []
    found = await run_probe(SECTION, Probe("store", partial(_open, settings, notices)))
    if found.status != "ok":
        found = found.model_copy(update={"detail": hide(found.detail, passwords_of(sources))})
    if sources.faults and sources.written:
        # The settings' own findings say what is wrong with this file.
        notices = [each for each in notices if str(sources.file) not in each.message]
    return [found, *map(_finding, notices)]


async def _open(settings: Settings, notices: list[Notice]) -> str:
    # A fault is reported with the settings, and must not keep the store shut.
    sound, bare = not settings.sources.faults, Sources(None, {})
    if not sound:
        settings = replace(settings, venues=None, known_chains={}, enabled_chains=(), sources=bare)
    async with aclosing(await asyncio.to_thread(Context, settings)) as context:
        await context.key_values.seal_key()
        owner = None if settings.oauth else await context.owner()
        if sound:
            await context.config.share()
        notices += await context.config.notices("operator")
    wallet = f"The wallet is {owner}." if owner else "No wallet is linked yet."
    if settings.oauth:
        wallet = "Each person who signs in has an account in it."
    return f"It opens, reads and writes. {wallet}"


def _finding(notice: Notice) -> Finding:
    is_broken = notice.code == "config_broken"
    return Finding(
        section="Processes",
        name="config" if is_broken else "restart",
        status="problem" if is_broken else "warning",
        detail=notice.message,
        remedy=notice.remedy,
    )
