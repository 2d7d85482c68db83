"""Linux namespaces, for programs that the network guard cannot reach and for the system's files."""

import shutil
import subprocess
from pathlib import Path

UNSHARE = ("unshare", "--map-root-user")
# A new network has one device, loopback, and it starts switched off.
ONLY_LOOPBACK = (
    *UNSHARE,
    "--net",
    "sh",
    "-c",
    'PATH="$PATH:/usr/sbin" ip link set lo up && exec "$@"',
    "sh",
)


def has_only_loopback():
    routes = Path("/proc/net/route").read_text().splitlines()[1:]
    routes += Path("/proc/net/ipv6_route").read_text().splitlines()
    return all("lo" in route.split() for route in routes)


def can_unshare(kind):
    if not shutil.which("unshare"):
        return False
    return (
        subprocess.run([*UNSHARE, kind, "true"], capture_output=True, check=False).returncode == 0
    )
