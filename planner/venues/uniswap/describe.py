"""A call to the router in words, read back from its own bytes."""

from dataclasses import dataclass

from planner.chains.evm.abi.codec import checksum, to_bytes
from planner.config.catalog import Chain
from planner.products.swaps.intents import SwapIntent
from planner.text import decimal, moment
from planner.values import Call, Token
from planner.venues.uniswap import abi
from planner.venues.uniswap.paths import decode_path


def describe(call: Call, chain: Chain, wrapped: Token, intent: SwapIntent) -> tuple[str, ...]:
    outer = abi.MULTICALL.arguments(to_bytes(call.data))
    assert outer is not None
    deadline, calls = outer
    known = (*(it.as_token() for it in chain.tokens), wrapped, intent.sell, intent.buy)
    words = _Words({it.address: it for it in known}, chain.native, wrapped, intent.owner)
    sent = [f"Send {chain.native.show(call.value, up=True)} to the router."] if call.value else []
    return (f"Do nothing after {moment(deadline)}.", *sent, *map(words.sentence, calls))


@dataclass(frozen=True)
class _Words:
    tokens: dict[str, Token]
    coin: Token
    wrapped: Token
    owner: str

    def sentence(self, data: bytes) -> str:
        if found := abi.EXACT_INPUT.arguments(data):
            path, to, sold, least = found[0]
            return self._swap(path, to, sold, least, exact_output=False)
        if found := abi.EXACT_OUTPUT.arguments(data):
            path, to, bought, most = found[0]
            return self._swap(path, to, most, bought, exact_output=True)
        if found := abi.SWEEP.arguments(data):
            token, least, to = self.tokens[found[0]], found[1], self._who(found[2])
            if not least:
                return f"Return any {token.symbol} that is left over to {to}."
            return f"Pay at least {token.show(least)} to {to}."
        if found := abi.UNWRAP.arguments(data):
            paid = f"at least {self.coin.show(found[0])} to {self._who(found[1])}"
            return f"Unwrap the {self.wrapped.symbol}, and pay {paid}."
        if found := abi.WRAP.arguments(data):
            return f"Wrap {self.coin.show(found[0], up=True)} into {self.wrapped.symbol}."
        if found := abi.PULL.arguments(data):
            return f"Take {self.tokens[found[0]].show(found[1], up=True)} from your wallet."
        assert data == abi.REFUND.encode()
        return f"Return any {self.coin.symbol} that is left over to you."

    def _swap(self, encoded: bytes, to: str, sold: int, bought: int, *, exact_output: bool) -> str:
        path = decode_path(encoded, exact_output=exact_output)
        paid = self.tokens[path[0].sell].show(sold, up=True)
        got = self.tokens[path[-1].buy].show(bought)
        trade = f"at most {paid} for {got}" if exact_output else f"{paid} for at least {got}"
        pools = " and ".join(f"{decimal(hop.fee, 4)}%" for hop in path)
        way = f"pools, by way of {self.tokens[path[0].buy].symbol}" if path[1:] else "pool"
        return f"Swap {trade} in Uniswap's {pools} {way}, paid to {self._who(to)}."

    def _who(self, address: str) -> str:
        found = checksum(address)
        return {self.owner: "you", abi.THE_ROUTER: "the router"}.get(found, found)
