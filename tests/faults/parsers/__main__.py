"""`python -m tests.faults.parsers [ROUNDS [SEED [NAME...]]]`. It exits with 1 on any fault."""

import faulthandler
import resource
import signal
import sys
import time
import traceback
from importlib import import_module
from pathlib import Path
from random import Random

from planner.errors import WetinkError
from tests.faults.parsers.damage import damaged
from tests.faults.parsers.target import TARGETS
from tests.support import network_guard

ROUNDS = 600
# Processor time, so that a busy machine fails nothing.
CASE_SECONDS = 1.0
ROUND_SECONDS = 0.1
MORE_BYTES = 128 * 2**20
LONGEST_MESSAGE = 1_000
PRODUCT = tuple(str(Path(__file__).parents[3] / it) for it in ("planner", "webapp", "wetink"))


class TooSlow(BaseException):
    """Not an `Exception`, which a parser might take for bad input."""


def fault_in(target, value, *, must_take=False):
    arguments = value if isinstance(value, tuple) else (value,)
    signal.setitimer(signal.ITIMER_PROF, CASE_SECONDS)
    try:
        try:
            if target.parse(*arguments) is None and must_take:
                return "it made nothing of a sample"
        except target.refusals as error:
            if must_take:
                raise
            # Half of a surrogate pair could not be sent on.
            if (
                isinstance(error, WetinkError)
                and not 0 < len(error.message.encode()) < LONGEST_MESSAGE
            ):
                return f"a message of {len(error.message)} characters"
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
    except (Exception, TooSlow) as error:
        frames = traceback.extract_tb(error.__traceback__)
        ours = [it for it in frames if it.filename.startswith(PRODUCT)]
        last = (ours or frames)[-1]
        return f"{type(error).__name__} at {last.filename}:{last.lineno}"
    return None


def faults_of(name, rounds, seed):
    """Each kind of fault once, with the shortest input that gave it."""
    target, random, found = TARGETS[name], Random(f"{seed} {name}"), {}
    drawn = (
        damaged(random.choice(target.samples), random) for _ in range(int(rounds * target.share))
    )
    for values, must_take in ((target.samples, True), (target.hard, False), (drawn, False)):
        for value in values:
            if fault := fault_in(target, value, must_take=must_take):
                found[fault] = min(found.get(fault, ascii(value)), ascii(value), key=len)
    return found


def limit(rounds):
    def _too_slow(*_):
        raise TooSlow

    signal.signal(signal.SIGPROF, _too_slow)
    # A loop in C hears no signal of Python's. This ends the process, and shows where it was.
    seconds = int(time.process_time() + 30 + rounds * ROUND_SECONDS)
    faulthandler.register(signal.SIGXCPU, chain=True)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds + 1))
    # Only Linux holds a process to a limit on its memory.
    if sys.platform == "linux":
        # A parser's first use loads its code and starts the store's thread.
        for target in TARGETS.values():
            fault_in(target, target.samples[0])
        mapped = int(Path("/proc/self/statm").read_text().split()[5]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_DATA, (mapped + MORE_BYTES,) * 2)


def main(rounds=ROUNDS, seed=1, *names):
    limit(int(rounds))
    faults = 0
    for name in names or TARGETS:
        began = time.process_time()
        found = faults_of(name, int(rounds), seed)
        sys.stdout.write(f"{name}: {len(found)} faults, {time.process_time() - began:.1f} s\n")
        for fault, value in found.items():
            sys.stdout.write(f"  {fault}, from {value[:400]}\n")
        sys.stdout.flush()
        faults += len(found)
    return int(faults > 0)


if __name__ == "__main__":
    network_guard.install()
    for module in ("typed", "chains", "services", "signing_in", "files"):
        import_module(f"{__package__}.{module}")
    sys.exit(main(*sys.argv[1:]))
