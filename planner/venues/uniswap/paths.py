"""A swap's way through one or two pools, and how the router wants it written."""

from dataclasses import dataclass
from functools import lru_cache

from eth_abi import abi as eth_abi
from eth_utils.crypto import keccak

from planner.chains.evm.abi.codec import checksum, to_bytes
from planner.venues.uniswap.abi import POOL_CODE_HASH

FEE_UNIT = 1_000_000
FEE_TIERS = (100, 500, 3_000, 10_000)
ADDRESS_BYTES, FEE_BYTES = 20, 3


@dataclass(frozen=True)
class Hop:
    sell: str
    fee: int
    buy: str

    @property
    def sells_token0(self) -> bool:
        return int(self.sell, 16) < int(self.buy, 16)


Path = tuple[Hop, ...]


@lru_cache(maxsize=2048)
def pool_of(factory: str, hop: Hop) -> str:
    """Derived as the router derives it, so that finding a pool costs no read."""
    pair = (hop.sell, hop.buy) if hop.sells_token0 else (hop.buy, hop.sell)
    salt = keccak(eth_abi.encode(("address", "address", "uint24"), (*pair, hop.fee)))
    return checksum(keccak(b"\xff" + to_bytes(factory) + salt + POOL_CODE_HASH)[12:])


def encode_path(path: Path, *, exact_output: bool) -> bytes:
    """For an exact output it starts at the token that is bought."""
    hops = _backwards(path) if exact_output else path
    rest = (hop.fee.to_bytes(FEE_BYTES) + to_bytes(hop.buy) for hop in hops)
    return to_bytes(hops[0].sell) + b"".join(rest)


def decode_path(data: bytes, *, exact_output: bool) -> Path:
    stride = ADDRESS_BYTES + FEE_BYTES
    hops = tuple(
        Hop(
            checksum(data[at : at + ADDRESS_BYTES]),
            int.from_bytes(data[at + ADDRESS_BYTES : at + stride]),
            checksum(data[at + stride : at + stride + ADDRESS_BYTES]),
        )
        for at in range(0, len(data) - ADDRESS_BYTES, stride)
    )
    return _backwards(hops) if exact_output else hops


def _backwards(path: Path) -> Path:
    return tuple(Hop(hop.buy, hop.fee, hop.sell) for hop in reversed(path))
