"""What to put in each client's config."""

from dataclasses import dataclass
from pathlib import Path

from planner.config.invocation import SERVER_COMMAND, path_variables
from planner.tools.instructions import Mode
from wetink.install import json_config, toml_config
from wetink.install.clients import CLIENTS, SERVER_NAME, Client, Table
from wetink.install.places import Computer

SYNTAXES = {"json": json_config, "toml": toml_config}


@dataclass(frozen=True)
class Snippet:
    client: str
    title: str
    # The client's config file on this computer.
    where: Path
    document: str


def snippets(
    mode: Mode, computer: Computer | None = None, server: str = SERVER_NAME
) -> list[Snippet]:
    computer = computer or Computer()
    return [
        Snippet(
            name,
            client.title,
            client.places(computer).config,
            SYNTAXES[client.syntax].merged("", additions(client, mode, computer, server)),
        )
        for name, client in CLIENTS.items()
    ]


def additions(client: Client, mode: Mode, computer: Computer, server: str) -> Table:
    variables = {"WETINK_MODE": mode, **path_variables(computer.environ)}
    return {client.servers_key: {server: client.entry(SERVER_COMMAND, variables)}}
