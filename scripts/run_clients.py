"""Installs the coding agents, then runs them and Firefox where only loopback can be reached."""

import subprocess
import sys

from tests.clients.programs import PROGRAMS
from tests.support.namespaces import ONLY_LOOPBACK, can_unshare

FILES = ("tests/clients/coding_agents.py", "tests/clients/firefox.py")

if __name__ == "__main__":
    if not can_unshare("--net"):
        sys.exit("These tests need Linux, and permission to run `unshare --map-root-user --net`.")
    for program in PROGRAMS.values():
        program.path()
    tests = [sys.executable, "-m", "pytest", *FILES, *sys.argv[1:]]
    sys.exit(subprocess.call([*ONLY_LOOPBACK, *tests]))
