"""Stand-ins for Chainlink's stablecoin and sequencer feeds, and their levers."""

from sandbox.abi import deploy_code
from sandbox.node import Node

USD_PRICE_UNIT = 10**8
BPS = 10_000
LONG_AGO = 1


class Feeds:
    """Making one deploys them, with each coin at a dollar and the sequencer long up."""

    def __init__(self, node: Node, *stablecoins: str) -> None:
        self._node = node
        self.of = {token: self._deploy(USD_PRICE_UNIT) for token in stablecoins}
        self.sequencer = self._deploy(0)
        self._send(self.sequencer, "setUpdatedAt(uint256)", LONG_AGO)

    def depeg(self, token: str, bps: int) -> None:
        """Its feed says this much over a dollar, or under if `bps` is negative. No pool moves."""
        self._send(self.of[token], "setAnswer(int256)", USD_PRICE_UNIT * (BPS + bps) // BPS)

    def set_sequencer(self, *, up: bool, since: int) -> None:
        self._send(self.sequencer, "setAnswer(int256)", int(not up))
        self._send(self.sequencer, "setUpdatedAt(uint256)", since)

    def _deploy(self, answer: int) -> str:
        return self._node.create(deploy_code("PriceFeed", answer), self._node.provider)

    def _send(self, feed: str, signature: str, value: int) -> None:
        self._node.send(feed, signature, value, sender=self._node.provider)
