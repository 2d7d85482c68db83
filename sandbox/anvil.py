"""Find or install anvil, and run it. `python -m sandbox.anvil` installs it and prints its path."""

import platform
import re
import shutil
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from queue import Empty, SimpleQueue

from planner.errors import WetinkError
from sandbox.npm import node_modules

VERSION = "1.7.1"
KEPT_STATES = 1_500
START_TIMEOUT_SECONDS = 30
STOP_TIMEOUT_SECONDS = 5
LISTENING = re.compile(r"Listening on (127\.0\.0\.1:\d+)")
INSTALL_HINT = "Install Foundry from https://getfoundry.sh so that a working `anvil` is on PATH."


def find_anvil() -> Path:
    """anvil from PATH, else from Foundry's npm package."""
    if on_path := shutil.which("anvil"):
        return Path(on_path)
    machine = platform.machine().lower()
    architecture = {"x86_64": "amd64", "aarch64": "arm64"}.get(machine, machine)
    target = f"{sys.platform}-{architecture}"
    # Not the package's Node wrapper, which exits 0 on failure and outlives a kill.
    package = node_modules("@foundry-rs/anvil", VERSION) / "@foundry-rs" / f"anvil-{target}"
    binary = package / "bin" / ("anvil.exe" if sys.platform == "win32" else "anvil")
    if not binary.exists():
        raise WetinkError(
            "anvil_missing", f"Foundry's npm package gave no anvil for {target}.", INSTALL_HINT
        )
    return binary


@contextmanager
def run_anvil(chain_id: int) -> Iterator[str]:
    """Run an empty chain on loopback that mines each transaction at once, and yield its URL."""
    # With port 0 anvil picks the port itself, so two that start together cannot collide.
    command = [str(find_anvil()), "--host", "127.0.0.1", "--port", "0", "--chain-id", str(chain_id)]
    # Otherwise anvil writes old states to the home folder, and leaves gigabytes there.
    command += ["--prune-history", str(KEPT_STATES)]
    try:
        process = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        )
    except OSError as error:
        raise _start_failure(str(error)) from error

    started: SimpleQueue[str | WetinkError] = SimpleQueue()
    reader = threading.Thread(target=_read_output, args=(process.stdout, started), daemon=True)
    with process:
        try:
            reader.start()
            yield _wait_for_url(started)
        finally:
            _stop(process)
            reader.join(STOP_TIMEOUT_SECONDS)


def _read_output(lines: Iterable[str], started: SimpleQueue[str | WetinkError]) -> None:
    """Report the URL, then keep reading: anvil would block on a full pipe."""
    last_lines: deque[str] = deque(maxlen=3)
    for line in lines:
        last_lines.append(line.strip())
        if listening := LISTENING.match(line):
            started.put(f"http://{listening[1]}")
    started.put(_start_failure(" ".join(last_lines).strip() or "it exited without a word"))


def _wait_for_url(started: SimpleQueue[str | WetinkError]) -> str:
    try:
        outcome = started.get(timeout=START_TIMEOUT_SECONDS)
    except Empty:
        raise _start_failure(f"it was not listening after {START_TIMEOUT_SECONDS} s") from None
    if isinstance(outcome, WetinkError):
        raise outcome
    return outcome


def _start_failure(reason: str) -> WetinkError:
    return WetinkError("anvil_failed", f"anvil did not start: {reason}", INSTALL_HINT)


def _stop(process: subprocess.Popen[str]) -> None:
    process.terminate()
    try:
        process.wait(STOP_TIMEOUT_SECONDS)
    except subprocess.TimeoutExpired:
        process.kill()


if __name__ == "__main__":
    try:
        sys.stdout.write(f"{find_anvil()}\n")
    except WetinkError as failure:
        sys.exit(f"{failure.message} {failure.hint}")
