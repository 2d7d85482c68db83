"""The stand-in CCTP contracts on one chain, and the bytes of the messages between them."""

from dataclasses import dataclass
from typing import Protocol

from eth_utils.crypto import keccak

from sandbox.abi import decode_value
from sandbox.node import Node

# Ethereum's and Arbitrum's. A domain of 0 catches code that takes it for "none".
DOMAINS = {31337: 0, 31338: 3}
FORWARD_HOOK = b"cctp-forward".ljust(32, b"\0")
MESSAGE_SENT = "0x" + keccak(text="MessageSent(bytes)").hex()
FAST, STANDARD = 1000, 2000

FIELDS = {
    "sourceDomain": slice(4, 8),
    "destinationDomain": slice(8, 12),
    "nonce": slice(12, 44),
    "destinationCaller": slice(108, 140),
    "minFinalityThreshold": slice(140, 144),
    "finalityThresholdExecuted": slice(144, 148),
    "mintRecipient": slice(184, 216),
    "amount": slice(216, 248),
    "maxFee": slice(280, 312),
    "feeExecuted": slice(312, 344),
    "expirationBlock": slice(344, 376),
}
HOOK_DATA = slice(376, None)


def read(message: bytes, field: str) -> int:
    return int.from_bytes(message[FIELDS[field]])


def rewrite(message: bytes, **values: int) -> bytes:
    changed = bytearray(message)
    for field, value in values.items():
        place = FIELDS[field]
        changed[place] = value.to_bytes(place.stop - place.start)
    return bytes(changed)


class UndeliveredError(Exception):
    pass


class Source(Protocol):
    @property
    def id(self) -> int: ...

    @property
    def node(self) -> Node:
        """One that holds the attester's key."""

    def sent(self, transaction_hash: str | None) -> list[tuple[str, str, bytes]]:
        """Each message of one transaction, or of all: the hash, its place there, and its bytes."""


class Destination(Protocol):
    @property
    def id(self) -> int: ...

    def height(self) -> int: ...

    def is_minted(self, nonce: bytes) -> bool: ...

    def is_forward_hook(self, hook: bytes) -> bool: ...

    def opens_account(self, message: bytes) -> bool: ...

    def mint(self, message: bytes, attestation: bytes) -> str:
        """Its transaction. Raises UndeliveredError or RpcError if the chain refuses."""


@dataclass(frozen=True)
class Domain:
    id: int
    node: Node
    messenger: str
    transmitter: str
    minter: str
    usdc: str

    @classmethod
    def deploy(cls, node: Node, usdc: str) -> "Domain":
        domain = DOMAINS[node.chain_id]
        transmitter = node.deploy("MessageTransmitter", domain, node.attester)
        minter = node.deploy("TokenMinter", usdc)
        messenger = node.deploy("TokenMessenger", transmitter, minter, node.fee_recipient)
        return cls(domain, node, messenger, transmitter, minter, usdc)

    def open_route(self, to: "Domain") -> None:
        self.node.send(
            self.messenger, "setRemoteTokenMessenger(uint32,address)", to.id, to.messenger
        )
        link = (to.id, to.usdc, self.usdc)
        # Not from the deployer, whose nonce decides the addresses of later contracts.
        self.node.send(
            self.minter, "link(uint32,address,address)", *link, sender=self.node.attester
        )

    def lead_to(self, domain: int, messenger: bytes) -> None:
        """For a messenger whose address takes all 32 bytes. The mapping is in the first slot."""
        slot = keccak(domain.to_bytes(32) + bytes(32))
        self.node.rpc(
            "anvil_setStorageAt", self.messenger, f"0x{slot.hex()}", f"0x{messenger.hex()}"
        )

    def pair_with(self, domain: int, token: bytes) -> None:
        """For a token whose address takes all 32 bytes. The mapping is in the third slot."""
        slot = keccak(token + keccak(domain.to_bytes(32) + (2).to_bytes(32)))
        usdc = f"0x{int(self.usdc, 16):064x}"
        self.node.rpc("anvil_setStorageAt", self.minter, f"0x{slot.hex()}", usdc)

    def sent(self, transaction_hash: str | None) -> list[tuple[str, str, bytes]]:
        if transaction_hash is None:
            logs = self.node.rpc("eth_getLogs", {"address": self.transmitter, "fromBlock": "0x0"})
        else:
            receipt = self.node.rpc("eth_getTransactionReceipt", transaction_hash)
            logs = receipt["logs"] if receipt else []
        return [
            (log["transactionHash"], log["logIndex"], decode_value("bytes", log["data"]))
            for log in logs
            if log["address"] == self.transmitter.lower() and log["topics"][0] == MESSAGE_SENT
        ]

    def height(self) -> int:
        return int(self.node.rpc("eth_blockNumber"), 16)

    def is_forward_hook(self, hook: bytes) -> bool:
        return hook == FORWARD_HOOK

    def opens_account(self, message: bytes) -> bool:
        return False

    def mint(self, message: bytes, attestation: bytes) -> str:
        call = ("receiveMessage(bytes,bytes)", message, attestation)
        return self.node.send(self.transmitter, *call, sender=self.node.forwarder)

    def is_minted(self, nonce: bytes) -> bool:
        return bool(self.node.call(self.transmitter, "usedNonces(bytes32)", nonce))
