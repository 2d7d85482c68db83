"""The calldata with which smart accounts are told to make calls."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from planner.chains.evm.abi.codec import Function, checksum, decode, to_hex
from planner.values import Call

# ERC-7579
EXECUTE_MODE = Function("execute(bytes32,bytes)")
SINGLE, BATCH, TRY = 0x00, 0x01, 0x01
# MetaMask's DeleGator
EXECUTE_ONE = Function("execute((address,uint256,bytes))")
# eth-infinitism's SimpleAccount, v0.6 to v0.8, which many accounts follow.
EXECUTE = Function("execute(address,uint256,bytes)")
BATCH_V06 = Function("executeBatch(address[],bytes[])")
BATCH_V07 = Function("executeBatch(address[],uint256[],bytes[])")
BATCH_V08 = Function("executeBatch((address,uint256,bytes)[])")
# Safe, and its ERC-4337 module.
MULTI_SEND = Function("multiSend(bytes)")
SAFE_OPERATION = Function("executeUserOp(address,uint256,bytes,uint8)")
SAFE_OPERATION_VERBOSE = Function("executeUserOpWithErrorString(address,uint256,bytes,uint8)")
PLAIN_CALL = 0
# operation (1 byte), to (20), value (32) and the data's length (32)
ENTRY_HEAD = 85


@dataclass(frozen=True)
class AccountCalls:
    calls: tuple[Call, ...]
    lenient: bool = False


def as_calls(entries: Iterable[tuple[str | bytes, int, bytes]]) -> tuple[Call, ...]:
    return tuple(
        Call(to=checksum(to), value=value, data=to_hex(data)) for to, value, data in entries
    )


def decode_account_calls(data: bytes) -> AccountCalls | None:
    if found := EXECUTE_MODE.arguments(data):
        return decode_mode(*found)
    if found := EXECUTE.arguments(data):
        return AccountCalls(as_calls([found]))
    if found := SAFE_OPERATION.arguments(data) or SAFE_OPERATION_VERBOSE.arguments(data):
        return AccountCalls(safe_calls(*found) or ())
    if found := EXECUTE_ONE.arguments(data):
        return AccountCalls(as_calls(found))
    if found := BATCH_V08.arguments(data):
        return AccountCalls(as_calls(found[0]))
    if found := BATCH_V06.arguments(data):
        found = (found[0], (), found[1])
    if found := found or BATCH_V07.arguments(data):
        targets, values, datas = found
        values = values or [0] * len(targets)
        return AccountCalls(as_calls(zip(targets, values, datas, strict=False)))
    return None


def decode_mode(mode: bytes, data: bytes) -> AccountCalls | None:
    """None for a delegatecall, whose effects its calldata does not tell."""
    lenient = mode[1] == TRY
    if mode[0] == SINGLE and len(data) >= 52:
        return AccountCalls(
            as_calls([(data[:20], int.from_bytes(data[20:52]), data[52:])]), lenient
        )
    if mode[0] == BATCH and (found := decode(["(address,uint256,bytes)[]"], data)):
        return AccountCalls(as_calls(found[0]), lenient)
    return None


def safe_calls(to: str, value: int, data: bytes, operation: int) -> tuple[Call, ...] | None:
    if operation == PLAIN_CALL:
        return as_calls([(to, value, data)])
    packed = MULTI_SEND.arguments(data)
    return as_calls(_entries(packed[0])) if packed else None


def _entries(packed: bytes) -> Iterator[tuple[bytes, int, bytes]]:
    start = 0
    while start + ENTRY_HEAD <= len(packed):
        head = packed[start : start + ENTRY_HEAD]
        end = start + ENTRY_HEAD + int.from_bytes(head[53:])
        if head[0] == PLAIN_CALL and end <= len(packed):
            yield head[1:21], int.from_bytes(head[21:53]), packed[start + ENTRY_HEAD : end]
        start = end
