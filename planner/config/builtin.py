"""The built-in chains: `builtin.toml`, and the `config.toml` of each family and each venue."""

import tomllib
from functools import cache, reduce
from importlib.resources import files
from typing import Any

from planner import registry


@cache
def builtin_chains() -> dict[str, dict[str, Any]]:
    paths = [files(__package__) / "builtin.toml"]
    paths += [family.folder / "config.toml" for family in registry.families().values()]
    paths += [spec.folder / "config.toml" for spec in registry.built_in()]
    texts = (path.read_text(encoding="utf-8") for path in paths if path.is_file())
    tables = (by_id(tomllib.loads(text)["chain"]) for text in texts)
    return dict(reduce(_merged, tables))


def by_id(chains: dict[str, Any]) -> dict[str, Any]:
    """A chain outside the EVM has a table under its family's name."""
    ids = {it.name: str(it.chain_id) for it in registry.families().values() if it.chain_id}
    renamed = {ids.get(key.lower(), key): table for key, table in chains.items()}
    if len(renamed) < len(chains):
        raise ValueError("a chain has two tables")
    return renamed


def names_under(table: str) -> tuple[str, ...]:
    names = (name for chain in builtin_chains().values() for name in chain.get(table, ()))
    return tuple(dict.fromkeys(names))


def _merged(first: Any, second: Any) -> Any:
    if isinstance(first, dict):
        return first | {key: _merged(first.get(key), value) for key, value in second.items()}
    return first + second if isinstance(first, list) else second
