"""The bridge's service: it attests each burn that no reorg can take, and mints it when it likes."""

from dataclasses import dataclass, field
from random import Random

from planner.chains.evm.abi.codec import checksum, to_bytes, to_hex, topic_address
from planner.chains.evm.abi.erc20 import TRANSFER_TOPIC
from scripts.stress.simulation.chain import MemoryChain, Tx
from scripts.stress.simulation.contracts import MINT

BRIDGE, COURIER = checksum(bytes([7]) * 20), checksum(bytes([8]) * 20)
MOST_FEE = 2_000
# Deeper than any reorg.
CONFIRMATIONS = 4
DELAYS = (0, 0, 0, 30, 900, 20_000)


@dataclass
class Transfer:
    burn: str
    receiver: str
    # Less the fee, which is known only now.
    amount: int
    due: float
    sent: list[Tx] = field(default_factory=list)

    @property
    def data(self) -> str:
        return to_hex(MINT.encode(to_bytes(self.burn), self.receiver, self.amount))


class Relayer:
    def __init__(self, source: MemoryChain, destination: MemoryChain, random: Random) -> None:
        self._source, self._destination, self._random = source, destination, random
        # By the hash of the burn.
        self.attested: dict[str, Transfer] = {}

    def work(self, now: float, *, hurry: bool = False) -> None:
        for tx in self._source.mined:
            if tx.hash not in self.attested and tx.block + CONFIRMATIONS <= self._source.head:
                self._attest(tx, now)
        for each in self.attested.values():
            pending = any(tx in self._destination.pool for tx in each.sent)
            if (hurry or now >= each.due) and not (pending or self.mint_of(each.burn)):
                each.sent.append(self._destination.send(COURIER, BRIDGE, each.data))

    def mint_of(self, burn: str) -> Tx | None:
        """By whoever's hand."""
        mined = self._destination.mined
        return next((tx for tx in mined if tx.logs and burn in tx.logs[0]["topics"]), None)

    def _attest(self, tx: Tx, now: float) -> None:
        token = self._source.contracts.token.lower()
        for log in tx.logs or ():
            if log["address"] == token and log["topics"][0] == TRANSFER_TOPIC:
                giver, taker = map(topic_address, log["topics"][1:])
                if taker == BRIDGE:
                    amount = int(log["data"], 16) - self._random.randint(0, MOST_FEE)
                    due = now + self._random.choice(DELAYS)
                    self.attested[tx.hash] = Transfer(tx.hash, giver, amount, due)
