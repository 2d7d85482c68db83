"""What vaults have beside the standard: signs that they are not plain, makers' views, errors."""

from planner.chains.evm.abi.codec import Function

COOLDOWN = Function("cooldownDuration()")
SUPPORTS_INTERFACE = Function("supportsInterface(bytes4)", "bool")
# ERC-7540
ASYNC_DEPOSIT = bytes.fromhex("ce3bbe50")
ASYNC_REDEEM = bytes.fromhex("620ee8e4")

# Yearn V3's exits end in a loss in basis points. On Fluid the same selectors end in an amount, so
# they are only for a vault that gives this version.
API_VERSION = Function("apiVersion()", "string")
YEARN_V3 = "3."
WITHDRAW_WITH_LOSS = Function("withdraw(uint256,address,address,uint256)")
REDEEM_WITH_LOSS = Function("redeem(uint256,address,address,uint256)")

# Morpho's vaults and markets, from the ABIs in @morpho-org/blue-sdk-viem 5.2.1
OWNER = Function("owner()", "address")
CURATOR = Function("curator()", "address")
# V1
GUARDIAN = Function("guardian()", "address")
TIMELOCK = Function("timelock()")
FEE = Function("fee()")
LOST_ASSETS = Function("lostAssets()")
MORPHO = Function("MORPHO()", "address")
QUEUE_LENGTH = Function("withdrawQueueLength()")
WITHDRAW_QUEUE = Function("withdrawQueue(uint256)", "bytes32")
MARKET = Function("market(bytes32)", ("uint128",) * 6)
POSITION = Function("position(bytes32,address)", ("uint256", "uint128", "uint128"))
# V2
LIQUIDITY_ADAPTER = Function("liquidityAdapter()", "address")
TIMELOCK_OF = Function("timelock(bytes4)")
ABDICATED = Function("abdicated(bytes4)", "bool")
WIDENING_CHANGES = (
    Function("addAdapter(address)"),
    Function("increaseAbsoluteCap(bytes,uint256)"),
    Function("increaseRelativeCap(bytes,uint256)"),
)
PERFORMANCE_FEE = Function("performanceFee()")
MANAGEMENT_FEE = Function("managementFee()")
SEND_GATE = Function("sendSharesGate()", "address")
RECEIVE_GATE = Function("receiveAssetsGate()", "address")
CAN_SEND = Function("canSendShares(address)", "bool")
CAN_RECEIVE = Function("canReceiveAssets(address)", "bool")

# Yearn V3's vaults, strategies and accountant, from the ABIs in yearn/kong
ROLE_MANAGER = Function("role_manager()", "address")
MANAGEMENT = Function("management()", "address")
IS_SHUTDOWN = Function("isShutdown()", "bool")
TOTAL_IDLE = Function("totalIdle()")
DEFAULT_QUEUE = Function("get_default_queue()", "address[]")
LIMIT_MODULE = Function("withdraw_limit_module()", "address")
STRATEGY = Function("strategies(address)", ("uint256",) * 4)
ACCOUNTANT = Function("accountant()", "address")
VAULT_CONFIG = Function("getVaultConfig(address)", ("uint16",) * 6)

FULL = "the vault is full or closed"
ILLIQUID = "the vault has too little cash to pay that much now"
GATED = "the vault does not admit this account"
ERRORS = {
    # OpenZeppelin
    "ERC4626ExceededMaxDeposit(address,uint256,uint256)": FULL,
    "ERC4626ExceededMaxWithdraw(address,uint256,uint256)": "the vault will not pay that much now",
    # MetaMorpho
    "AllCapsReached()": FULL,
    "NotEnoughLiquidity()": ILLIQUID,
    # Morpho's Vault V2, and the market that pays its exits
    "AbsoluteCapExceeded()": FULL,
    "RelativeCapExceeded()": FULL,
    "ZeroAbsoluteCap()": FULL,
    "insufficient liquidity": ILLIQUID,
    "CannotReceiveShares()": GATED,
    "CannotSendShares()": GATED,
    "CannotReceiveAssets()": GATED,
    "CannotSendAssets()": GATED,
    # Yearn V3's vaults and strategies
    "exceed deposit limit": FULL,
    "ERC4626: deposit more than max": FULL,
    "insufficient assets in vault": ILLIQUID,
    "exceed withdraw limit": "the vault will not pay that much now",
    "too much loss": "the vault would lose more in paying it than this plan allows. A withdrawal "
    "of shares, or of a percentage, allows a loss up to its slippage",
    # Spark
    "SparkVault/deposit-cap-exceeded": FULL,
    "SparkVault/insufficient-liquidity": ILLIQUID,
}
