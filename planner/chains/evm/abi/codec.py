"""Solidity functions and events by signature, each encoder with its decoder beside it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

from eth_abi import abi
from eth_abi.codec import ABIDecoder
from eth_abi.decoding import ContextFramesBytesIO
from eth_abi.exceptions import DecodingError
from eth_abi.grammar import TupleType, parse
from eth_abi.registry import registry
from eth_utils.address import to_checksum_address
from eth_utils.crypto import keccak


@lru_cache(maxsize=4096)
def checksum(address: str | bytes) -> str:
    return to_checksum_address(address)


def to_hex(data: bytes) -> str:
    return "0x" + data.hex()


def to_bytes(data: str) -> bytes:
    return bytes.fromhex(data.removeprefix("0x"))


def topic(signature: str) -> str:
    return to_hex(keccak(text=signature))


def address_topic(address: str) -> str:
    return "0x" + address[2:].lower().rjust(64, "0")


def topic_address(word: str) -> str:
    return checksum("0x" + word[-40:])


class _Metered(ContextFramesBytesIO):
    """Many offsets can point at the same bytes, so that 128 kB would decode to gigabytes."""

    def __init__(self, data: bytes) -> None:
        super().__init__(data)  # type: ignore[no-untyped-call]
        self._left = 2 * len(data)

    def read(self, size: int | None = -1, /) -> bytes:
        data = super().read(size)
        # eth-abi reads a string once, and a word again for each tuple around it.
        self._left -= len(data) if len(data) > 32 else 4
        if self._left < 0:
            raise DecodingError("It decodes to much more than it holds.")
        return data


class _Decoder(ABIDecoder):
    stream_class = _Metered


def decode(types: Sequence[str], data: bytes) -> tuple[Any, ...] | None:
    """The values, with top-level addresses checksummed; None if the bytes are something else."""
    try:
        values = _Decoder(registry).decode(types, data)
    except (DecodingError, ValueError, OverflowError):
        return None
    return tuple(
        checksum(value) if kind == "address" else value
        for kind, value in zip(types, values, strict=True)
    )


@dataclass(frozen=True)
class Function:
    """A function or a custom error, such as `Function("balanceOf(address)", "uint256")`."""

    signature: str
    # A tuple for a function that returns several values.
    returns: str | tuple[str, ...] = "uint256"

    @property
    def name(self) -> str:
        return self.signature.partition("(")[0]

    @cached_property
    def selector(self) -> bytes:
        return keccak(text=self.signature)[:4]

    @cached_property
    def types(self) -> tuple[str, ...]:
        arguments = self.signature[len(self.name) :]
        if arguments == "()":
            return ()
        parsed: TupleType = parse(arguments)
        return tuple(component.to_type_str() for component in parsed.components)

    def encode(self, *arguments: object) -> bytes:
        return self.selector + abi.encode(self.types, arguments)

    def arguments(self, data: bytes) -> tuple[Any, ...] | None:
        return decode(self.types, data[4:]) if data[:4] == self.selector else None

    def result(self, data: bytes) -> Any:
        if isinstance(self.returns, tuple):
            return decode(self.returns, data)
        values = decode([self.returns], data)
        return None if values is None else values[0]
