"""The RPC URLs in front of the sandbox's Solana ledger, each with faults of its own."""

import asyncio
import json
from dataclasses import dataclass
from random import Random

import httpx

from sandbox.solana.chain import LocalSolana
from sandbox.solana.node import Node
from sandbox.solana.server import respond
from scripts.stress.simulation.providers import HOSTS, Transport

MOST_SLOTS_BEHIND = 100
# Its index of addresses trails its ledger by so many slots.
INDEX_LAG = 100


@dataclass
class Provider:
    # The share of requests that are rate-limited, and of those that reach a backend that lags.
    busy: float = 0
    lagging: float = 0
    index_lag: int = 0
    stuck_at: int | None = None
    # It has no history before this slot.
    first_slot: int = 0
    # A method that it refuses, or "*" for a node that does not answer at all.
    refuses: str | None = None

    @classmethod
    def drawn(cls, random: Random, slot: int) -> "Provider":
        return cls(
            busy=random.choice([0, 0, 0.3, 1]),
            lagging=random.choice([0, 0.5]),
            index_lag=random.choice([0, INDEX_LAG]),
            stuck_at=random.choice([None, None, None, slot]),
            first_slot=random.choice([0, 0, 0, slot + 1]),
            refuses=random.choice([*[None] * 6, "getSignaturesForAddress", "getTransaction", "*"]),
        )


class SolanaProviders(Transport):
    def serve(self, ledger: LocalSolana, random: Random) -> None:
        self.ledger, self._random = ledger, random
        self.heal()

    def heal(self) -> None:
        self.by_host = {host: Provider() for host in HOSTS}

    def upset(self) -> None:
        first, second = (Provider.drawn(self._random, self.ledger.slot) for _ in HOSTS)
        alike = self._random.random() < 0.6
        self.by_host = dict(zip(HOSTS, (first, first if alike else second), strict=True))

    def lowest_slot(self, stale_seconds: int) -> int:
        """No answer that Wetink may take for fresh and whole lacks this slot."""
        slots = [self.ledger.slot]
        for each in self.by_host.values():
            behind = each.index_lag + MOST_SLOTS_BEHIND * bool(each.lagging)
            slots.append(self.ledger.slot - behind)
            at = each.stuck_at
            if at and self._clock() - self.ledger.time_of(at) <= 2 * stale_seconds:
                slots.append(at - behind)
        return min(slots)

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        self.on_request()
        provider, method = self.by_host[request.url.host], json.loads(request.content)["method"]
        if provider.refuses == "*":
            self.faults["silent"] += 1
            await asyncio.Event().wait()
        node = Node(self.ledger)
        node.first_slot, node.down = provider.first_slot, method == provider.refuses
        node.retry_after = 1 if self._random.random() < provider.busy else None
        slot = provider.stuck_at or self.ledger.slot
        if lags := self._random.random() < provider.lagging:
            slot -= self._random.randint(1, MOST_SLOTS_BEHIND)
        node.stuck_at = slot
        self.faults.update(
            lagging=lags, stuck=bool(provider.stuck_at), pruned=bool(provider.first_slot)
        )
        response = respond(node, request)
        if method != "getSignaturesForAddress" or not provider.index_lag or node.down:
            return response
        reply = response.json()
        if rows := reply.get("result"):
            reply["result"] = [row for row in rows if row["slot"] <= slot - provider.index_lag]
            self.faults["index behind"] += len(reply["result"]) < len(rows)
        return httpx.Response(response.status_code, json=reply)
