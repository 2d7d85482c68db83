"""Uniswap V3 from its makers' own bytecode, with pools that tests and demos can move and drain."""

from collections.abc import Mapping
from fractions import Fraction
from math import floor, isqrt, log
from typing import Any

from eth_abi.abi import encode

from sandbox.abi import calldata
from sandbox.node import Node
from sandbox.npm import hardhat_artifact

CORE = "@uniswap/v3-core@1.0.1"
PERIPHERY = "@uniswap/v3-periphery@1.4.4"
ROUTER = "@uniswap/swap-router-contracts@1.3.1"

BPS = 10_000
UNLIMITED = 2**256 - 1
# So much of each token that no pool or lever runs short.
STOCK = 10**30
TICK_SPACINGS = {100: 1, 500: 10, 3_000: 60, 10_000: 200}
# Liquidity lies this many ticks, each a basis point, to either side of the opening price.
RANGE_TICKS = 6_000

CREATE = "createAndInitializePoolIfNecessary(address,address,uint24,uint160)"
MINT = "mint((address,address,uint24,int24,int24,uint256,uint256,uint256,uint256,address,uint256))"
DECREASE = "decreaseLiquidity((uint256,uint128,uint256,uint256,uint256))"
COLLECT = "collect((uint256,address,uint128,uint128))"
SWAP = "exactInputSingle((address,address,uint24,address,uint256,uint256,uint160))"
POSITION = "(uint96,address,address,address,uint24,int24,int24,uint128)"


class Uniswap:
    """Making one deploys it. A lever takes a pair in either order, and acts on all its pools."""

    def __init__(self, node: Node, weth: str) -> None:
        self._node, self._weth = node, weth
        self.factory = self._deploy(CORE, "UniswapV3Factory")
        self._positions = self._deploy(
            PERIPHERY, "NonfungiblePositionManager", self.factory, weth, 0
        )
        self.router = self._deploy(ROUTER, "SwapRouter02", 0, self.factory, self._positions, weth)
        self.quoter = self._deploy(PERIPHERY, "lens/QuoterV2", self.factory, weth)
        self.multicall = self._deploy(PERIPHERY, "lens/UniswapInterfaceMulticall")
        self._send(self.factory, "enableFeeAmount(uint24,int24)", 100, TICK_SPACINGS[100])

    def add_pool(self, usd_prices: Mapping[str, int | Fraction], fee: int, usd: int) -> str:
        """A pool of these two tokens at these prices, holding about `usd` dollars of each."""
        tokens = sorted(usd_prices, key=str.lower)
        amounts = [
            int(Fraction(usd) / usd_prices[it] * 10 ** self._node.call(it, "decimals()"))
            for it in tokens
        ]
        for token in tokens:
            self._stock(token, self._positions)
        spacing = TICK_SPACINGS[fee]
        tick = floor(log(amounts[1] / amounts[0], 1.0001)) // spacing * spacing
        ticks, provider = (tick - RANGE_TICKS, tick + RANGE_TICKS), self._node.provider
        calls = [
            calldata(CREATE, *tokens, fee, isqrt((amounts[1] << 192) // amounts[0])),
            calldata(MINT, (*tokens, fee, *ticks, *amounts, 0, 0, provider, UNLIMITED)),
        ]
        self._send(self._positions, "multicall(bytes[])", calls)
        return self.pools(*tokens)[fee]

    def pools(self, token: str, other: str) -> dict[int, str]:
        """By fee."""
        signature = "getPool(address,address,uint24)"
        found = {
            fee: self._node.call(self.factory, signature, token, other, fee, returns="address")
            for fee in TICK_SPACINGS
        }
        return {fee: pool for fee, pool in found.items() if int(pool, 16)}

    def move_price(self, token: str, other: str, bps: int) -> None:
        """Trade until `token` costs this much more of `other`, or less if `bps` is negative."""
        sell, buy = (other, token) if bps > 0 else (token, other)
        change = Fraction(BPS + bps, BPS) ** (1 if token.lower() < other.lower() else -1)
        self._stock(sell, self.router)
        for fee, pool in self.pools(token, other).items():
            target = isqrt(int(self._node.call(pool, "slot0()", returns="uint160") ** 2 * change))
            self._send(self.router, SWAP, (sell, buy, fee, self._node.provider, STOCK, 0, target))

    def drain(self, token: str, other: str, leave_bps: int = 0) -> None:
        """Take out the pair's liquidity, or all but this part of it."""
        node, manager = self._node, self._positions
        for position in range(1, node.call(manager, "totalSupply()") + 1):
            found = node.call(manager, "positions(uint256)", position, returns=POSITION)
            taken = found[-1] * (BPS - leave_bps) // BPS
            if taken and set(found[2:4]) == {token.lower(), other.lower()}:
                self._send(manager, DECREASE, (position, taken, 0, 0, UNLIMITED))
                self._send(manager, COLLECT, (position, node.provider, 2**128 - 1, 2**128 - 1))

    def _stock(self, token: str, spender: str) -> None:
        provider = self._node.provider
        if not self._node.balance(token, provider):
            if token == self._weth:
                self._node.send(token, "deposit()", sender=provider, value=STOCK)
            else:
                self._send(token, "mint(address,uint256)", provider, STOCK)
        if not self._node.call(token, "allowance(address,address)", provider, spender):
            self._send(token, "approve(address,uint256)", spender, UNLIMITED)

    def _send(self, to: str, signature: str, *args: Any) -> None:
        self._node.send(to, signature, *args, sender=self._node.provider)

    def _deploy(self, package: str, source: str, *addresses: str | int) -> str:
        name = source.rpartition("/")[2]
        compiled = hardhat_artifact(package, f"artifacts/contracts/{source}.sol/{name}.json")
        words = [int(it, 16) if isinstance(it, str) else it for it in addresses]
        code = bytes.fromhex(compiled.bytecode[2:]) + encode(["uint256"] * len(words), words)
        return self._node.create(code, self._node.provider)
