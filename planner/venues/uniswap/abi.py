"""SwapRouter02, QuoterV2, the pools, and the multicall that caps each call's gas."""

from planner.chains.evm.abi.codec import Function, checksum, topic

# The swap calls have no deadline of their own.
MULTICALL = Function("multicall(uint256,bytes[])")
EXACT_INPUT = Function("exactInput((bytes,address,uint256,uint256))")
EXACT_OUTPUT = Function("exactOutput((bytes,address,uint256,uint256))")
WRAP = Function("wrapETH(uint256)")
UNWRAP = Function("unwrapWETH9(uint256,address)")
PULL = Function("pull(address,uint256)")
SWEEP = Function("sweepToken(address,uint256,address)")
REFUND = Function("refundETH()")
WRAPPED_COIN = Function("WETH9()", "address")
FACTORY = Function("factory()", "address")
# As a swap's recipient, the router reads these as its caller and as itself.
THE_CALLER, THE_ROUTER = (checksum(each.to_bytes(20)) for each in (1, 2))

# The other amount, each pool's price afterwards, the ticks crossed, and gas.
_QUOTE = ("uint256", "uint160[]", "uint32[]", "uint256")
QUOTE_INPUT = Function("quoteExactInput(bytes,uint256)", _QUOTE)
QUOTE_OUTPUT = Function("quoteExactOutput(bytes,uint256)", _QUOTE)
CAPPED_CALLS = Function(
    "multicall((address,uint256,bytes)[])", ("uint256", "(bool,uint256,bytes)[]")
)

LIQUIDITY = Function("liquidity()", "uint128")
# Only its first word: the square root of the price, times 2**96.
SQRT_PRICE = Function("slot0()", "uint160")
# TickMath's bounds, one step in. A pool that has run out stops there, with the swap part filled.
PRICE_LIMITS = (4295128739 + 1, 1461446703485210103287273052203988822378723970342 - 1)
POOL_CODE_HASH = bytes.fromhex("e34f199b19b2b4f47f68442619d555527d244f78a3297ea89325f843f87b8b54")

WRAPPED_TOPIC = topic("Deposit(address,uint256)")
UNWRAPPED_TOPIC = topic("Withdrawal(address,uint256)")

ERRORS = {
    "Transaction too old": "its deadline had passed",
    "Too little received": "the price had moved, and it would have paid less than your minimum",
    "Too much requested": "the price had moved, and it would have cost more than your maximum",
    "STF": "the token could not be taken from the wallet",
    "TF": "the token would not let the pool pay it out",
    "STE": "the receiver does not accept the chain's own coin",
    "IIA": "the token takes a fee on each transfer, which Uniswap's pools do not accept",
}
