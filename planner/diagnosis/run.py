"""One whole diagnosis. Chains go side by side; on each, only a few probes run at once."""

import asyncio
from collections.abc import Awaitable, Callable, Collection, Mapping
from functools import partial
from typing import TypeVar

import httpx

from planner import registry
from planner.chains.evm.rpc.node import Node
from planner.config.catalog import Chain
from planner.config.settings import Settings, examine
from planner.config.sources import Sources
from planner.diagnosis import contracts
from planner.diagnosis.endpoints import check_endpoints
from planner.diagnosis.network import proxy_findings
from planner.diagnosis.secrecy import hide, secrets_of
from planner.diagnosis.settings import blame_venues, setting_findings, setting_rows
from planner.diagnosis.store import check_store
from planner.http.transport import http_client
from planner.interfaces.findings import Finding, Report, Setting
from planner.interfaces.probes import Probe, Probes, Site, not_run, run_probe
from planner.venues.polymarket.contracts import serves

Row = TypeVar("Row", Finding, Setting)

# Public nodes limit their rate.
PROBES_AT_ONCE = 3


async def diagnose(environ: Mapping[str, str], progress: Callable[[str], None]) -> Report:
    settings, sources = examine(environ)
    async with http_client() as http:
        nodes = {chain.id: Node(chain, http) for chain in settings.enabled_chains}
        venues = registry.names()
        blame_venues(settings, sources, venues, registry.names("vaults"))
        enabled = [name for name in venues if settings.is_on(name)]

        async def announced(name: str, work: Awaitable[list[Finding]]) -> list[Finding]:
            findings = await work
            progress(f"Checked {name}.")
            return findings

        parts = [("the store", check_store(settings, sources))]
        for node in nodes.values():
            site = Site(node, [peer for peer in settings.enabled_chains if peer is not node.chain])
            parts.append((node.chain.name, _check_chain(site, enabled, http)))
        progress(f"Checking {', '.join(name for name, _ in parts)}.")
        results = await asyncio.gather(*(announced(*part) for part in parts))

    checks = [
        *setting_findings(sources),
        *proxy_findings(),
        *(finding for findings in results for finding in findings),
        *_left_out(settings, sources),
        *_without_a_chain(settings),
    ]
    secrets = secrets_of(sources)
    return Report(
        settings=tuple(_hidden(row, secrets) for row in setting_rows(settings, sources)),
        checks=tuple(_hidden(check, secrets) for check in checks),
    )


async def _check_chain(site: Site, venues: list[str], http: httpx.AsyncClient) -> list[Finding]:
    chain: Chain = site.chain
    findings, reachable = await check_endpoints(chain, http)
    obstacle = None if reachable else "no URL serves this chain"
    turns = asyncio.Semaphore(PROBES_AT_ONCE)

    async def run(probe: Probe) -> Finding:
        if obstacle and probe.needs_node:
            return not_run(chain.name, probe.name, obstacle)
        async with turns:
            return await run_probe(chain.name, probe)

    findings.append(await run(Probe("Multicall3", partial(contracts.multicall, site))))
    if findings[-1].status == "problem":
        obstacle = "every read goes through Multicall3"
    probes = list(contracts.probes(site))
    venue_probes: dict[str, Probes] = registry.hooks("probes")
    probes += [probe for name in venues for probe in venue_probes[name](site)]
    return findings + await asyncio.gather(*map(run, probes))


def _left_out(settings: Settings, sources: Sources) -> list[Finding]:
    if not settings.known_chains or sources.faults_under("chains"):
        return [not_run("Chains", "other chains", "the settings do not say which they are")]
    broken = dict.fromkeys(fault.key[1] for fault in sources.faults_under("chain"))
    return [
        not_run("Chains", f"chain {chain_id}", "its settings are malformed")
        for chain_id in broken
        if chain_id not in settings.known_chains
    ]


def _without_a_chain(settings: Settings) -> list[Finding]:
    if not settings.is_on("polymarket") or any(map(serves, settings.enabled_chains)):
        return []
    detail, remedy = "It is switched on, but its chain is not.", "Add Polygon to `chains`."
    return [
        Finding(section="Chains", name="polymarket", status="problem", detail=detail, remedy=remedy)
    ]


def _hidden(row: Row, secrets: Collection[str]) -> Row:
    words = {name: hide(text, secrets) for name, text in row if isinstance(text, str)}
    return row.model_copy(update=words)
