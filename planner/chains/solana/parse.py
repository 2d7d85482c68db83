"""Base58, in which Solana writes addresses, signatures and instructions. It has no checksum.

solders reads only addresses and signatures, and this is needed even where that is not installed.
"""

import re

ALPHABET = "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz"
ADDRESS = re.compile(f"[{ALPHABET}]{{32,44}}")
SIGNATURE = re.compile(f"(?<![0-9A-Za-z])[{ALPHABET}]{{64,88}}(?![0-9A-Za-z])")
ADDRESS_BYTES, SIGNATURE_BYTES = 32, 64
TX_SPELLING = "On Solana it is called a signature, and has up to 88 letters and digits."


def from_base58(text: str) -> bytes:
    number = 0
    for char in text:
        number = number * len(ALPHABET) + ALPHABET.index(char)
    zeros = len(text) - len(text.lstrip(ALPHABET[0]))
    return bytes(zeros) + number.to_bytes((number.bit_length() + 7) // 8)


def is_address(text: str) -> bool:
    return bool(ADDRESS.fullmatch(text)) and len(from_base58(text)) == ADDRESS_BYTES


def parse_address(text: str) -> str:
    """A `ValueError` says why not, as a clause."""
    if not is_address(text):
        raise ValueError("a Solana address is 32 to 44 letters and digits, with no 0, O, I or l")
    # That spelling is the same account on Ethereum, and nobody's here. Chance gives 1 in 10^10.
    if text.islower() or text.isupper():
        raise ValueError("its letters are all in one case, and on Solana that is another address")
    return text


def tx_ids(text: str) -> list[str]:
    return [it for it in SIGNATURE.findall(text) if len(from_base58(it)) == SIGNATURE_BYTES]
