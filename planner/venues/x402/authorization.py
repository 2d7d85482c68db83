"""EIP-3009: the message that lets anyone move one amount of the owner's USDC to one payee."""

from planner.chains.evm.abi.codec import Function, to_bytes, to_hex, topic
from planner.chains.evm.abi.typed_data import TypedData, fields
from planner.values import Call

DOMAIN_SEPARATOR = Function("DOMAIN_SEPARATOR()", "bytes32")
PAUSED = Function("paused()", "bool")
# True if it is used or cancelled.
STATE = Function("authorizationState(address,bytes32)", "bool")
TRANSFER = Function(
    "transferWithAuthorization(address,address,uint256,uint256,uint256,bytes32,bytes)"
)
USED = topic("AuthorizationUsed(address,bytes32)")
CANCELED = topic("AuthorizationCanceled(address,bytes32)")

PRIMARY = "TransferWithAuthorization"
FIELDS = fields(
    "address from,address to,uint256 value,uint256 validAfter,uint256 validBefore,bytes32 nonce"
)


def domain_of(chain_id: int, token: str, name: str, version: str) -> TypedData:
    """With no message yet."""
    return TypedData(
        domain={"name": name, "version": version, "chainId": chain_id, "verifyingContract": token},
        structs={PRIMARY: FIELDS},
        primary=PRIMARY,
        message={},
    )


def authorization(
    domain: TypedData, owner: str, payee: str, value: int, valid_before: int, nonce: str
) -> TypedData:
    values = (owner, payee, str(value), "0", str(valid_before), nonce)
    message = {name: each for (_, name), each in zip(FIELDS, values, strict=True)}
    return domain.model_copy(update={"message": message})


def transfer_call(signed: TypedData, signature: bytes) -> Call:
    owner, payee, *numbers, nonce = (str(signed.message[name]) for _, name in FIELDS)
    data = TRANSFER.encode(owner, payee, *map(int, numbers), to_bytes(nonce), signature)
    return Call(to=str(signed.domain["verifyingContract"]), data=to_hex(data))
