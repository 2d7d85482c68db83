"""Cairo's values as felts, which are integers here and hex with no leading zeros on the wire."""

import re
from collections.abc import Sequence
from typing import Annotated

from eth_utils.crypto import keccak
from pydantic import BeforeValidator, PlainSerializer

from planner.chains.starknet.parse import PRIME
from planner.errors import WetinkError

HALF = 2**128
WORD_BYTES = 31
SELECTOR_BITS = 250


class MalformedError(WetinkError, ValueError):
    """Felts from a node or a contract are not of the type that was expected."""

    def __init__(self, kind: str) -> None:
        message = f"Starknet gave a value that is not a {kind}, where one is due."
        super().__init__("read_failed", message, "Run `wetink check`.")


def felt(value: object) -> int:
    """From a number, or from hex with or without leading zeros."""
    if isinstance(value, str) and re.fullmatch("0x[0-9a-fA-F]{1,64}", value):
        value = int(value, 16)
    if type(value) is not int or not 0 <= value < PRIME:
        raise ValueError("it is not a felt")
    return value


Felt = Annotated[int, BeforeValidator(felt), PlainSerializer(hex, return_type=str)]


def wire(value: int | str) -> str:
    return hex(felt(value))


def selector(name: str) -> int:
    """Of an entry point. It is also an event's first key."""
    return int.from_bytes(keccak(text=name)) & ((1 << SELECTOR_BITS) - 1)


def short_string(text: str) -> int:
    return felt(int.from_bytes(text.encode("ascii")))


def text_of(value: int) -> str:
    return value.to_bytes((value.bit_length() + 7) // 8).decode("ascii", "replace")


def u256(value: int) -> tuple[int, int]:
    """The low half comes first."""
    if not 0 <= value < HALF * HALF:
        raise ValueError("it is not a u256")
    return value % HALF, value // HALF


def from_u256(words: Sequence[int]) -> int:
    if len(words) != 2 or max(words) >= HALF:
        raise MalformedError("u256")
    return words[0] + words[1] * HALF


def byte_array(data: bytes) -> tuple[int, ...]:
    count, rest = divmod(len(data), WORD_BYTES)
    words = (data[at * WORD_BYTES :][:WORD_BYTES] for at in range(count + 1))
    return count, *map(int.from_bytes, words), rest


def from_byte_array(words: Sequence[int]) -> tuple[bytes, Sequence[int]]:
    """The bytes at the start, and the felts after them."""
    end = words[0] + 3 if words else 1
    if len(words) < end or words[end - 1] >= WORD_BYTES:
        raise MalformedError("ByteArray")
    parts = list(zip(words[1 : end - 1], [WORD_BYTES] * words[0] + [words[end - 1]], strict=True))
    if any(word >> 8 * size for word, size in parts):
        raise MalformedError("ByteArray")
    return b"".join(word.to_bytes(size) for word, size in parts), words[end:]
