"""Addresses and hashes, with or without their leading zeros. Wetink keeps them at 64 digits.

Letter case is not checked: what catches a mistyped receiver is that no account is deployed there.
"""

import re

PRIME = 2**251 + 17 * 2**192 + 1
# Both are hashes, so fewer than one in a billion would be shorter. A shorter one has lost a part.
DIGITS = "[0-9a-f]{55,64}"
ADDRESS = re.compile(f"0x{DIGITS}")
HASH = re.compile(f"(?<![0-9a-z])(?:0x({DIGITS})|([0-9a-f]{{64}}))(?![0-9a-z])")
ETHEREUM_BITS, ADDRESS_BITS = 160, 251
TX_SPELLING = "On Starknet a hash is 0x and up to 64 hex digits."


def padded(felt: int) -> str:
    return f"0x{felt:064x}"


def is_address(text: str) -> bool:
    return _fault(text) is None


def parse_address(text: str) -> str:
    """A `ValueError` says why not, as a clause."""
    if fault := _fault(text):
        raise ValueError(fault)
    return padded(int(text, 16))


def tx_ids(text: str) -> list[str]:
    numbers = (int(marked or bare, 16) for marked, bare in HASH.findall(text.lower()))
    return [padded(each) for each in numbers if each < PRIME]


def _fault(text: str) -> str | None:
    if not ADDRESS.fullmatch(text.lower()):
        return "a Starknet address is 0x and 64 hex digits, less any zeros at the start"
    bits = int(text, 16).bit_length()
    if bits <= ETHEREUM_BITS:
        return "it is an Ethereum address with zeros in front, and no one has that on Starknet"
    return "it is too large a number for a Starknet address" if bits > ADDRESS_BITS else None
