"""The stand-in CCTP contracts on one chain, and the bytes of the messages between them."""

from dataclasses import dataclass

from eth_utils.crypto import keccak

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

    def is_minted(self, nonce: bytes) -> bool:
        return bool(self.node.call(self.transmitter, "usedNonces(bytes32)", nonce))
