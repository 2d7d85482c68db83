"""Transaction hashes, picked out of whatever was pasted."""

from collections.abc import Collection

from planner import registry
from planner.errors import WetinkError
from planner.registry import EVM

MOST_HASHES = 20
WHERE = "The wallet's activity list or an explorer shows it."


def hashes_in(text: str, family: str) -> list[str]:
    found: list[str] = registry.families()[family].module("parse").tx_ids(text)
    return found


def parse_hashes(typed: str | list[str], families: Collection[str] = (EVM,)) -> list[str]:
    text = typed if isinstance(typed, str) else " ".join(typed)
    hashes = list(dict.fromkeys(each for it in families for each in hashes_in(text, it)))
    if not hashes:
        spellings = [registry.families()[it].module("parse").TX_SPELLING for it in families]
        hint = " ".join([*spellings, WHERE])
        raise WetinkError("invalid_hash", "No whole transaction hash is in that text.", hint)
    if len(hashes) > MOST_HASHES:
        raise WetinkError(
            "invalid_hash", f"That is more than {MOST_HASHES} hashes.", "Send this plan's alone."
        )
    return hashes


def parse_hash(typed: str) -> str:
    first, *others = parse_hashes(typed)
    if others:
        raise WetinkError("invalid_hash", "That text holds several hashes.", "Send one.")
    return first
