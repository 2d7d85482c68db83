"""The Autopool system's functions, events and errors.

Signatures are from Tokemak/v2-core-pub and the ABIs in Tokemak/v2-rebalance-dashboard.
"""

from planner.chains.evm.abi.codec import Function, topic

# SystemRegistry and pool registry
ROUTER = Function("autoPoolRouter()", "address")
POOL_REGISTRY = Function("autoPoolRegistry()", "address")
SWAPPER_REGISTRY = Function("asyncSwapperRegistry()", "address")
WETH = Function("weth()", "address")
TOKE = Function("toke()", "address")
IS_REGISTERED = Function("isRegistered(address)", "bool")
IS_VAULT = Function("isVault(address)", "bool")

# Pool, beside ERC-4626
REWARDER = Function("rewarder()", "address")
IS_PAST_REWARDER = Function("isPastRewarder(address)", "bool")
# Only the pools of 2024 have this.
PAST_REWARDERS = Function("getPastRewarders()", "address[]")
PAUSED = Function("paused()", "bool")
IS_SHUTDOWN = Function("isShutdown()", "bool")
OLDEST_DEBT_REPORT = Function("oldestDebtReporting()")
ASSET_BREAKDOWN = Function("getAssetBreakdown()", ("uint256",) * 4)
WITHDRAWAL_QUEUE = Function("getWithdrawalQueue()", "address[]")
DESTINATION_INFO = Function("getDestinationInfo(address)", ("uint256",) * 5)

# Destination
UNDERLYING_RESERVES = Function("underlyingReserves()", ("address[]", "uint256[]"))
UNDERLYING_SUPPLY = Function("underlyingTotalSupply()")

# Router
MULTICALL = Function("multicall(bytes[])")
EXPIRATION = Function("expiration(uint256)")
PULL_TOKEN = Function("pullToken(address,uint256,address)")
APPROVE = Function("approve(address,address,uint256)")
DEPOSIT = Function("deposit(address,address,uint256,uint256)")
REDEEM = Function("redeem(address,address,uint256,uint256)")
WITHDRAW = Function("withdraw(address,address,uint256,uint256)")
STAKE = Function("stakeVaultToken(address,uint256)")
UNSTAKE = Function("withdrawVaultToken(address,address,uint256,bool)")
DEPOSIT_BALANCE = Function("depositBalance(address,address,uint256)")
WRAP = Function("wrapWETH9(uint256)")
UNWRAP = Function("unwrapWETH9(uint256,address)")
SWEEP = Function("sweepToken(address,uint256,address)")
SWAP = Function("swapTokenBalance(address,(address,uint256,address,uint256,bytes,bytes,uint256))")
ROUTES = "(address,address,address,bytes)[]"
REDEEM_WITH_ROUTES = Function(f"redeemWithRoutes(address,address,uint256,uint256,{ROUTES})")
PREVIEW_WITH_ROUTES = Function(f"previewRedeemWithRoutes(address,uint256,{ROUTES})")
ROUTES_RESULT = Function("PreviewRedeemWithRoutesResult(uint256)")
# Every router version has this form, and it claims the extra rewards too.
CLAIM = Function("claimAutopoolRewards(address,address,address)")

# Rewarder
EARNED = Function("earned(address)")
REWARD_TOKEN = Function("rewardToken()", "address")
EXTRA_REWARDS = Function("extraRewards()", "address[]")
LOCK_DURATION = Function("tokeLockDuration()")
STAKING_TOKEN = Function("stakingToken()", "address")
WITHDRAW_STAKE = Function("withdraw(address,uint256,bool)")
GET_REWARD = Function("getReward(address,address,bool)")
GET_EXTRA_REWARD = Function("getReward(address,address)")
WITHDRAWN_TOPIC = topic("Withdrawn(address,uint256)")
# On a staked deposit the pool's own Deposit names the router; only this names the user.
STAKED_TOPIC = topic("Staked(address,uint256)")
REWARD_PAID_TOPIC = topic("RewardPaid(address,address,uint256)")

ERRORS = {
    "TimestampTooOld()": "its deadline had passed",
    "MinSharesError()": "the price moved, and the deposit would get fewer shares than agreed",
    "MinAmountError()": "the price moved, and the withdrawal would pay less than agreed",
    "MaxSharesError()": "the price moved, and the withdrawal would cost more shares than agreed",
    "InsufficientToken()": "the swap would pay less than agreed",
    "InsufficientWETH9()": "the price moved, and it would pay less ETH than agreed",
    "InsufficientETH()": "too little ETH was sent with it",
    "SwapFailed()": "the swap failed, most likely because the price moved or its quote ran out",
    "InsufficientBuyAmount()": "the amount is too small to swap",
    "InsufficientBuyAmountReceived(uint256,uint256)": "the swap would pay less than agreed",
    "NotRegistered()": "the swap would use a contract that the registry does not approve",
    "MulticallFailed()": "the router refused one of the calls and gave no reason",
    "ItemNotFound()": "the router does not know this pool or its rewarder",
    "InvalidAddress(address)": "the router does not know this pool",
    "AccessDenied()": "the rewarder does not accept this router, which may have been replaced",
    "ERC4626DepositExceedsMax(uint256,uint256)": "the pool is paused, shut down or full",
    "IsPaused()": "the pool is paused",
    "ERC4626ExceededMaxRedeem(address,uint256,uint256)": (
        "it needs more shares than the wallet holds, perhaps because the price moved"
    ),
    "AmountExceedsAllowance(uint256,uint256)": (
        "it needs more shares than were approved, perhaps because the price moved"
    ),
    "TooFewAssets(uint256,uint256)": "the pool cannot raise that much at present prices",
    "PositivePriceRecoupNotCovered(uint256)": "the pool cannot raise that much at present prices",
    "InvalidParam(string)": "an amount is zero, or rounds to zero",
    "NavOpsInProgress()": "the pool is in the middle of its own accounting",
    "NavDecreased(uint256,uint256)": "the pool's own accounting guard stopped it",
    "BalanceNotSettled()": "an exchange that the pool uses would not quote",
}
