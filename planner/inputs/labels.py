"""Labels of saved receivers and names of wallets. None can pass for an address or an ENS name."""

import re
import unicodedata

from planner.errors import WetinkError
from planner.inputs.addresses import family_of
from planner.registry import EVM
from planner.text import quoted

LONGEST_LABEL = 40
PUNCTUATION = " -_'"
PART_OF_AN_ADDRESS = re.compile(r"\b0x|[0-9a-f]{12}")


def label_key(typed: str) -> str:
    """Equal for two spellings of one label."""
    return _tidy(_tidy(typed).casefold())


def is_label(typed: str) -> bool:
    return _fault(_tidy(typed)) is None


def parse_label(typed: str, noun: str = "label", example: str = "Kraken USDC") -> str:
    label = _tidy(typed)
    if fault := _fault(label):
        raise WetinkError(
            "invalid_label",
            f"The {noun} {quoted(typed)} is refused: {fault}.",
            f'Use letters, digits, spaces, hyphens and apostrophes, as in "{example}".',
        )
    return label


def _tidy(typed: str) -> str:
    # Phones curl apostrophes as they are typed.
    return " ".join(unicodedata.normalize("NFKC", typed).replace("\u2019", "'").split())


def _fault(label: str) -> str | None:
    if not 0 < len(label) <= LONGEST_LABEL:
        return f"it needs 1 to {LONGEST_LABEL} characters"
    if "." in label or PART_OF_AN_ADDRESS.search(label.casefold()) or family_of(label) != EVM:
        return "it could pass for an address or an ENS name"
    if not label[0].isalnum():
        return "it must start with a letter or a digit"
    for char in label:
        if unicodedata.category(char)[0] not in "LMN" and char not in PUNCTUATION:
            return f"it has the character U+{ord(char):04X}"
    return None
