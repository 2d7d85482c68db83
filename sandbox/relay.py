"""What the demo wallet may ask of a node. It sends unsigned, so it must reach only the sandbox."""

from collections.abc import Mapping
from ipaddress import ip_address
from typing import Annotated, Any, Literal

import httpx
from eth_utils.address import to_checksum_address
from pydantic import BaseModel, Field, Json, StrictInt, TypeAdapter

from sandbox.node import CHAIN_NAMES, GAS_LIMIT, OWNER_INDEX, rpc

# EIP-1193 and JSON-RPC error codes.
UNAUTHORIZED = 4100
UNSUPPORTED_METHOD = 4200
CHAIN_DISCONNECTED = 4901
UNKNOWN_CHAIN = 4902
INVALID_PARAMS = -32602
INTERNAL_ERROR = -32603

Address = Annotated[str, Field(pattern=r"^0x[0-9a-fA-F]{40}$")]
Quantity = Annotated[str, Field(pattern=r"^0x[0-9a-fA-F]{1,64}$")]
Data = Annotated[str, Field(pattern=r"^0x([0-9a-fA-F]{2})*$")]


class Transaction(BaseModel, extra="forbid"):
    sender: Address = Field(alias="from")
    to: Address
    data: Data = "0x"
    value: Quantity = "0x0"
    # No estimate: a call that has gone stale is mined and reverts, as on a real chain.
    gas: Quantity = hex(GAS_LIMIT)
    nonce: Quantity | None = None
    chain_id: Quantity | None = Field(default=None, alias="chainId")


class TypedData(BaseModel, extra="forbid"):
    types: dict[str, list[dict[str, str]]]
    primary_type: str = Field(alias="primaryType")
    domain: dict[str, Any]
    message: dict[str, Any]


ALLOWED_PARAMS: dict[str, TypeAdapter[Any]] = {
    "eth_accounts": TypeAdapter(tuple[()]),
    "eth_getTransactionCount": TypeAdapter(tuple[Address, Literal["latest", "pending"]]),
    "eth_sendTransaction": TypeAdapter(tuple[Transaction]),
    "eth_signTypedData_v4": TypeAdapter(tuple[Address, Json[TypedData]]),
    "personal_sign": TypeAdapter(tuple[Data, Address]),
}


class WalletRequest(BaseModel, extra="forbid"):
    chain_id: StrictInt
    method: str
    params: list[Any] = []


class RefusedError(Exception):
    def __init__(self, code: int, message: str) -> None:
        super().__init__(message)
        self.code = code


def relay(request: WalletRequest, rpc_urls: Mapping[int, str]) -> Any:
    """The node's answer. Bad params raise pydantic's ValidationError."""
    if request.method not in ALLOWED_PARAMS:
        raise RefusedError(UNSUPPORTED_METHOD, "The demo wallet does not support this method.")
    params = ALLOWED_PARAMS[request.method].validate_python(request.params)
    url = _sandbox_url(request.chain_id, rpc_urls)

    with httpx.Client(trust_env=False) as http:
        # Asked every time, since another node may have taken over the port.
        if rpc(http, url, "eth_chainId") != hex(request.chain_id):
            raise RefusedError(CHAIN_DISCONNECTED, "The node is not running this sandbox chain.")
        if request.method == "eth_getTransactionCount":
            return rpc(http, url, request.method, *params)
        owner = _owner(rpc(http, url, "eth_accounts"))
        if request.method == "eth_accounts":
            return [owner]
        if request.method == "personal_sign":
            _require_owner(params[1], owner)
            return rpc(http, url, request.method, params[0], owner)
        if request.method == "eth_signTypedData_v4":
            typed_data = _signable(params[0], params[1], owner, request.chain_id)
            return rpc(http, url, request.method, owner, typed_data)
        return rpc(http, url, request.method, _checked(params[0], owner, request.chain_id))


def _sandbox_url(chain_id: int, rpc_urls: Mapping[int, str]) -> str:
    if chain_id not in CHAIN_NAMES or chain_id not in rpc_urls:
        raise RefusedError(UNKNOWN_CHAIN, "The demo wallet works on running sandbox chains only.")
    if not is_loopback(rpc_urls[chain_id]):
        raise RefusedError(CHAIN_DISCONNECTED, "The demo wallet talks to this computer only.")
    return rpc_urls[chain_id]


def is_loopback(url: str) -> bool:
    try:
        host = httpx.URL(url).host
        return host == "localhost" or ip_address(host).is_loopback
    except (httpx.InvalidURL, ValueError):
        return False


def _owner(accounts: list[str]) -> str:
    if len(accounts) <= OWNER_INDEX:
        raise RefusedError(CHAIN_DISCONNECTED, "The node has no unlocked sandbox owner.")
    return to_checksum_address(accounts[OWNER_INDEX])


def _require_owner(signer: str, owner: str) -> None:
    if signer.lower() != owner.lower():
        raise RefusedError(UNAUTHORIZED, "The demo wallet signs for the sandbox owner only.")


def _signable(signer: str, typed_data: TypedData, owner: str, chain_id: int) -> dict[str, Any]:
    _require_owner(signer, owner)
    # A signature whose domain leaves out the chain would hold on real ones too.
    binds_chain = {"name": "chainId", "type": "uint256"} in typed_data.types.get("EIP712Domain", [])
    named = typed_data.domain.get("chainId")
    if not binds_chain or named not in (chain_id, str(chain_id), hex(chain_id)):
        raise RefusedError(INVALID_PARAMS, "The demo wallet signs for this sandbox chain only.")
    return typed_data.model_dump(by_alias=True)


def _checked(transaction: Transaction, owner: str, chain_id: int) -> dict[str, str]:
    if transaction.sender.lower() != owner.lower():
        raise RefusedError(UNAUTHORIZED, "The demo wallet sends for the sandbox owner only.")
    if transaction.chain_id is not None and int(transaction.chain_id, 16) != chain_id:
        raise RefusedError(INVALID_PARAMS, "The transaction is for another chain.")
    return transaction.model_dump(by_alias=True, exclude_none=True)
