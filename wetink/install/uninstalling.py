"""Takes Wetink's entries out of a client's config, and its skills out of the skills folder."""

from collections.abc import Iterator
from contextlib import suppress
from functools import reduce
from operator import getitem
from os.path import realpath
from pathlib import Path
from typing import Any

from planner.config.invocation import SERVER_COMMAND
from wetink.install import files
from wetink.install.clients import CLIENTS, SERVER_NAME, Client, Table
from wetink.install.installing import BYTE_ORDER_MARK, refusing
from wetink.install.places import Computer
from wetink.install.skill_files import skill_files
from wetink.install.snippets import SYNTAXES

HINT = "Mend it and run this again, or take Wetink out of it yourself."


def uninstall(
    client: Client, computer: Computer, server: str | None, removed: list[Table]
) -> Iterator[str]:
    """Yields a sentence for each thing as it is done, and adds each entry to `removed`."""
    places, syntax = client.places(computer), SYNTAXES[client.syntax]
    with refusing(places.config, HINT):
        before = files.read(places.config).decode()
        text = after = before.removeprefix(BYTE_ORDER_MARK)
        entries = _entries(syntax.parse(text), client.servers_key)
        asked = [path for path in entries if server in (None, path[-1])]
        going = [path for path in asked if _is_ours(entries[path])]
        for path in going:
            after = _without(client, after, path)
        if going:
            backup = files.replace(places.config, (before.removesuffix(text) + after).encode())
            removed += [entries[path] for path in going]
            names = " and ".join(path[-1] for path in going)
            yield f"Removed {names} from {places.config}; the old one is {backup and backup.name}."
    for path in asked:
        if path not in going and (server or SERVER_NAME in path[-1].lower()):
            yield f"Its {path[-1]} entry was left: `wetink install` did not write it."
    if places.skills and (going or server is None) and not _in_use(places.skills, computer):
        yield from _remove_skills(places.skills)


def _entries(document: Any, key: str) -> dict[tuple[str, ...], Table]:
    """Each server, by the keys that lead to it. OpenCode 2 has a second table of them."""
    entries: dict[tuple[str, ...], Table] = {}
    for path in [(key,), (key, "servers")] if key == "mcp" else [(key,)]:
        with suppress(AttributeError, KeyError, TypeError):
            servers = reduce(getitem, path, document).items()
            entries |= {(*path, name): it for name, it in servers if isinstance(it, dict)}
    return entries


def _is_ours(entry: Table) -> bool:
    """With any Python, since the one that wrote the entry may have been moved or replaced."""
    command = entry.get("command")
    return (command[1:] if isinstance(command, list) else entry.get("args")) == SERVER_COMMAND[1:]


def _in_use(skills: Path, computer: Computer) -> bool:
    """Skills serve any Wetink, hosted or not, in each client whose folder links to this one."""
    for client in CLIENTS.values():
        places = client.places(computer)
        if places.skills and realpath(places.skills) == realpath(skills):
            with suppress(OSError, ValueError):
                document = SYNTAXES[client.syntax].parse(places.config.read_text("utf-8-sig"))
                for path, entry in _entries(document, client.servers_key).items():
                    if _is_ours(entry) or SERVER_NAME in path[-1].lower():
                        return True
    return False


def _without(client: Client, text: str, path: tuple[str, ...]) -> str:
    syntax = SYNTAXES[client.syntax]
    expected = syntax.parse(text)
    del reduce(getitem, path[:-1], expected)[path[-1]]
    after: str = syntax.without(text, path)
    # TOML's table of servers goes with its last one.
    if {path[0]: {}} | syntax.parse(after) != expected:
        raise ValueError("its layout cannot be edited without changing another setting")
    return after


def _remove_skills(folder: Path) -> Iterator[str]:
    any_removed = False
    for file, text in skill_files(folder).items():
        with refusing(file, HINT):
            if file.is_symlink():
                yield f"{file} was left: it is a link, which `wetink install` did not make."
            elif file.exists():
                if file.read_bytes() != text.encode():
                    backup = files.back_up(file)
                    yield f"{file} is not this release's, so it is kept as {backup.name}."
                file.unlink()
                any_removed = True
                with suppress(OSError):
                    file.parent.rmdir()
    if any_removed:
        yield f"Removed Wetink's skills from {folder}."
