"""Downloads what tests/clients needs, then runs it where only loopback can be reached."""

import subprocess
import sys

from tests.clients import packages
from tests.clients.programs import PROGRAMS
from tests.support.namespaces import ONLY_LOOPBACK, can_unshare

FILES = [f"tests/clients/{name}.py" for name in ("coding_agents", "installs", "firefox")]

if __name__ == "__main__":
    if not can_unshare("--net"):
        sys.exit("These tests need Linux, and permission to run `unshare --map-root-user --net`.")
    for program in PROGRAMS.values():
        program.path()
    packages.mcpb_modules()
    packages.fill_cache()
    tests = [sys.executable, "-m", "pytest", *FILES, *sys.argv[1:]]
    sys.exit(subprocess.call([*ONLY_LOOPBACK, *tests]))
