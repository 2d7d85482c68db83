"""A burn's message, in Circle's packed layout."""

from dataclasses import dataclass

from planner.chains.evm.abi.codec import to_bytes

HEADER_BYTES = 148
SHORTEST_BYTES = 376
VERSION = 1
NONCE = slice(12, 44)
THRESHOLD_EXECUTED = slice(144, 148)
BURNER = slice(248, 280)
MAX_FEE = slice(280, 312)
FEE_EXECUTED = slice(312, 344)
EXPIRATION_BLOCK = slice(344, 376)


def as_word(address: str) -> bytes:
    """Padded on the left. On the right it would name another account, for good."""
    return to_bytes(address).rjust(32, b"\0")


@dataclass(frozen=True)
class Message:
    data: bytes

    @property
    def nonce(self) -> bytes:
        return self.data[NONCE]

    @property
    def source_domain(self) -> int:
        return int.from_bytes(self.data[4:8])

    @property
    def destination_domain(self) -> int:
        return int.from_bytes(self.data[8:12])

    @property
    def messenger(self) -> bytes:
        return self.data[44:76]

    @property
    def threshold_executed(self) -> int:
        return int.from_bytes(self.data[THRESHOLD_EXECUTED])

    @property
    def burn_token(self) -> bytes:
        return self.data[152:184]

    @property
    def recipient(self) -> bytes:
        return self.data[184:216]

    @property
    def amount(self) -> int:
        return int.from_bytes(self.data[216:248])

    @property
    def burner(self) -> bytes:
        return self.data[BURNER]

    @property
    def max_fee(self) -> int:
        return int.from_bytes(self.data[MAX_FEE])

    @property
    def fee_executed(self) -> int:
        return int.from_bytes(self.data[FEE_EXECUTED])

    def expires_by(self, block: int) -> bool:
        return 0 < int.from_bytes(self.data[EXPIRATION_BLOCK]) <= block

    def as_emitted(self) -> "Message":
        """Without the four fields that are zero in the burn's log, and that Circle fills in."""
        data = bytearray(self.data)
        for field in (NONCE, THRESHOLD_EXECUTED, FEE_EXECUTED, EXPIRATION_BLOCK):
            data[field] = bytes(len(data[field]))
        return Message(bytes(data))

    def has_body(self, body: bytes) -> bool:
        """A fresh attestation changes the expiry, so what Circle fills in is left out."""
        return Message(self.data[:HEADER_BYTES] + body).as_emitted() == self.as_emitted()

    def attests(self, emitted: "Message") -> bool:
        # The zero nonce counts as used from the day of deployment, so it would look minted.
        return (
            any(self.nonce) and self.as_emitted() == emitted and self.fee_executed <= self.max_fee
        )
