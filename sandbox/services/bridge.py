"""Circle's side of a transfer: the attester and the forwarder, and the levers on both.

Nothing runs in the background. A transfer moves on when Iris is asked about it.
"""

import math
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import permutations
from typing import Any, Literal

from eth_utils.crypto import keccak

from sandbox.cctp import (
    FAST,
    HOOK_DATA,
    STANDARD,
    Destination,
    Domain,
    Source,
    UndeliveredError,
    read,
    rewrite,
)
from sandbox.node import RpcError

Forgery = Literal[
    "recipient", "amount", "earlier_nonce", "zero_nonce", "attestation", "forward_hash"
]


@dataclass
class Transfer:
    source: Source
    destination: Destination
    burn_hash: str
    nonce: bytes
    emitted: bytes
    seen_at: float
    # The rest is set once it is attested.
    attested_at: float | None = None
    message: bytes = b""
    attestation: str = ""
    delay_reason: str | None = None
    forward_state: Literal["PENDING", "COMPLETE", "FAILED"] | None = None
    forward_error: str | None = None
    forward_hash: str | None = None


class Bridge:
    def __init__(self, stage_seconds: float) -> None:
        self.domains: dict[int, Domain] = {}
        # Those, and the chains of other families.
        self.sources: dict[int, Source] = {}
        self.destinations: dict[int, Destination] = {}
        self.lock = threading.RLock()
        self._usual_stage_seconds = stage_seconds
        self.reset()

    def reset(self) -> None:
        # Wall time from a burn being seen to its attestation, and from that to the mint.
        self.stage_seconds = self._usual_stage_seconds
        # Basis points as decimal text. The forward fee, the quote's `high`, and the allowance are
        # in USDC base units. A burn pays what these say when it is attested.
        self.fast_bps = "1.3"
        self.standard_bps = "0"
        self.forward_fee = 209_052
        # On top of it, where the receiver's token account has to be opened.
        self.setup_fee = 180_000
        self.fast_allowance = 5_000_000 * 10**6
        # An HTTP status to answer with: about messages, and about fees and the allowance.
        self.status: int | None = None
        self.fees_status: int | None = None
        self.hold_attestation = False
        self.forwarding: Literal["works", "fails", "stalls"] = "works"
        self.omit_forward_hash = False
        # Destination blocks for which a Fast attestation holds.
        self.expiry_blocks = 7_200
        # How replies about attested messages lie, or a function from the true entry to the one
        # to give. The transfer itself goes on as the other levers say.
        self.forge: Forgery | Callable[[dict[str, Any]], dict[str, Any]] | None = None
        # By nonce, in the order first seen.
        self.transfers: dict[bytes, Transfer] = {}

    def connect(self, domains: Sequence[Domain]) -> None:
        self.domains = {domain.id: domain for domain in domains}
        self.sources, self.destinations = dict(self.domains), dict(self.domains)
        for source, destination in permutations(domains, 2):
            source.open_route(destination)

    def forward(self) -> list[str]:
        """Attest and mint every burn not yet minted, whatever the levers say. Returns the mints."""
        with self.lock:
            hashes = []
            for source in self.sources.values():
                for transfer in self.burns_in(source, None):
                    if transfer.attested_at is None:
                        self._attest(transfer)
                    if not transfer.destination.is_minted(transfer.nonce):
                        hashes.append(self._mint(transfer))
            return hashes

    def burns_in(self, source: Source, transaction_hash: str | None) -> list[Transfer]:
        found = []
        for burn_hash, place, emitted in source.sent(transaction_hash):
            nonce = keccak(text=f"{source.id} {burn_hash} {place}")
            destination = self.destinations[read(emitted, "destinationDomain")]
            new = Transfer(source, destination, burn_hash, nonce, emitted, time.monotonic())
            found.append(self.transfers.setdefault(nonce, new))
        return found

    def advance(self, transfer: Transfer) -> None:
        if transfer.attested_at is None:
            if self.hold_attestation or not self.has_waited(transfer.seen_at):
                return
            self._attest(transfer)
        if transfer.forward_state != "PENDING" or not self.has_waited(transfer.attested_at or 0):
            return
        if self.forwarding == "fails":
            transfer.forward_state = "FAILED"
        elif self.forwarding == "works":
            try:
                self._mint(transfer)
            except (RpcError, UndeliveredError):
                # Also when someone else minted first.
                transfer.forward_state = "FAILED"

    def has_waited(self, since: float, stages: float = 1) -> bool:
        return time.monotonic() - since >= self.stage_seconds * stages

    def sign(self, transfer: Transfer) -> None:
        """Sign the message, with a fresh expiry if it is Fast."""
        node = transfer.source.node
        if read(transfer.message, "finalityThresholdExecuted") == FAST:
            expiry = transfer.destination.height() + self.expiry_blocks
            transfer.message = rewrite(transfer.message, expirationBlock=expiry)
        digest = "0x" + keccak(transfer.message).hex()
        transfer.attestation = node.rpc("eth_sign", node.attester, digest)

    def _attest(self, transfer: Transfer) -> None:
        emitted = transfer.emitted
        amount, max_fee = read(emitted, "amount"), read(emitted, "maxFee")
        to, has_caller = transfer.destination, read(emitted, "destinationCaller")
        asks_forward = to.is_forward_hook(emitted[HOOK_DATA]) and not has_caller
        cost = self.forward_fee + self.setup_fee * to.opens_account(emitted)
        budget = max_fee - (cost if asks_forward else 0)

        threshold, fee = STANDARD, min(_fee(amount, self.standard_bps), max_fee)
        if read(emitted, "minFinalityThreshold") <= FAST:
            if budget < _fee(amount, self.fast_bps):
                transfer.delay_reason = "insufficient_fee"
            elif amount > self.fast_allowance:
                transfer.delay_reason = "insufficient_allowance_available"
            else:
                threshold, fee = FAST, _fee(amount, self.fast_bps)
        if asks_forward and budget < 0:
            fee, transfer.forward_state, transfer.forward_error = 0, "FAILED", "INSUFFICIENT_FEE"
        elif asks_forward:
            fee, transfer.forward_state = max_fee, "PENDING"

        transfer.message = rewrite(
            emitted,
            nonce=int.from_bytes(transfer.nonce),
            finalityThresholdExecuted=threshold,
            feeExecuted=fee,
        )
        self.sign(transfer)
        transfer.attested_at = time.monotonic()

    def _mint(self, transfer: Transfer) -> str:
        attestation = bytes.fromhex(transfer.attestation[2:])
        mint_hash = transfer.destination.mint(transfer.message, attestation)
        # Iris knows nothing of a mint that it was not asked to forward, or gave up on.
        if transfer.forward_state == "PENDING":
            transfer.forward_state, transfer.forward_hash = "COMPLETE", mint_hash
        return mint_hash


def _fee(amount: int, bps: str) -> int:
    return math.ceil(amount * Fraction(bps) / 10_000)
