"""`make stress`: simulated histories, then a storm on a sandbox of its own. Prints the figures."""

import asyncio
import os
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from sandbox.world import start_sandbox
from scripts.stress.simulation.run import SOLANA_EVERY, Outcome, simulate
from scripts.stress.storm import Report, Storm
from tests.support import network_guard
from tests.support.postgres import running_postgres
from tests.support.worlds import keep_services_on_loopback

MOST_SHOWN = 5
BATCH = 250
# For starting, and for the last look at each plan.
JUDGING_SECONDS = 600


class Store(StrEnum):
    sqlite = "sqlite"
    postgres = "postgres"


def main(
    histories: Annotated[int, typer.Option(min=0)] = 10_000,
    plans: Annotated[int, typer.Option(min=0, max=2_000, help="In the storm.")] = 200,
    kills: Annotated[int, typer.Option(min=0)] = 20,
    store: Annotated[Store | None, typer.Option(help="Without it, each takes half.")] = None,
    seed: Annotated[int, typer.Option(min=1, help="The storm's, and the first history's.")] = 1,
    minutes: Annotated[float, typer.Option(help="Fail if any part takes longer.")] = 30,
) -> None:
    network_guard.install()
    on_solana = range(-seed, -seed - histories // SOLANA_EVERY, -1)
    passed = not histories or _simulation(range(seed, seed + histories), minutes)
    passed &= not on_solana or _simulation(on_solana, minutes)
    stores = [store] if store else list(Store)
    for number, each in enumerate(stores):
        share, killed = (len(range(number, it, len(stores))) for it in (plans, kills))
        passed &= not share or _storm(each, share, killed, seed + number, minutes)
    if strayed := network_guard.take_attempts():
        print("Tried to reach beyond loopback:", *strayed, sep="\n  ")
    raise typer.Exit(0 if passed and not strayed else 1)


def _simulation(seeds: range, minutes: float) -> bool:
    began, workers = time.monotonic(), os.cpu_count() or 1
    outcomes: list[Outcome] = []
    broken: dict[int, list[str]] = {}
    batches = [seeds[at : at + BATCH] for at in range(0, len(seeds), BATCH)]
    with ProcessPoolExecutor(workers) as pool:
        for outcome in pool.map(simulate, batches):
            outcomes.append(outcome)
            broken |= outcome.broken
            for seed, lines in outcome.broken.items():
                shown = lines if len(broken) <= MOST_SHOWN else lines[:1]
                print(f"Seed {seed}:", *shown, sep="\n  ", flush=True)
    seconds, where = time.monotonic() - began, " on Solana" * (seeds[0] < 0)
    print(f"{len(seeds):,} histories{where} from seed {seeds[0]}, {seconds:.0f} s")
    _print_rows(
        {
            "Events": _tally(sum((each.tally for each in outcomes), Counter())),
            "Node faults": _tally(sum((each.faults for each in outcomes), Counter())),
            "End states": _tally(sum((each.ends for each in outcomes), Counter())),
            "Promises broken": _tally(Counter(lines[0] for lines in broken.values())),
        }
    )
    return not broken and seconds <= minutes * 60


def _storm(store: Store, plans: int, kills: int, seed: int, minutes: float) -> bool:
    began = time.monotonic()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="wetink-stress-")))
        world = stack.enter_context(start_sandbox(folder, stage_seconds=0))
        keep_services_on_loopback(world)
        url = stack.enter_context(running_postgres()).new_database() if store == "postgres" else ""
        storm = Storm(world, folder, seed, url)
        running = storm.run(plans, kills, minutes * 60)
        report = asyncio.run(asyncio.wait_for(running, minutes * 60 + JUDGING_SECONDS))
    print(report.logs, end="")
    print(f"{plans} plans on {store}, seed {seed}, {time.monotonic() - began:.0f} s")
    _print_figures(report)
    return report.verdict.passed and not (report.crashes or report.unfinished)


def _print_figures(report: Report) -> None:
    verdict = report.verdict
    rows = {
        "Plans": _tally(report.plans),
        "Kills": _tally(report.kills),
        "Node faults": _tally(report.faults),
        "Wallet prompts": _tally(report.wallet),
        "Batches sent": report.batches,
        "Outages and refusals": _tally(report.refusals),
        "Requests left to lapse": report.lapsed,
        "Requests released": report.released,
        "Transactions mined": verdict.transactions,
        "End states": _tally(report.ends),
        "Out of time": "; ".join([str(len(report.unfinished)), *report.unfinished[:MOST_SHOWN]]),
        "Crashes": report.crashes,
        "Plans lost": _named(verdict.lost),
        "Steps sent twice": _named(verdict.sent_twice),
        "Plans that overspent": _named(verdict.overspent),
        "False confirmations": _named(verdict.falsely_confirmed),
    }
    _print_rows(rows)


def _print_rows(rows: dict[str, object]) -> None:
    for name, figure in rows.items():
        print(f"{name:24}{figure}")


def _tally(counts: Counter[str]) -> str:
    parts = ", ".join(f"{name} {count}" for name, count in counts.most_common())
    return f"{counts.total()} ({parts})" if parts else "0"


def _named(plan_ids: list[str]) -> str:
    return " ".join([str(len(plan_ids)), *plan_ids])


if __name__ == "__main__":
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
    app.command()(main)
    app()
