"""The functions and events that Wetink uses of Polymarket's contracts."""

from planner.chains.evm.abi.codec import Function, topic

WRAP = Function("wrap(address,address,uint256)")
UNWRAP = Function("unwrap(address,address,uint256)")
PAUSED = Function("paused(address)", "bool")

SPLIT_V1 = Function("splitPosition(address,bytes32,bytes32,uint256[],uint256)")
MERGE_V1 = Function("mergePositions(address,bytes32,bytes32,uint256[],uint256)")
REDEEM_V1 = Function("redeemPositions(address,bytes32,bytes32,uint256[])")
PAYOUT_DENOMINATOR = Function("payoutDenominator(bytes32)")
PAYOUT_NUMERATORS = Function("payoutNumerators(bytes32,uint256)")

SPLIT_V2 = Function("split(bytes31,uint256)")
MERGE_V2 = Function("merge(bytes31,uint256)")
REDEEM_V2 = Function("redeem(bytes31,uint256,uint256)")
GET_PAYOUT = Function("getPayout(uint256,uint256)")

ORDER_STATUS = Function("getOrderStatus(bytes32)", ("bool", "uint248"))
TRADING_PAUSED = Function("paused()", "bool")
USER_PAUSED_AT = Function("userPausedBlockAt(address)")
ORDER_FILLED = topic(
    "OrderFilled(bytes32,address,address,uint8,uint256,uint256,uint256,uint256,bytes32,bytes32)"
)

OWNER = Function("owner()", "address")
GET_OWNERS = Function("getOwners()", "address[]")
BATCH_EXECUTED = topic("BatchExecuted(uint256)")

ERRORS = {
    "OnlyUnpaused()": "Polymarket has paused the contract that does this",
    "TransferFromFailed()": "a contract could not draw the tokens that it needs",
}
