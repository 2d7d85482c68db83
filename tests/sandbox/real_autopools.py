"""Selectors and topics of the real Autopools contracts, from Tokemak's public ABIs and source."""

SWAP = "(address,uint256,address,uint256,bytes,bytes,uint256)"
ROUTE = "(address,address,address,bytes)"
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

FUNCTIONS = {
    "Router": {
        "multicall(bytes[])": "0xac9650d8",
        "expiration(uint256)": "0xa1e08911",
        "pullToken(address,uint256,address)": "0x73d15414",
        "approve(address,address,uint256)": "0xe1f21c67",
        "wrapWETH9(uint256)": "0xb4560433",
        "unwrapWETH9(uint256,address)": "0x49404b7c",
        "sweepToken(address,uint256,address)": "0xdf2ab5bb",
        "refundETH()": "0x12210e8a",
        "deposit(address,address,uint256,uint256)": "0x20e8c565",
        "depositBalance(address,address,uint256)": "0x9822f51f",
        "redeem(address,address,uint256,uint256)": "0x4be47418",
        "withdraw(address,address,uint256,uint256)": "0x7bfe950c",
        "stakeVaultToken(address,uint256)": "0xb67ad9a2",
        "withdrawVaultToken(address,address,uint256,bool)": "0x48840162",
        "claimAutopoolRewards(address,address,address,bool)": "0xa314d5a7",
        "claimAutopoolRewards(address,address,address)": "0x2d5ff2f7",
        f"swapTokenBalance(address,{SWAP})": "0x1268ed9d",
        f"redeemWithRoutes(address,address,uint256,uint256,{ROUTE}[])": "0xa5e0a58a",
        f"previewRedeemWithRoutes(address,uint256,{ROUTE}[])": "0xe465ec26",
    },
    "Autopool": {
        "asset()": "0x38d52e0f",
        "rewarder()": "0xdcc3e06e",
        "decimals()": "0x313ce567",
        "symbol()": "0x95d89b41",
        "name()": "0x06fdde03",
        "balanceOf(address)": "0x70a08231",
        "allowance(address,address)": "0xdd62ed3e",
        "totalSupply()": "0x18160ddd",
        "approve(address,uint256)": "0x095ea7b3",
        "paused()": "0x5c975abb",
        "isShutdown()": "0xbf86d690",
        "shutdownStatus()": "0x2e4c9697",
        "oldestDebtReporting()": "0x53589b74",
        "previewDeposit(uint256)": "0xef8b30f7",
        "previewRedeem(uint256)": "0x4cdad506",
        "previewWithdraw(uint256)": "0x0a28a477",
        "maxDeposit(address)": "0x402d267d",
        "maxRedeem(address)": "0xd905777e",
        "totalAssets()": "0x01e1d114",
        "convertToAssets(uint256)": "0x07a2d13a",
        "convertToShares(uint256)": "0xc6e6f592",
        "isPastRewarder(address)": "0xe9f45bec",
        "getPastRewarders()": "0x19e65034",
        "totalAssets(uint8)": "0xa90a227a",
        "convertToAssets(uint256,uint256,uint256,uint8)": "0x48b80c5d",
        "getAssetBreakdown()": "0x6fcb5f3d",
        "getWithdrawalQueue()": "0x0e73ecef",
        "getDestinationInfo(address)": "0x19004142",
    },
    "Rewarder": {
        "balanceOf(address)": "0x70a08231",
        "earned(address)": "0x008cc262",
        "tokeLockDuration()": "0x6f73a38f",
        "rewardToken()": "0xf7c618c1",
        "stakingToken()": "0x72f702f3",
        "extraRewards()": "0xe21c81d3",
        "stake(address,uint256)": "0xadc9772e",
        "withdraw(address,uint256,bool)": "0xead5d359",
        "getReward(address,address,bool)": "0xc5285794",
    },
    "ExtraRewarder": {
        "getReward(address,address)": "0x6b091695",
        "tokeLockDuration()": "0x6f73a38f",
    },
    "SystemRegistry": {
        "toke()": "0xf543bb0e",
        "autoPoolRouter()": "0x30d960af",
        "autoPoolRegistry()": "0x047e5138",
        "weth()": "0x3fc8cef3",
        "asyncSwapperRegistry()": "0x6dbba4c5",
    },
    "SwapperRegistry": {"isRegistered(address)": "0xc3c5a547"},
    "Destination": {
        "getPool()": "0x026b1d5f",
        "underlyingReserves()": "0xf18a6b78",
        "underlyingTotalSupply()": "0x475c326a",
    },
    "Lens": {"getPools()": "0x673a2a1f", "getPoolsAndDestinations()": "0xc69e97f9"},
    "PoolRegistry": {
        "listVaults()": "0x50cc258e",
        "isVault(address)": "0x652b9b41",
    },
}

ERRORS = {
    "Router": {
        "TimestampTooOld()": "0xd40fc74b",
        "MinSharesError()": "0xa267cc60",
        "MinAmountError()": "0x6e8c873b",
        "MaxSharesError()": "0xac119613",
        "InsufficientToken()": "0x675cae38",
        "InsufficientWETH9()": "0x409a171f",
        "InsufficientETH()": "0x6a12f104",
        "MulticallFailed()": "0x4d6a2328",
        "ItemNotFound()": "0xd3ed043d",
        "InvalidAddress(address)": "0x8e4c8aa6",
        "NotRegistered()": "0xaba47339",
        "PreviewRedeemWithRoutesResult(uint256)": "0x49669a72",
    },
    "Swapper": {
        "InsufficientBuyAmount()": "0x63988c13",
        "SwapFailed()": "0x81ceff30",
        "InsufficientBuyAmountReceived(uint256,uint256)": "0x9d130982",
    },
    "Autopool": {
        "ERC4626DepositExceedsMax(uint256,uint256)": "0xa394f474",
        "IsPaused()": "0x1309a563",
        "ERC4626ExceededMaxRedeem(address,uint256,uint256)": "0xb94abeec",
        "AmountExceedsAllowance(uint256,uint256)": "0x8d57a85f",
        "ERC20InsufficientAllowance(address,uint256,uint256)": "0xfb8f41b2",
        "ERC20InsufficientBalance(address,uint256,uint256)": "0xe450d38c",
        "InvalidParam(string)": "0x4389d5ab",
        "TooFewAssets(uint256,uint256)": "0x9db859db",
        "BalanceNotSettled()": "0x20f1d86d",
    },
    "Rewarder": {
        "AccessDenied()": "0x4ca88867",
        "InvalidParam(string)": "0x4389d5ab",
    },
}

# Each event's topic, and how many of its leading arguments are indexed.
EVENTS = {
    "Autopool": {
        "Deposit": ("0xdcbc1c05240f31ff3ad067ef1ee35ce4997762752e3a095284754544f4c709d7", 2),
        "Withdraw": ("0xfbde797d201c681b91056529119e0b02407c7bb96a4a2c75c01fc9667232c8db", 3),
        "Transfer": ("0xddf252ad1be2c89b69c2b068fc378daa952ba7f163c4a11628f55a4df523b3ef", 2),
    },
    "Rewarder": {
        "Staked": ("0x9e71bc8eea02a63969f509818f2dafb9254532904319f9dbda79b67bd34a5f3d", 1),
        "Withdrawn": ("0x7084f5476618d8e60b11ef0d7d3f06914655adb8793e28ff7f018d4c76d505d5", 1),
        "RewardPaid": ("0x540798df468d7b23d11f156fdb954cb19ad414d150722a7b6d55ba369dea792e", 2),
    },
    "Swapper": {
        "Swapped": ("0xa54201e99d8e1488291e015a3af88c7a169bcf4932617ecd9536e1f1ad435110", 2),
    },
    "WETH": {
        "Transfer": ("0xddf252ad1be2c89b69c2b068fc378daa952ba7f163c4a11628f55a4df523b3ef", 2),
    },
}
