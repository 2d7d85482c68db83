"""Takes Wetink's entries out of a client's config, and its skills out of the skills folder."""

from collections.abc import Iterator
from contextlib import suppress
from functools import reduce
from operator import getitem
from pathlib import Path, PureWindowsPath
from typing import Any

from wetink.install import files
from wetink.install.clients import SERVER_NAME, Client, Table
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
        ours = [path for path, entry in entries.items() if _starts_wetink(entry)]
        going = [path for path in ours if server in (None, path[-1])]
        for path in going:
            after = _without(client, after, path)
        if going:
            backup = files.replace(places.config, (before.removesuffix(text) + after).encode())
            removed += [entries[path] for path in going]
            names = " and ".join(path[-1] for path in going)
            yield f"Removed {names} from {places.config}; the old one is {backup and backup.name}."
    others = [path[-1] for path in entries if path not in ours]
    if has_namesake := (server or SERVER_NAME) in others:
        yield f"Its {server or SERVER_NAME} entry was left: `wetink install` did not write it."
    # The skills serve every entry, including one for a hosted Wetink.
    if places.skills and going == ours and not has_namesake and SERVER_NAME not in others:
        yield from _remove_skills(places.skills)


def _entries(document: Any, key: str) -> dict[tuple[str, ...], Table]:
    """Each server, by the keys that lead to it. OpenCode 2 has a second table of them."""
    entries = {}
    for path in [(key,), (key, "servers")] if key == "mcp" else [(key,)]:
        with suppress(AttributeError, KeyError, TypeError):
            servers = reduce(getitem, path, document).items()
            entries |= {(*path, name): it for name, it in servers if isinstance(it, dict)}
    return entries


def _starts_wetink(entry: Table) -> bool:
    command = entry.get("command")
    match command if isinstance(command, list) else [command, entry.get("args") or []]:
        case [*_, "-m", "wetink"] | [_, [*_, "-m", "wetink"]]:
            return True
        case [str(program)] | [str(program), []]:
            # This class takes both kinds of slash.
            return PureWindowsPath(program).stem == "wetink"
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
    found = {file: text for file, text in skill_files(folder).items() if file.exists()}
    for file, text in found.items():
        with refusing(file, HINT):
            if file.read_bytes() != text.encode():
                yield f"{file} is not this release's, so it is kept as {files.back_up(file).name}."
            file.unlink()
        with suppress(OSError):
            file.parent.rmdir()
    if found:
        yield f"Removed Wetink's skills from {folder}."
