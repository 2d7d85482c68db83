"""Chains, vaults and tokens by the names that people call them."""

import re
from collections.abc import Collection, Sequence
from difflib import get_close_matches
from typing import TypeVar

from planner.config.catalog import Chain, ListedToken, ListedVault
from planner.errors import WetinkError
from planner.inputs.addresses import family_of, looks_like_address, parse_address
from planner.text import quoted

Listed = TypeVar("Listed", ListedToken, ListedVault)


def names_chain(typed: str | int, chain: Chain) -> bool:
    text = str(typed).strip().casefold().removeprefix("eip155:")
    if re.fullmatch(r"0x[0-9a-f]{1,16}", text):
        return int(text, 16) == chain.id
    return text == str(chain.id) or _plain(text) in map(_plain, (chain.name, *chain.aliases))


def parse_chain(typed: str | int, chains: Collection[Chain]) -> Chain:
    for chain in chains:
        if names_chain(typed, chain):
            return chain
    choices = ", ".join(f"{chain.name} ({chain.key})" for chain in chains)
    raise WetinkError(
        "unknown_chain",
        f"The chain {quoted(typed)} is unknown or switched off.",
        f"{_suggestion(str(typed), [chain.name for chain in chains])}Choose from: {choices}.",
    )


def parse_chain_address(typed: str, chain: Chain) -> str:
    """An address, with or without the chain prefix that Safe copies along with it."""
    prefix, _, address = typed.strip().rpartition(":")
    if prefix and not names_chain(prefix, chain):
        raise WetinkError(
            "wrong_chain_prefix",
            f"The address is marked for {quoted(prefix)}, and this is {chain.name}.",
            "An account on one chain may not exist on another. Ask the user which they mean.",
        )
    return parse_address(address, chain.family)


def marked_chains(typed_address: str, chains: Sequence[Chain]) -> Sequence[Chain]:
    """The chain that an address's prefix names, or else those of its family, or else all."""
    prefix, _, address = typed_address.strip().rpartition(":")
    marked = [chain for chain in chains if names_chain(prefix, chain)]
    return marked or [chain for chain in chains if chain.family == family_of(address)] or chains


def parse_listed(typed: str, kind: str, listed: Sequence[Listed], chain: Chain) -> str:
    """The address of a vault or token, from its symbol or its address."""
    if looks_like_address(typed):
        return parse_chain_address(typed, chain)
    wanted = typed.strip().casefold()
    found = [entry.address for entry in listed if entry.symbol.casefold() == wanted]
    if len(found) == 1:
        return found[0]
    if found:
        raise WetinkError(
            f"ambiguous_{kind}",
            f"Several {kind}s on {chain.name} are called {quoted(typed)}: {', '.join(found)}.",
            "Give the address of the one that the user means.",
        )
    symbols = [entry.symbol for entry in listed]
    raise WetinkError(
        f"unknown_{kind}",
        f"No {kind} called {quoted(typed)} is listed on {chain.name}.",
        f"{_suggestion(typed, symbols)}Listed there: {', '.join(symbols) or 'none'}.",
    )


def _plain(name: str) -> str:
    return re.sub(r"[\s_-]", "", name).casefold()


def _suggestion(typed: str, names: list[str]) -> str:
    by_plain = {_plain(name): name for name in names}
    near = get_close_matches(_plain(typed[:80]), by_plain, n=1)
    return f"Did you mean {by_plain[near[0]]}? " if near else ""
