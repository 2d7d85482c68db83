"""Each RPC URL on its own, since failover would hide the one that is broken."""

import asyncio
from collections.abc import Mapping
from functools import partial
from typing import Any

import httpx

from planner.chains.rpc.failover import FailoverNode, NodeError, node_of
from planner.config.catalog import Chain
from planner.errors import WetinkError
from planner.interfaces.findings import Finding
from planner.interfaces.probes import Ability, Probe, node_cause, node_remedy, not_run, run_probe

# How a node's refusal says that the URL is another chain's.
WRONG_CHAIN = ("serves chain", "serves another network")


async def check_endpoints(
    chain: Chain, abilities: Mapping[str, Ability], http: httpx.AsyncClient
) -> tuple[list[Finding], bool]:
    """The findings, and whether any URL serves this chain."""
    nodes = [node_of(chain.model_copy(update={"rpc": (url,)}), http) for url in chain.rpc]
    results = await asyncio.gather(*(_examine(it, n, abilities) for n, it in enumerate(nodes, 1)))
    served = {key for each in results for key, found in each.items() if found.status == "ok"}
    findings = []
    for result in results:
        for ability, found in result.items():
            # A wrong chain is a mistake in the settings, whatever stands behind it.
            covered = ability in served and not any(it in found.detail for it in WRONG_CHAIN)
            if found.status in ("problem", "warning") and covered:
                softer = {"status": "warning", "remedy": "None needed: another URL stands in."}
                findings.append(found.model_copy(update=softer))
            else:
                findings.append(found)
    return findings, next(iter(abilities)) in served


async def _examine(
    node: FailoverNode[Any], position: int, abilities: Mapping[str, Ability]
) -> dict[str, Finding]:
    section, label = node.chain.name, f"RPC {position} {node.chain.rpc[0].host}"
    found: dict[str, Finding] = {}
    for ability, ask in abilities.items():
        name = f"{label}: {ability}"
        if found and next(iter(found.values())).status == "problem":
            found[ability] = not_run(section, name, "this URL does not serve the chain")
        else:
            found[ability] = await run_probe(section, Probe(name, partial(_plainly, ask, node)))
    return found


async def _plainly(ask: Ability, node: FailoverNode[Any]) -> str:
    try:
        return await ask(node)
    except NodeError as error:
        remedy = error.hint if error.blocked else node_remedy(node)
        raise WetinkError(error.code, node_cause(error), remedy) from error
