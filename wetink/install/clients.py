"""The MCP clients, and the shape of a server's entry in each."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from wetink.install import places
from wetink.install.places import Computer, Places

SERVER_NAME = "wetink"

Table = dict[str, Any]
Launch = Callable[[Sequence[str], Mapping[str, str]], Table]


def _plain(command: Sequence[str], variables: Mapping[str, str]) -> Table:
    return {"command": command[0], "args": list(command[1:]), "env": dict(variables)}


def _typed(command: Sequence[str], variables: Mapping[str, str]) -> Table:
    return {"type": "stdio"} | _plain(command, variables)


def _forwarding(command: Sequence[str], variables: Mapping[str, str]) -> Table:
    """Codex gives a server none of the shell's network settings unless the entry names them."""
    proxies = [f"{scheme}_proxy" for scheme in ("https", "http", "all", "no")]
    names = [*map(str.upper, proxies), *proxies, "SSL_CERT_FILE", "SSL_CERT_DIR"]
    return _plain(command, variables) | {"env_vars": names}


def _local(command: Sequence[str], variables: Mapping[str, str]) -> Table:
    return {"type": "local", "command": list(command), "environment": dict(variables)}


@dataclass(frozen=True)
class Client:
    title: str
    places: Callable[[Computer], Places]
    entry: Launch = _plain
    servers_key: str = "mcpServers"
    syntax: Literal["json", "toml"] = "json"


CLIENTS = {
    "claude-code": Client("Claude Code", places.claude_code, _typed),
    "claude-desktop": Client("Claude Desktop", places.claude_desktop),
    "cursor": Client("Cursor", places.cursor, _typed),
    "codex": Client("Codex", places.codex, _forwarding, servers_key="mcp_servers", syntax="toml"),
    "opencode": Client("OpenCode", places.opencode, _local, servers_key="mcp"),
    "windsurf": Client("Windsurf", places.windsurf),
    "cline": Client("Cline", places.cline),
    "gemini-cli": Client("Gemini CLI", places.gemini_cli),
    "vscode": Client("VS Code", places.vscode, _typed, servers_key="servers"),
}
