"""Where the user's browser finds the pages."""

import shlex
import socket
import zlib
from dataclasses import dataclass

from planner.config.settings import Settings

HOST = "127.0.0.1"
USUAL_PORT = 8737
# Far from the usual port, and below those that systems hand out for outgoing connections.
SSH_PORTS = range(20_000, 30_000)
USUAL_SSH_PORT = 22


@dataclass(frozen=True)
class PageOrigin:
    origin: str
    # What the user must run on their own computer before a link will open.
    ssh_command: str | None = None


def first_port(settings: Settings) -> int:
    """Over SSH the user's own computer may have a Wetink too, or tunnels to several."""
    if settings.ssh is None:
        return USUAL_PORT
    name = f"{socket.gethostname()}:{settings.state_dir}"
    return SSH_PORTS[zlib.crc32(ascii(name).encode()) % len(SSH_PORTS)]


def page_origin_for(settings: Settings, port: int) -> PageOrigin:
    login = settings.ssh
    if settings.public_url or login is None:
        return PageOrigin(settings.public_url or f"http://{HOST}:{port}")
    # The folder may have been given the usual port at this machine's own keyboard.
    near = first_port(settings) if port == USUAL_PORT else port
    words = ["ssh", "-L", f"{near}:{HOST}:{port}", "-N"]
    words += ["-p", str(login.port)] if login.port != USUAL_SSH_PORT else []
    words.append(f"{login.user}@{login.address}" if login.user else login.address)
    return PageOrigin(f"http://{HOST}:{near}", shlex.join(words))
