"""The Lens: every pool's fees and destinations. One call covers the whole chain."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from planner.chains.evm.abi.codec import Function, checksum, to_hex
from planner.chains.evm.rpc.node import Node, RevertedError
from planner.chains.rpc.failover import NodeError
from planner.errors import WetinkError
from planner.products.vaults.insights import FeeRates, Slice, Spread
from planner.text import clean
from planner.values import BPS, Call, Token

# From the ABI in Tokemak/v2-rebalance-dashboard.
POOL = (
    "(address,string,string,bytes32,address,uint256,uint256,bool,bool,bool,uint8,address,address,"
    "uint256,uint256,uint256,uint256,uint256)"
)
DESTINATION = (
    "(address,string,uint256,uint256,uint256,uint256,uint256,uint256,uint256,bool,bool,bool,uint8,"
    "uint256,uint256,address,address,string,string,uint256,uint8,int256,(address)[],(address)[],"
    "(string)[],(uint256,uint256,int256,uint24[10],uint40)[],(uint256)[],uint256[],uint40[],"
    "uint256[])"
)
POOLS = Function("getPools()", f"{POOL}[]")
POOLS_AND_DESTINATIONS = Function("getPoolsAndDestinations()", f"({POOL}[],{DESTINATION}[][])")

# Positions in those tuples. Each begins with its address.
STREAMING_FEE, PERIODIC_FEE, FEES_INCOMPLETE, IDLE = 5, 6, 8, 15
EXCHANGE, VALUE, LP_SYMBOL, TOKENS, SYMBOLS, TOKEN_VALUES = 1, 8, 17, 23, 24, 26


async def pool_fees(node: Node) -> dict[str, FeeRates]:
    return {
        checksum(pool[0]): FeeRates(pool[STREAMING_FEE], pool[PERIODIC_FEE])
        for pool in await _ask(node, POOLS)
        if not pool[FEES_INCOMPLETE] and max(pool[STREAMING_FEE], pool[PERIODIC_FEE]) <= BPS
    }


async def pool_spread(node: Node, address: str, asset: Token) -> Spread:
    pools, destinations = await _ask(node, POOLS_AND_DESTINATIONS)
    for pool, held in zip(pools, destinations, strict=False):
        if checksum(pool[0]) == address:
            places = [
                Slice(clean(d[LP_SYMBOL], 40), checksum(d[0]), d[VALUE], clean(d[EXCHANGE], 24))
                for d in held
            ]
            idle = Slice("Idle", None, pool[IDLE])
            return Spread([*places, idle], _by_token(held, asset, idle.assets))
    raise WetinkError("read_failed", "The Lens does not list this pool.")


def _by_token(destinations: Sequence[Any], asset: Token, idle: int) -> list[Slice]:
    """The Lens values tokens in ETH, or not at all, so its figures serve only as weights."""
    names: dict[str | None, str] = {asset.address: asset.symbol, None: "Not broken down"}
    totals: Counter[str | None] = Counter({asset.address: idle})
    for held in destinations:
        weights = [weight for (weight,) in held[TOKEN_VALUES]]
        if len(held[TOKENS]) == 1:
            weights = [1]
        if not sum(weights) or not len(weights) == len(held[TOKENS]) == len(held[SYMBOLS]):
            totals[None] += held[VALUE]
            continue
        for (token,), (symbol,), weight in zip(held[TOKENS], held[SYMBOLS], weights, strict=True):
            names.setdefault(checksum(token), clean(symbol, 24))
            totals[checksum(token)] += held[VALUE] * weight // sum(weights)
    return [Slice(names[token], token, assets) for token, assets in totals.items()]


async def _ask(node: Node, function: Function) -> Any:
    chain = node.chain
    lens = chain.contracts.get("autopools_lens")
    if lens is None:
        raise WetinkError("read_failed", f"No Lens is set up for {chain.name}.")
    try:
        # Some nodes give the zero address less gas.
        answer = function.result(
            await node.call(Call(to=lens, data=to_hex(function.encode())), lens)
        )
    except (NodeError, RevertedError):
        answer = None
    if answer is None:
        raise WetinkError(
            "read_failed",
            "The Lens did not answer. It can need more gas than a public node allows a call; "
            f"WETINK_RPC_{chain.id} can name another node.",
        )
    return answer
