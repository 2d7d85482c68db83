"""Installs the coding agents, then runs their tests where nothing but loopback can be reached."""

import subprocess
import sys

from tests.clients.programs import PROGRAMS
from tests.support.namespaces import ONLY_LOOPBACK, can_unshare

if __name__ == "__main__":
    if not can_unshare("--net"):
        sys.exit("These tests need Linux, and permission to run `unshare --map-root-user --net`.")
    for program in PROGRAMS.values():
        program.path()
    tests = [sys.executable, "-m", "pytest", "tests/clients/coding_agents.py", *sys.argv[1:]]
    sys.exit(subprocess.call([*ONLY_LOOPBACK, *tests]))
