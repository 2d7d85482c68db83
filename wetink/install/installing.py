"""Puts Wetink's entry into a client's config, and the skills into its skills folder."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any

from planner.errors import WetinkError
from planner.tools.instructions import Mode
from wetink.install import files
from wetink.install.clients import Client, Table
from wetink.install.places import Computer
from wetink.install.skill_files import skill_files
from wetink.install.snippets import SYNTAXES, additions

BYTE_ORDER_MARK = "\ufeff"
# An entry with one of these reaches its server some other way, and would ignore a command.
OTHER_TRANSPORTS = {"url", "httpUrl", "serverUrl", "transport"}
HINT = "Mend it and run this again, or leave out --write and paste the snippet yourself."


def install(client: Client, mode: Mode, computer: Computer, server: str) -> Iterator[str]:
    """Yields a sentence for each thing as it is done."""
    places = client.places(computer)
    with refusing(places.config, HINT):
        before = files.read(places.config).decode()
        text = before.removeprefix(BYTE_ORDER_MARK)
        after, entry = _with_entry(client, text, additions(client, mode, computer, server), server)
        yield _write(places.config, before.removesuffix(text) + after)
    if entry.get("disabled") is True or entry.get("enabled") is False:
        yield f"The {server} entry is still switched off: switch it on in {client.title}."
    if places.skills:
        for file, text in skill_files(places.skills).items():
            with refusing(file, HINT):
                yield _write(file, text)


def _with_entry(client: Client, text: str, new: Table, server: str) -> tuple[str, Table]:
    syntax = SYNTAXES[client.syntax]
    existing = syntax.parse(text)
    path = _entry_path(existing, client.servers_key, server)
    if path[1:-1] == ("servers",):
        new = {client.servers_key: {"servers": new[client.servers_key]}}
    _keep_forwarded(existing, new, path)
    expected = _overlaid(existing, new, "its top level")
    entry: Table = reduce(getitem, path, expected)
    if OTHER_TRANSPORTS & entry.keys():
        raise ValueError(f"its {server} entry has a URL or a transport of its own")
    after = syntax.merged(text, new)
    if syntax.parse(after) != expected:
        raise ValueError("its layout cannot be edited without changing another setting")
    return after, entry


def _entry_path(existing: Any, key: str, server: str) -> tuple[str, ...]:
    """OpenCode 2 also reads `mcp.servers`, where an entry wins over one directly in `mcp`."""
    with suppress(KeyError, TypeError):
        if key == "mcp" and server in existing[key]["servers"]:
            return key, "servers", server
    return key, server


def _keep_forwarded(existing: Any, new: Table, path: tuple[str, ...]) -> None:
    """The variables that the user has Codex pass on stay beside ours."""
    with suppress(KeyError, TypeError):
        theirs, entry = reduce(getitem, path, existing)["env_vars"], reduce(getitem, path, new)
        entry["env_vars"] = theirs + [name for name in entry["env_vars"] if name not in theirs]


def _overlaid(existing: Any, new: Table, place: str) -> Table:
    if not isinstance(existing, dict):
        raise ValueError(f"{place} should be a table of names and values")
    return existing | {
        key: _overlaid(existing.get(key, {}), value, key) if isinstance(value, dict) else value
        for key, value in new.items()
    }


def _write(file: Path, text: str) -> str:
    if files.read(file) == text.encode():
        return f"{file} is up to date."
    backup = files.replace(file, text.encode())
    return f"Updated {file}; the old one is {backup.name}." if backup else f"Created {file}."


@contextmanager
def refusing(file: Path, hint: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, RecursionError) as error:
        if isinstance(error, UnicodeError):
            cause = "it is not UTF-8"
        else:
            cause = getattr(error, "strerror", None) or str(error)
        raise WetinkError("client_config", f"{file} was left as it is: {cause}.", hint) from error
