"""One whole diagnosis. Chains go side by side; on each, only a few probes run at once."""

import asyncio
from collections.abc import Awaitable, Callable, Collection, Iterator, Mapping
from functools import partial
from pkgutil import resolve_name
from typing import TypeVar

import httpx

from planner import registry
from planner.chains.rpc.failover import node_of
from planner.config.catalog import Chain
from planner.config.settings import Settings, examine, unknown_venues
from planner.config.sources import Sources
from planner.diagnosis.endpoints import check_endpoints
from planner.diagnosis.network import proxy_findings
from planner.diagnosis.secrecy import hide, secrets_of
from planner.diagnosis.settings import setting_findings, setting_rows
from planner.diagnosis.store import check_store
from planner.errors import WetinkError
from planner.http.transport import http_client
from planner.interfaces.findings import Finding, Report, Setting
from planner.interfaces.probes import FamilyChecks, Probe, Site, not_run, run_probe
from planner.products.vaults.plug_ins.loading import load_adapter, origin
from planner.registry import VenueSpec

Row = TypeVar("Row", Finding, Setting)

# Public nodes limit their rate.
PROBES_AT_ONCE = 3


async def diagnose(environ: Mapping[str, str], progress: Callable[[str], None]) -> Report:
    settings, sources = examine(environ)
    async with http_client() as http:
        nodes = {chain.id: node_of(chain, http) for chain in settings.enabled_chains}
        for key, cause, advice in unknown_venues(settings):
            sources.blame(key, f"{cause}. {advice}")
        enabled = [spec for spec in registry.specs(settings.venues) if settings.is_on(spec.name)]
        about_venues = [*_plug_ins(enabled), *_without_a_chain(settings, enabled, http)]

        async def announced(name: str, work: Awaitable[list[Finding]]) -> list[Finding]:
            findings = await work
            progress(f"Checked {name}.")
            return findings

        parts = [("the store", check_store(settings, sources))]
        for node in nodes.values():
            peers = [peer for peer in settings.enabled_chains if peer is not node.chain]
            site = Site(node, peers, settings)
            parts.append((node.chain.name, _check_chain(site, enabled, http)))
        progress(f"Checking {', '.join(name for name, _ in parts)}.")
        results = await asyncio.gather(*(announced(*part) for part in parts))

    checks = [
        *setting_findings(sources),
        *proxy_findings(),
        *(finding for findings in results for finding in findings),
        *_left_out(settings, sources),
        *about_venues,
    ]
    secrets = secrets_of(sources)
    return Report(
        settings=tuple(_hidden(row, secrets) for row in setting_rows(settings, sources)),
        checks=tuple(_hidden(check, secrets) for check in checks),
    )


async def _check_chain(
    site: Site, venues: list[VenueSpec], http: httpx.AsyncClient
) -> list[Finding]:
    chain: Chain = site.chain
    checks: FamilyChecks = resolve_name(registry.families()[chain.family].checks)
    findings, reachable = await check_endpoints(chain, checks.abilities, http)
    obstacle = None if reachable else "no URL serves this chain"
    turns = asyncio.Semaphore(PROBES_AT_ONCE)

    async def run(probe: Probe) -> Finding:
        if obstacle and probe.needs_node:
            return not_run(chain.name, probe.name, obstacle)
        async with turns:
            return await run_probe(chain.name, probe)

    if checks.gateway:
        name, probe = checks.gateway
        findings.append(await run(Probe(name, partial(probe, site))))
        if findings[-1].status == "problem":
            obstacle = f"every read goes through {name}"
    probes = list(checks.probes(site))
    probes += [it for spec in venues if _serves(spec, chain) for it in spec.load("probes")(site)]
    return findings + await asyncio.gather(*map(run, probes))


def _serves(spec: VenueSpec, chain: Chain) -> bool:
    return chain.family in (spec.family, *spec.also_probes)


def _left_out(settings: Settings, sources: Sources) -> list[Finding]:
    if not settings.known_chains or sources.faults_under("chains"):
        return [not_run("Chains", "other chains", "the settings do not say which they are")]
    broken = dict.fromkeys(fault.key[1] for fault in sources.faults_under("chain"))
    return [
        not_run("Chains", f"chain {_key(chain_id)}", "its settings are malformed")
        for chain_id in broken
        if chain_id not in settings.known_chains
    ]


def _key(chain_id: object) -> str:
    return registry.chain_key(chain_id) if isinstance(chain_id, int) else str(chain_id)


def _plug_ins(venues: list[VenueSpec]) -> Iterator[Finding]:
    for spec in venues:
        if spec.entry_point is None:
            continue
        about = partial(Finding, section="Plug-ins", name=spec.name)
        try:
            load_adapter(spec.entry_point)
        except WetinkError as error:
            yield about(status="problem", detail=error.message, remedy=error.hint)
        else:
            yield about(status="ok", detail=f"It is loaded from {origin(spec.entry_point)}.")


def _without_a_chain(
    settings: Settings, venues: list[VenueSpec], http: httpx.AsyncClient
) -> Iterator[Finding]:
    """A venue that was asked for by name. It is on the chains on which it has a probe."""
    enabled = {chain.id for chain in settings.enabled_chains}
    for spec in venues:
        if not (spec.opt_in or spec.entry_point):
            continue
        chains = [
            chain
            for chain in settings.known_chains.values()
            if _serves(spec, chain)
            # Without its family's library, no probe can be loaded to say.
            and (
                registry.families()[chain.family].lack
                or any(spec.load("probes")(Site(node_of(chain, http), [], settings)))
            )
        ]
        about = partial(Finding, section="Chains", name=spec.name, status="problem")
        if not chains and spec.has_vaults:
            remedy = f'List one in a chain\'s `vaults`, with venue = "{spec.name}".'
            yield about(detail="It is switched on, but has no vault.", remedy=remedy)
        elif chains and enabled.isdisjoint(chain.id for chain in chains):
            remedy = f"Add {chains[0].name} to `chains`."
            yield about(detail="It is switched on, but its chain is not.", remedy=remedy)


def _hidden(row: Row, secrets: Collection[str]) -> Row:
    words = {name: hide(text, secrets) for name, text in row if isinstance(text, str)}
    return row.model_copy(update=words)
