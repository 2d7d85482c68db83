"""The last guard on a report: outside words may quote a secret, whole or in part."""

import re
from collections.abc import Iterable, Iterator
from urllib.parse import unquote

from planner.config.sources import RPC_VARIABLE, VENUE_KEYS, VENUE_TABLES, Sources

# A shorter part of a URL is a word like "base", which the report needs. A node's own errors
# lose those too.
SHORTEST_KEY = 12
SHORTEST_PIECE = 3


def secrets_of(sources: Sources) -> set[str]:
    """Taken from what was typed, so that malformed and overridden values count too."""
    keys, urls = (
        _typed(sources, "secret_key", "api_key", "notify", *VENUE_KEYS),
        _typed(sources, "database_url"),
    )
    urls += [value for name, value in sources.variables.items() if RPC_VARIABLE.fullmatch(name)]
    tables = [(sources.written or {}).get(key) for key in ("chain", *VENUE_TABLES)]
    urls += [text for text in _strings(tables) if "://" in text]
    tails = [re.sub(r"\w+://[^/@,]*(?=[/,]|$)", "", url) for url in urls]
    parts = [part for tail in tails for part in re.split(r"[/:@?&=,\s]", f"{tail} {unquote(tail)}")]
    return {text for text in (*keys, *parts) if len(text) >= SHORTEST_KEY}


def passwords_of(sources: Sources) -> set[str]:
    """With their pieces: a driver takes what follows an unescaped @ for the host, and quotes it."""
    found: set[str] = set()
    for url in _typed(sources, "database_url"):
        for password in re.findall(r"://[^:]*:(.*)@", url) + re.findall(r"password=([^&]*)", url):
            for spelling in (password, unquote(password)):
                pieces = re.split(r"[\W_]", spelling)
                found |= {spelling, *(each for each in pieces if len(each) >= SHORTEST_PIECE)}
    return found - {""}


def hide(text: str, secrets: Iterable[str]) -> str:
    for secret in sorted(secrets, key=len, reverse=True):
        text = re.sub(re.escape(secret), "…", text, flags=re.IGNORECASE)
    return text


def _typed(sources: Sources, *keys: str) -> list[str]:
    written = [(sources.written or {}).get(key) for key in keys]
    return list(_strings([written, [sources.variables.get(f"WETINK_{k.upper()}") for k in keys]]))


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _strings(each)
