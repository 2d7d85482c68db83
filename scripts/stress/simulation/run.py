"""Runs histories by their seeds, in one process."""

import asyncio
import tempfile
from collections import Counter
from collections.abc import Iterable
from contextlib import aclosing
from dataclasses import dataclass, field
from pathlib import Path

from scripts.stress.simulation.clock import VirtualLoop
from scripts.stress.simulation.history import History
from scripts.stress.simulation.oracle import BrokenPromiseError
from scripts.stress.simulation.route_history import RouteHistory
from scripts.stress.simulation.solana_history import SolanaHistory
from scripts.stress.simulation.world import World

# Where there is one, a folder in memory spares the store its waits for the disk.
IN_MEMORY = Path("/dev/shm")  # noqa: S108
# One seed in so many is a history of routes, which costs more than another.
ROUTE_EVERY = 7
# A seed below zero is a history on Solana. A run has one of those for so many others.
SOLANA_EVERY = 5


@dataclass
class Outcome:
    tally: Counter[str] = field(default_factory=Counter)
    ends: Counter[str] = field(default_factory=Counter)
    faults: Counter[str] = field(default_factory=Counter)
    # By seed: the promise that was broken, and then the history that broke it.
    broken: dict[int, list[str]] = field(default_factory=dict)


def simulate(seeds: Iterable[int]) -> Outcome:
    with (
        tempfile.TemporaryDirectory(dir=IN_MEMORY if IN_MEMORY.is_dir() else None) as folder,
        asyncio.Runner(loop_factory=VirtualLoop) as runner,
    ):
        return runner.run(_simulate(seeds, Path(folder)))


async def _simulate(seeds: Iterable[int], folder: Path) -> Outcome:
    world, outcome = World(folder), Outcome()
    async with aclosing(world.context):
        for seed in seeds:
            on_evm = History if seed % ROUTE_EVERY else RouteHistory
            history = (SolanaHistory if seed < 0 else on_evm)(world, seed)
            try:
                await history.run()
            except BrokenPromiseError as error:
                outcome.broken[seed] = [str(error), *history.log]
            outcome.tally += history.tally
            outcome.ends += history.ends
            await world.clear()
    outcome.faults = sum((each.faults for each in world.transports), Counter())
    return outcome
