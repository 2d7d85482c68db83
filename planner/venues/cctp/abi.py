"""The parts of Circle's contracts that Wetink calls or reads."""

from planner.chains.evm.abi.codec import Function, topic
from planner.chains.evm.abi.records import Log

BURN = Function(
    "depositForBurnWithHook(uint256,uint32,bytes32,address,bytes32,uint256,uint32,bytes)"
)
PLAIN_BURN = Function("depositForBurn(uint256,uint32,bytes32,address,bytes32,uint256,uint32)")
MINT = Function("receiveMessage(bytes,bytes)", "bool")
# What the minter then calls on USDC.
TOKEN_MINT = Function("mint(address,uint256)", "bool")

MIN_FEE = Function("getMinFeeAmount(uint256)")
REMOTE_MESSENGER = Function("remoteTokenMessengers(uint32)", "bytes32")
LOCAL_MINTER = Function("localMinter()", "address")
IS_DENYLISTED = Function("isDenylisted(address)", "bool")
USED_NONCES = Function("usedNonces(bytes32)")
LOCAL_DOMAIN = Function("localDomain()", "uint32")
PAUSED = Function("paused()", "bool")
BURN_LIMIT = Function("burnLimitsPerMessage(address)")
LOCAL_TOKEN = Function("getLocalToken(uint32,bytes32)", "address")

MESSAGE_SENT = topic("MessageSent(bytes)")
MESSAGE_RECEIVED = topic("MessageReceived(address,uint32,bytes32,bytes32,uint32,bytes)")
MINT_AND_WITHDRAW = topic("MintAndWithdraw(address,uint256,address,uint256)")

# Asks Circle to send the mint: its name, then a version and a length of zero.
FORWARD_HOOK = b"cctp-forward".ljust(32, b"\0")
THRESHOLDS = {"fast": 1000, "standard": 2000}
ANY_CALLER = bytes(32)


def is_event(log: Log, emitter: str, event: str) -> bool:
    return log.address == emitter and log.topics[:1] == (event,)
