"""The real addresses that the sandbox keeps, and how others are derived and written."""

from hashlib import sha256

from solders.hash import Hash
from solders.pubkey import Pubkey

Address = str | Pubkey

SYSTEM = Pubkey.default()
TOKEN = Pubkey.from_string("TokenkegQfeZyiNwAJbNbGKPFXCWuBvf9Ss623VQ5DA")
TOKEN_2022 = Pubkey.from_string("TokenzQdBNbLqP5VEhdkAS6EPFLC1PHnBqCXEpPxuEb")
ASSOCIATED_TOKEN = Pubkey.from_string("ATokenGPvbdGVxr1b2hvZbsiqW5xWH25efTNsLJA8knL")
MEMO = Pubkey.from_string("MemoSq4gqABAXKb96qnH8TysNcWxMyWCqXgDLGmfcHr")
LIGHTHOUSE = Pubkey.from_string("L2TExMFKdjpN9kozasaurPirfHy9P8sbXoAN1qA3S95")
USDC = Pubkey.from_string("EPjFWdd5AufqSSqeM2qN1xzybapC8G4wEGGkZwyTDt1v")
GENESIS = str(Hash(sha256(b"Wetink's Solana sandbox").digest()))
# The demo wallet's account. Its key is public: the seed is 32 bytes of 0x01.
PLAY_ADDRESS = "AKnL4NNf3DGWZJS6cPknBuEGnVsV4A4m5tgebLHaRSZ9"

ALPHABET = "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz"


def key(address: Address) -> Pubkey:
    return Pubkey.from_string(address) if isinstance(address, str) else address


def derive(program: Pubkey, *seeds: bytes | Pubkey) -> Pubkey:
    return Pubkey.find_program_address([bytes(seed) for seed in seeds], program)[0]


def token_address(owner: Address, mint: Address = USDC, program: Pubkey = TOKEN) -> Pubkey:
    return derive(ASSOCIATED_TOKEN, key(owner), program, key(mint))


def named(name: str) -> str:
    """An address on the curve, as a wallet's is, whose key nobody has."""
    digest = sha256(name.encode()).digest()
    while not Pubkey(digest).is_on_curve():
        digest = sha256(digest).digest()
    return str(Pubkey(digest))


def to_base58(data: bytes) -> str:
    number, digits = int.from_bytes(data), ""
    while number:
        number, digit = divmod(number, 58)
        digits = ALPHABET[digit] + digits
    return "1" * (len(data) - len(data.lstrip(b"\0"))) + digits


def from_base58(text: str) -> bytes:
    number = 0
    for digit in text:
        number = number * 58 + ALPHABET.index(digit)
    zeros = bytes(len(text) - len(text.lstrip("1")))
    return zeros + number.to_bytes((number.bit_length() + 7) // 8)
