"""The Pool and its aTokens, from version 3.0 on: calls, events and errors."""

from planner.chains.evm.abi.codec import Function, topic

# Rates and indexes have 27 decimals.
RAY = 10**27

SUPPLY = Function("supply(address,uint256,address,uint16)")
WITHDRAW = Function("withdraw(address,uint256,address)")
RESERVE_DATA = Function(
    "getReserveData(address)", (*["uint256"] * 8, *["address"] * 4, *["uint256"] * 3)
)
# The index as it stands now. The one in the reserve's data is as of its last update.
INDEX = Function("getReserveNormalizedIncome(address)")
REVISION = Function("POOL_REVISION()")
# From 3.1.
VIRTUAL_BALANCE = Function("getVirtualUnderlyingBalance(address)")
# From 3.3.
DEFICIT = Function("getReserveDeficit(address)")

ACCOUNT_DATA = Function("getUserAccountData(address)", ("uint256",) * 6)
USER_CONFIGURATION = Function("getUserConfiguration(address)")
USER_E_MODE = Function("getUserEMode(address)")
E_MODE_DATA = Function("getEModeCategoryData(uint8)", "(uint16,uint16,uint16,address,string)")
# From 3.2. Until then a reserve named its one category in its configuration.
E_MODE_COLLATERAL = Function("getEModeCategoryCollateralBitmap(uint8)")

PROVIDER = Function("ADDRESSES_PROVIDER()", "address")
ORACLE = Function("getPriceOracle()", "address")
OWNER = Function("owner()", "address")
ACL_ADMIN = Function("getACLAdmin()", "address")
ASSET_PRICE = Function("getAssetPrice(address)")

UNDERLYING = Function("UNDERLYING_ASSET_ADDRESS()", "address")
SCALED_BALANCE = Function("scaledBalanceOf(address)")
SCALED_SUPPLY = Function("scaledTotalSupply()")

# The Pool's. Each has the reserve's asset as its first topic.
SUPPLY_TOPIC = topic("Supply(address,address,address,uint256,uint16)")
WITHDRAW_TOPIC = topic("Withdraw(address,address,address,uint256)")
REPAY_TOPIC = topic("Repay(address,address,address,uint256,bool)")
LIQUIDATION_TOPIC = topic("LiquidationCall(address,address,address,uint256,uint256,address,bool)")
# An aToken's. Each ends in the index. Its Transfer is of no use, since it includes interest.
MINT_TOPIC = topic("Mint(address,address,uint256,uint256,uint256)")
BURN_TOPIC = topic("Burn(address,address,uint256,uint256,uint256)")
BALANCE_TRANSFER_TOPIC = topic("BalanceTransfer(address,address,uint256,uint256)")

_TOO_SMALL = "the amount is too small for Aave"
# Numeric strings until 3.4, and custom errors since.
_BY_NUMBER_OR_NAME = {
    ("24", "InvalidMintAmount()"): _TOO_SMALL,
    ("25", "InvalidBurnAmount()"): _TOO_SMALL,
    ("26", "InvalidAmount()"): "there is nothing for Aave to move",
    ("27", "ReserveInactive()"): "Aave has switched this token off",
    ("28", "ReserveFrozen()"): "Aave has frozen this token, and takes no more of it",
    ("29", "ReservePaused()"): "Aave has paused deposits and withdrawals of this token",
    ("32", "NotEnoughAvailableUserBalance()"): "that is more than this wallet has in Aave",
    ("35", "HealthFactorLowerThanLiquidationThreshold()"): "too little would be left to back "
    "this wallet's loan on Aave",
    ("51", "SupplyCapExceeded()"): "Aave has reached its limit on deposits of this token",
    ("57", "LtvValidationFailed()"): "this wallet's loan is partly backed by a token that Aave "
    "no longer lends against, which has to be withdrawn first",
}
ERRORS = {
    **{key: words for keys, words in _BY_NUMBER_OR_NAME.items() for key in keys},
    "WithdrawToAToken()": "Aave will not pay a withdrawal to its own token's address",
    "SupplyToAToken()": "Aave will not credit a deposit to its own token's address",
    # It has no error of its own for this: a subtraction underflows.
    "Panic(uint256)": "a contract hit an internal error, as Aave does when it has too little cash "
    "to pay that much now",
}
