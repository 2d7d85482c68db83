"""Addresses and transaction hashes: any honest spelling in, EIP-55 and lower case out."""

import re
from functools import lru_cache

from eth_utils.address import to_checksum_address

HEX_ADDRESS = re.compile(r"0[xX]([0-9a-fA-F]{40})")
HASH = re.compile(r"(?<![0-9a-z])(?:0x)?([0-9a-f]{64})(?![0-9a-z])")
TX_SPELLING = "A hash is 0x and 64 hex digits."


def is_address(text: str) -> bool:
    return HEX_ADDRESS.fullmatch(text) is not None


@lru_cache(maxsize=4096)
def parse_address(text: str) -> str:
    """A `ValueError` says why not, as a clause."""
    if (found := HEX_ADDRESS.fullmatch(text)) is None:
        raise ValueError("an address is 0x and 40 hex digits")
    digits = found[1]
    address = to_checksum_address("0x" + digits.lower())
    if digits not in (digits.lower(), digits.upper(), address[2:]):
        raise ValueError("its checksum is wrong, so it is probably mistyped")
    return address


def tx_ids(text: str) -> list[str]:
    return [f"0x{digits}" for digits in HASH.findall(text.lower())]
