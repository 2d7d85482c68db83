"""The addresses, accounts and instructions of PNL's program."""

import struct
from dataclasses import astuple, dataclass
from hashlib import sha256
from typing import Any, Self

from solders.instruction import AccountMeta, Instruction
from solders.pubkey import Pubkey

from sandbox.solana.addresses import SYSTEM, Address, derive, key

PNL = Pubkey.from_string("C5mVE2BwSehWJNkNvhpsoepyKwZkvSLZx29bi4MzVj86")
TREASURY, TREASURY_BUMP = Pubkey.find_program_address([b"treasury"], PNL)
MARKET_SIZE = 480
UNRESOLVED, YES_WINS, NO_WINS, REFUND = range(4)
RESOLUTIONS = ("Unresolved", "YesWins", "NoWins", "Refund")
FIGURES, TAIL = struct.Struct("<7QqBB"), struct.Struct("<Q?QQ?32sB")


def tag(name: str) -> bytes:
    return sha256(name.encode()).digest()[:8]


def market_address(founder: Address, cid: str) -> Pubkey:
    return derive(PNL, b"market", key(founder), sha256(cid.encode()).digest())


def vault_address(market: Address) -> Pubkey:
    return derive(PNL, b"market_vault", key(market))


def position_address(market: Address, user: Address) -> Pubkey:
    return derive(PNL, b"position", key(market), key(user))


def string(text: str) -> bytes:
    return struct.pack("<I", len(text.encode())) + text.encode()


def instruction(name: str, signer: Address, *accounts: Address, data: bytes = b"") -> Instruction:
    keys = [key(each) for each in accounts]
    metas = [AccountMeta(it, it == key(signer), it != SYSTEM) for it in keys]
    return Instruction(PNL, tag(f"global:{name}") + data, metas)


@dataclass
class Market:
    founder: bytes
    cid: str
    target: int
    pool_balance: int
    distribution_pool: int
    yes_pool: int
    no_pool: int
    yes_shares: int
    no_shares: int
    expiry: int
    phase: int
    resolution: int
    uri: str
    mint: bytes
    platform_tokens: int
    platform_tokens_claimed: bool
    yes_voter_tokens: int
    founder_excess: int
    founder_vesting: bool
    treasury: bytes
    bump: int

    @classmethod
    def decode(cls, data: bytes) -> Self:
        cid, rest = _take_string(data[40:])
        figures = FIGURES.unpack_from(rest)
        uri, rest = _take_string(rest[FIGURES.size :])
        mint = rest[1:33] if rest[0] else b""
        tail = TAIL.unpack_from(rest, 1 + len(mint))
        fields: list[Any] = [data[8:40], cid, *figures, uri, mint, *tail]
        return cls(*fields)

    def encode(self) -> bytes:
        fields = astuple(self)
        parts = [
            tag("account:Market") + self.founder + string(self.cid),
            FIGURES.pack(*fields[2:12]) + string(self.uri),
            bytes([bool(self.mint)]) + self.mint + TAIL.pack(*fields[14:]),
        ]
        return b"".join(parts).ljust(MARKET_SIZE, b"\0")


@dataclass(frozen=True)
class Position:
    user: str
    market: str
    yes_shares: int
    no_shares: int
    invested: int

    @classmethod
    def decode(cls, data: bytes) -> Self:
        user, market, *amounts = struct.unpack_from("<8x32s32s3Q", data)
        return cls(str(Pubkey(user)), str(Pubkey(market)), *amounts)


def _take_string(data: bytes) -> tuple[str, bytes]:
    end = 4 + int.from_bytes(data[:4], "little")
    return data[4:end].decode(), data[end:]
