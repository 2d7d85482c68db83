"""Edits TOML, keeping its comments and layout."""

import tomllib
from collections.abc import MutableMapping, Sequence
from contextlib import suppress
from typing import Any

import tomlkit
from tomlkit.items import InlineTable

from wetink.install.clients import Table


def parse(text: str) -> Any:
    return tomllib.loads(text)


def merged(text: str, additions: Table) -> str:
    """`additions` is one table of servers, with one server in it."""
    # tomlkit ends the lines that it adds with a bare line feed.
    if "\r\n" in text and text.count("\n") == text.count("\r\n"):
        return merged(text.replace("\r\n", "\n"), additions).replace("\n", "\r\n")

    document = tomlkit.parse(text)
    [(key, servers)] = additions.items()
    [(name, entry)] = servers.items()
    existing = document.get(key, {})
    if name in existing or isinstance(existing, InlineTable):
        _merge(document, additions)
        return tomlkit.dumps(document)

    # At the end: after the last server, it would part the next section from its comment.
    table = tomlkit.table()
    _merge(table, entry)
    gap = "" if not text or text.endswith("\n\n") else "\n" if text.endswith("\n") else "\n\n"
    return text + gap + tomlkit.dumps({key: {name: table}})


def without(text: str, path: Sequence[str]) -> str:
    """By lines where it can, since tomlkit deletes the next section's comment with a table."""
    key, name = path
    kept: list[str] = []
    inside = False
    for line in text.splitlines(keepends=True):
        if line.lstrip().startswith("["):
            with suppress(tomllib.TOMLDecodeError):
                inside = name in parse(line).get(key, ())
        if not inside or line.strip()[:1] in ("", "#"):
            kept.append(line)
        elif kept and not kept[-1].strip():
            kept.pop()

    document = tomlkit.parse("".join(kept))
    # It is still there if it is an inline table, or has dotted keys.
    if name in (servers := document.get(key, {})):
        del servers[name]
    return tomlkit.dumps(document)


def _merge(table: MutableMapping[str, Any], additions: Table) -> None:
    for key, value in additions.items():
        if isinstance(value, dict) and key in table:
            _merge(table[key], value)
        elif isinstance(value, dict):
            inline = tomlkit.inline_table()
            _merge(inline, value)
            table[key] = inline
        elif table.get(key) != value:
            table[key] = value
