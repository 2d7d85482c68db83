"""Adding a vault to the config file or taking one out, with its comments and layout kept."""

import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import AoT, InlineTable

from planner.config.catalog import ListedVault
from planner.config.settings import Settings, settings_from
from planner.config.sources import parse_sources
from planner.errors import WetinkError
from wetink.install.files import replace

UNCHANGED = "Nothing was changed."


def add_vault(settings: Settings, chain_id: int, vault: ListedVault) -> Path:
    entry = vault.model_dump(exclude_defaults=True)

    def add(document: Any) -> None:
        table = document
        for key, is_super in (("chain", True), (str(chain_id), False)):
            if key not in table:
                inline = isinstance(table, InlineTable)
                table[key] = tomlkit.inline_table() if inline else tomlkit.table(is_super)
            table = table[key]
        if "vaults" not in table:
            table["vaults"] = tomlkit.array().multiline(not isinstance(table, InlineTable))
        row = tomlkit.table() if isinstance(table["vaults"], AoT) else tomlkit.inline_table()
        row.update(entry)
        table["vaults"].append(row)

    return _edit(settings, chain_id, add, lambda rows: [*rows, entry])


def remove_vault(settings: Settings, chain_id: int, address: str) -> Path:
    def is_it(row: Any) -> bool:
        return bool(row["address"].strip().lower() == address.lower())

    def remove(document: Any) -> None:
        table = document["chain"][str(chain_id)]
        rows = table["vaults"]
        for at in reversed([at for at, row in enumerate(rows) if is_it(row)]):
            del rows[at]
        # A file with no key left would be taken for one that was emptied by mistake.
        if isinstance(rows, AoT) and not rows:
            del table["vaults"]
            document["chain"][str(chain_id)] = {**table, "vaults": []}

    return _edit(settings, chain_id, remove, lambda rows: [it for it in rows if not is_it(it)])


def _edit(
    settings: Settings,
    chain_id: int,
    change: Callable[[Any], None],
    expected: Callable[[list[Any]], list[Any]],
) -> Path:
    """The file is written only if it is sound afterwards, and differs in that list alone."""
    path = settings.sources.path
    if path is None or (path.exists() and not path.is_file()):
        raise WetinkError("invalid_config", "WETINK_CONFIG names no ordinary file.", UNCHANGED)
    by_hand = f"{UNCHANGED} Edit chain.{chain_id}.vaults in it yourself."
    try:
        text = path.read_bytes().decode("utf-8-sig") if path.exists() else ""
        wanted = tomllib.loads(text)
        table = wanted.setdefault("chain", {}).setdefault(str(chain_id), {})
        table["vaults"] = expected(table.get("vaults", []))
        # tomlkit ends the lines that it adds with a bare line feed.
        document = tomlkit.parse(text.replace("\r\n", "\n"))
        change(document)
        edited = tomlkit.dumps(document).replace("\n", "\r\n" if "\r\n" in text else "\n")
        sources = parse_sources(path, settings.sources.variables, edited.encode())
        if sources.written != wanted:
            raise ValueError("its layout would not survive")
        settings_from(sources)
        if sources.faults:
            message = f"That would break the config. {sources.faults[0].message}"
            raise WetinkError("invalid_config", message, UNCHANGED)
        replace(path, edited.encode())
    except OSError as error:
        message = f"{path} cannot be changed: {error.strerror}."
        raise WetinkError("invalid_config", message, by_hand) from error
    except (TOMLKitError, ValueError, KeyError) as error:
        message = f"{path} is laid out in a way that Wetink cannot edit safely."
        raise WetinkError("invalid_config", message, by_hand) from error
    return path
