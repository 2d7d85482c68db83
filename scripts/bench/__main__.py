"""`make bench`: measures each figure in docs/performance.md, on loopback, and prints the table."""

import argparse
import asyncio
import compileall
import os
import platform
import re
import sys
import tempfile
import time
from pathlib import Path

from sandbox.world import start_sandbox
from scripts.bench import (
    earnings,
    hosted,
    jobs,
    page,
    prepare,
    recent,
    route,
    scale,
    sizes,
    sleep,
    start,
    waiting,
    watches,
)
from scripts.bench.rig import Rig
from tests.support import network_guard
from tests.support.worlds import keep_services_on_loopback, restored

ROWS = {
    row.__name__.rpartition(".")[2]: row
    for row in (
        prepare,
        route,
        start,
        waiting,
        sleep,
        page,
        sizes,
        jobs,
        scale,
        recent,
        earnings,
        watches,
        hosted,
    )
}
SOURCE = ("planner", "sandbox", "webapp", "wetink")


async def measure(names: list[str], scratch: Path) -> None:
    print("| Figure | Target | Measured | Met |\n|---|---|---|---|")
    with start_sandbox(scratch, [31337]) as sandbox:
        keep_services_on_loopback(sandbox)
        for name in names:
            began = time.monotonic()
            with restored(sandbox.chains[0]):
                figures = await ROWS[name].measure(Rig(sandbox, scratch / name))
            for each in figures:
                met = "yes" if each.met else "no"
                print(f"| {each.name} | {each.target} | {each.measured} | {met} |", flush=True)
            print(f"{name} took {time.monotonic() - began:.0f} s", file=sys.stderr)


def hardware() -> str:
    about = Path("/proc/cpuinfo")
    model = about.exists() and re.search(r"model name\s*: (.*)", about.read_text())
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    return (
        f"{model[1] if model else platform.machine()}, {os.cpu_count()} cores, {memory:.0f} GiB, "
        f"{platform.system()}, Python {platform.python_version()}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="make bench", description=__doc__)
    parser.add_argument("rows", nargs="*", help=f"any of {', '.join(ROWS)}; all by default")
    names = parser.parse_args().rows or list(ROWS)
    if unknown := set(names) - set(ROWS):
        parser.error(f"There is no row {min(unknown)}. Choose from: {', '.join(ROWS)}.")

    network_guard.install()
    os.environ["NO_PROXY"] = os.environ["no_proxy"] = "*"
    for folder in SOURCE:
        compileall.compile_dir(folder, quiet=1)
    load = os.getloadavg()[0]
    with tempfile.TemporaryDirectory(prefix="wetink-bench-") as scratch:
        asyncio.run(measure(names, Path(scratch)))
    if attempts := network_guard.take_attempts():
        sys.exit("\n  ".join(["Tried to reach beyond loopback:", *attempts]))
    print(f"\n{hardware()}. Load average {load:.1f} before, {os.getloadavg()[0]:.1f} after.")


if __name__ == "__main__":
    main()
