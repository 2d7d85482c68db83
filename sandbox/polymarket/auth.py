"""API credentials: issued against a wallet's signature, then proved by an HMAC on each request."""

import base64
import hmac
from typing import Any

from eth_abi.abi import encode
from eth_utils.address import to_checksum_address
from eth_utils.crypto import keccak

from sandbox.polymarket.records import Credentials
from sandbox.polymarket.state import State
from sandbox.polymarket.wire import ApiError, Request, unhex

ECRECOVER = "0x" + "01".rjust(40, "0")
DOMAIN_TYPE = "EIP712Domain(string name,string version,uint256 chainId)"
AUTH_TYPE = "ClobAuth(address address,string timestamp,uint256 nonce,string message)"
ATTESTATION = "This message attests that I control the given wallet"
# Users report that a timestamp from the future is refused, and one over about a minute old.
OLDEST_SECONDS = 60


def server_time(state: State, _: Request) -> Any:
    return state.api_time()


def create_key(state: State, request: Request) -> Any:
    address, nonce = _attested(state, request)
    if _key_of(state, address, nonce):
        raise ApiError(400, "Could not create api key")
    state.credentials.append(Credentials("clob", address, nonce))
    return derive_key(state, request)


def derive_key(state: State, request: Request) -> Any:
    if not (found := _key_of(state, *_attested(state, request))):
        raise ApiError(400, "Could not derive api key!")
    return {"apiKey": found.key, "secret": found.secret, "passphrase": found.passphrase}


def revoke_key(state: State, request: Request) -> Any:
    trader(state, request).revoked = True
    return "OK"


def create_builder_key(state: State, request: Request) -> Any:
    issued = Credentials("builder", trader(state, request).address)
    state.credentials.append(issued)
    return {"key": issued.key, "secret": issued.secret, "passphrase": issued.passphrase}


def revoke_builder_key(state: State, request: Request) -> Any:
    _proved(state, request, "builder", "POLY_BUILDER_").revoked = True
    return "OK"


def trader(state: State, request: Request) -> Credentials:
    """Whose L2 headers these are."""
    found = _proved(state, request, "clob", "POLY_")
    if request.header("POLY_ADDRESS").lower() != found.address.lower():
        raise _unauthorized()
    return found


def check_relayer_access(state: State, request: Request) -> None:
    if key := request.header("RELAYER_API_KEY"):
        address = _live(state, "relayer", key).address
        if request.header("RELAYER_API_KEY_ADDRESS").lower() != address.lower():
            raise _unauthorized()
    else:
        _proved(state, request, "builder", "POLY_BUILDER_")


def _proved(state: State, request: Request, kind: str, prefix: str) -> Credentials:
    found = _live(state, kind, request.header(f"{prefix}API_KEY"))
    timestamp = request.header(f"{prefix}TIMESTAMP")
    message = f"{timestamp}{request.method}{request.path}".encode() + request.body
    digest = hmac.digest(base64.urlsafe_b64decode(found.secret), message, "sha256")
    expected = (found.passphrase, base64.urlsafe_b64encode(digest).decode())
    given = (request.header(f"{prefix}PASSPHRASE"), request.header(f"{prefix}SIGNATURE"))
    if given != expected or not _is_recent(state, timestamp):
        raise _unauthorized()
    return found


def _live(state: State, kind: str, key: str) -> Credentials:
    for each in state.credentials:
        if (each.kind, each.key, each.revoked) == (kind, key, False):
            return each
    raise _unauthorized()


def _key_of(state: State, address: str, nonce: int) -> Credentials | None:
    for each in state.credentials:
        if (each.kind, each.address, each.nonce, each.revoked) == ("clob", address, nonce, False):
            return each
    return None


def _attested(state: State, request: Request) -> tuple[str, int]:
    """The address and nonce of the L1 headers, once the chain has recovered their signer."""
    refusal = ApiError(401, "Invalid L1 Request headers")
    timestamp = request.header("POLY_TIMESTAMP")
    try:
        address = to_checksum_address(request.header("POLY_ADDRESS"))
        nonce = int(request.header("POLY_NONCE"))
        signature = unhex(request.header("POLY_SIGNATURE"))
    except ValueError as error:
        raise refusal from error
    if len(signature) != 65 or nonce < 0 or not _is_recent(state, timestamp):
        raise refusal
    domain = _hash_struct(DOMAIN_TYPE, "ClobAuthDomain", "1", state.chain.chain_id)
    contents = _hash_struct(AUTH_TYPE, int(address, 16), timestamp, nonce, ATTESTATION)
    data = (
        keccak(b"\x19\x01" + domain + contents) + signature[64:].rjust(32, b"\0") + signature[:64]
    )
    signer = state.chain.rpc("eth_call", {"to": ECRECOVER, "data": "0x" + data.hex()}, "latest")
    if signer[-40:] != address[2:].lower():
        raise refusal
    return address, nonce


def _hash_struct(*fields: str | int) -> bytes:
    words = (keccak(text=f) if isinstance(f, str) else encode(["uint256"], [f]) for f in fields)
    return keccak(b"".join(words))


def _is_recent(state: State, timestamp: str) -> bool:
    return timestamp.isdecimal() and 0 <= state.api_time() - int(timestamp) <= OLDEST_SECONDS


def _unauthorized() -> ApiError:
    return ApiError(401, "Unauthorized/Invalid api key")
