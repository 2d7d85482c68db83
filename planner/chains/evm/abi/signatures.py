"""Whose key made a signature.

Every library that can tell this can also sign, and Wetink loads no signer. Asking a node would
hand it a signature that is itself a secret. So this is the public half of secp256k1, written out.
"""

from eth_utils.crypto import keccak

from planner.chains.evm.abi.codec import checksum

Point = tuple[int, int] | None

# The curve y² = x³ + 7 (SEC 2, section 2.4.1).
PRIME = 2**256 - 2**32 - 977
ORDER = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFEBAAEDCE6AF48A03BBFD25E8CD0364141
GENERATOR = (
    0x79BE667EF9DCBBAC55A06295CE870B07029BFCDB2DCE28D959F2815B16F81798,
    0x483ADA7726A3C4655DA4FBFC0E1108A8FD17B448A68554199C47D08FFB10D4B8,
)
SIGNATURE_BYTES = 65


def canonical(signature: bytes) -> bytes:
    """As contracts want it. Some hardware wallets end it with 0 or 1, not 27 or 28."""
    if len(signature) == SIGNATURE_BYTES and signature[-1] < 2:
        return signature[:-1] + bytes([signature[-1] + 27])
    return signature


def signer_of(digest: bytes, signature: bytes) -> str | None:
    if len(signature) != SIGNATURE_BYTES:
        return None
    r, s, v = int.from_bytes(signature[:32]), int.from_bytes(signature[32:64]), signature[64]
    if not (0 < r < ORDER and 0 < s <= ORDER // 2 and v in (27, 28)):
        return None
    square = (r**3 + 7) % PRIME
    y = pow(square, (PRIME + 1) // 4, PRIME)
    if y * y % PRIME != square:
        return None
    nonce_point, over_r = (r, y if y % 2 == v - 27 else PRIME - y), pow(r, -1, ORDER)
    key = _add(
        _times(nonce_point, s * over_r % ORDER),
        _times(GENERATOR, -int.from_bytes(digest) * over_r % ORDER),
    )
    return checksum(keccak(key[0].to_bytes(32) + key[1].to_bytes(32))[12:]) if key else None


def _times(point: Point, factor: int) -> Point:
    result: Point = None
    for bit in f"{factor:b}":
        result = _add(result, result)
        if bit == "1":
            result = _add(result, point)
    return result


def _add(a: Point, b: Point) -> Point:
    if a is None or b is None:
        return a or b
    if a[0] == b[0] and (a[1] + b[1]) % PRIME == 0:
        return None
    rise, run = (3 * a[0] ** 2, 2 * a[1]) if a == b else (b[1] - a[1], b[0] - a[0])
    slope = rise * pow(run, -1, PRIME) % PRIME
    x = (slope**2 - a[0] - b[0]) % PRIME
    return x, (slope * (a[0] - x) - a[1]) % PRIME
