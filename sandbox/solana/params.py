"""Reading the parameters of a JSON-RPC call as strictly as a Solana node does."""

from base64 import b64decode
from typing import Any

from solders.signature import Signature
from solders.transaction import VersionedTransaction

from sandbox.solana.addresses import from_base58
from sandbox.solana.shapes import Json, version_of

INVALID_PARAMS = -32602
MOST_TRANSACTION_BYTES, MOST_V1_BYTES = 1232, 4096


class NodeError(Exception):
    def __init__(self, code: int, message: str, data: Any = None) -> None:
        super().__init__(message)
        self.code, self.data = code, data


def require(condition: object, message: str) -> None:
    if not condition:
        raise NodeError(INVALID_PARAMS, message)


def need_base64(options: Json) -> None:
    require(options.get("encoding") == "base64", "The sandbox gives accounts only in base64.")


def need_settled(options: Json) -> None:
    below = options.get("commitment") == "processed"
    require(not below, "Method does not support commitment below `confirmed`")


def signature(text: str) -> str:
    return str(Signature.from_string(text))


def decode(text: str, encoding: str) -> bytes:
    return b64decode(text, validate=True) if encoding == "base64" else from_base58(text)


def read_transaction(text: str, options: Json) -> VersionedTransaction:
    raw = decode(text, options.get("encoding", "base58"))
    try:
        transaction = VersionedTransaction.from_bytes(raw)
        transaction.sanitize()
    except Exception as error:  # The errors of solders share no narrower class.
        raise NodeError(INVALID_PARAMS, f"invalid transaction: {error}") from error
    most = MOST_V1_BYTES if version_of(transaction) == 1 else MOST_TRANSACTION_BYTES
    require(len(raw) <= most, f"transaction too large: {len(raw)} bytes (max: {most} bytes)")
    return transaction


def passes(data: bytes, rule: Json) -> bool:
    if "dataSize" in rule:
        return bool(len(data) == rule["dataSize"])
    wanted = decode(rule["memcmp"]["bytes"], rule["memcmp"].get("encoding", "base58"))
    return data[rule["memcmp"]["offset"] :].startswith(wanted)
