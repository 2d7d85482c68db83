"""A router multicall read back in words, from its own bytes."""

from collections.abc import Iterable, Sequence

from planner.chains.evm.abi.codec import checksum, to_bytes, to_hex
from planner.text import moment
from planner.values import Call, Token
from planner.venues.autopools import abi
from planner.venues.autopools.layout import Layout


def describe(
    call: Call, layouts: Sequence[Layout], others: Iterable[Token], owner: str
) -> tuple[str, ...]:
    """`others` holds the chain's coin, and any token that is not one of the pools' own."""
    inner = abi.MULTICALL.arguments(to_bytes(call.data))
    if inner is None:
        raise ValueError("not a router multicall")
    reader = _Reader(layouts, others, owner)
    return tuple(reader.sentence(data) for data in inner[0])


class _Reader:
    def __init__(self, layouts: Sequence[Layout], others: Iterable[Token], owner: str) -> None:
        own = [token for each in layouts for token in (each.asset, each.share)]
        self._tokens = {token.address: token for token in (*others, *own)}
        self._coin = next(token for token in self._tokens.values() if token.is_native)
        self._assets = {each.pool: each.asset for each in layouts}
        self._names: dict[str | None, str] = {each.rewarder: "the rewarder" for each in layouts}
        self._names |= {each.pool: "the pool" for each in layouts}
        self._names |= {layouts[0].router: "the router", owner: "the owner"}

    def sentence(self, data: bytes) -> str:
        words = self._pool_call(data) or self._token_call(data)
        if words is None:
            raise ValueError(f"no words for the router call {to_hex(data[:4])}")
        return words

    def _who(self, address: str) -> str:
        return self._names.get(address, address)

    def _pool_call(self, data: bytes) -> str | None:
        tokens, who = self._tokens, self._who
        if found := abi.DEPOSIT.arguments(data):
            pool, to, amount, least = found
            assets = self._assets[pool].show(amount, up=True)
            return f"Deposit {assets} for at least {tokens[pool].show(least)}, paid to {who(to)}."
        if found := abi.DEPOSIT_BALANCE.arguments(data):
            pool, to, least = found
            assets = f"all of the router's {self._assets[pool].symbol}"
            return f"Deposit {assets} for at least {tokens[pool].show(least)}, paid to {who(to)}."
        if found := abi.REDEEM.arguments(data) or abi.REDEEM_WITH_ROUTES.arguments(data):
            pool, to, amount, least, *routes = found
            how = ", selling the pool's positions by quoted routes" if routes else ""
            shares, assets = tokens[pool].show(amount, up=True), self._assets[pool].show(least)
            return f"Redeem {shares} for at least {assets}, paid to {who(to)}{how}."
        if found := abi.WITHDRAW.arguments(data):
            pool, to, amount, most = found
            shares = tokens[pool].show(most, up=True)
            return f"Withdraw {self._assets[pool].show(amount)} to {who(to)}, for at most {shares}."
        if found := abi.STAKE.arguments(data):
            return f"Stake the router's {tokens[found[0]].symbol} for the owner."
        if found := abi.UNSTAKE.arguments(data):
            return f"Unstake {tokens[found[0]].show(found[2], up=True)} to the owner."
        if found := abi.CLAIM.arguments(data):
            return f"Claim the {tokens[found[0]].symbol} rewards, paid to {who(found[2])}."
        return None

    def _token_call(self, data: bytes) -> str | None:
        tokens, who, coin = self._tokens, self._who, self._coin
        if found := abi.EXPIRATION.arguments(data):
            return f"Fail if mined after {moment(found[0])}."
        if found := abi.PULL_TOKEN.arguments(data):
            token, amount, to = found
            return f"Move {tokens[token].show(amount, up=True)} from the owner to {who(to)}."
        if found := abi.APPROVE.arguments(data):
            return f"The router lets {who(found[1])} take its {tokens[found[0]].symbol}."
        if found := abi.WRAP.arguments(data):
            return f"Wrap the {coin.show(found[0], up=True)} sent with this call."
        if found := abi.UNWRAP.arguments(data):
            return f"Unwrap at least {coin.show(found[0])}, paid to {who(found[1])}."
        if found := abi.SWEEP.arguments(data):
            token, least, to = found
            what = (
                f"at least {tokens[token].show(least)}" if least else f"any {tokens[token].symbol}"
            )
            return f"Send {what} from the router to {who(to)}."
        if found := abi.SWAP.arguments(data):
            swapper, (sell, amount, buy, least, *_) = found
            sold, bought = tokens[checksum(sell)].show(amount), tokens[checksum(buy)].show(least)
            return f"Swap {sold} for at least {bought}, through {swapper}."
        return None
