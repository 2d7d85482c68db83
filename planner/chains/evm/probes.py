"""Whether a contract has the functions that Wetink would call, without calling them."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from eth_utils.crypto import keccak

from planner.chains.evm.abi.codec import Function, checksum, to_bytes, to_hex
from planner.chains.evm.abi.records import Data, Word
from planner.chains.evm.rpc.node import RevertedError
from planner.chains.rpc.failover import NodeError
from planner.errors import WetinkError
from planner.interfaces.probes import DoubtError, Site
from planner.values import ZERO_ADDRESS

PUSH1, PUSH32, DELEGATECALL = 0x60, 0x7F, 0xF4
IMPLEMENTATION_SLOT = int.from_bytes(keccak(text="eip1967.proxy.implementation")) - 1
# Stands in for a proxy's code during one eth_call, and returns that slot.
SLOT_READER = f"0x7f{IMPLEMENTATION_SLOT:064x}5460005260206000f3"
# An EIP-1167 clone is 45 bytes, and its variants little more.
LONGEST_CLONE = 100


async def require_functions(
    site: Site, address: str, setting: str, functions: Sequence[Function]
) -> str:
    code, where = await site.code(address, setting), address
    missing = _missing(code, functions)
    if missing and any(opcode == DELEGATECALL for opcode, _ in _instructions(code)):
        if behind := await _implementation(site, address, code):
            where = f"{address} (a proxy for {behind})"
            implementation = await site.node.request(Data, "eth_getCode", behind, "latest")
            missing = _missing(to_bytes(implementation), missing)
        elif len(missing) == len(functions):
            raise DoubtError(
                f"{address} looks like a proxy that cannot be followed, so its functions are "
                "unconfirmed.",
                "Sign only a plan whose simulation has passed.",
            )
    if missing:
        raise WetinkError(
            "missing_function",
            f"{where} lacks {', '.join(function.name for function in missing)}.",
            f"Plans that call it would revert. Upgrade Wetink, or: {site.remedy(setting)}",
        )
    return f"{where} has every function that Wetink calls ({len(functions)})."


def _missing(code: bytes, functions: Sequence[Function]) -> list[Function]:
    """Solidity's dispatcher pushes each selector, less any zero bytes at its front."""
    pushed = {int.from_bytes(data) for _, data in _instructions(code) if 0 < len(data) <= 4}
    return [each for each in functions if int.from_bytes(each.selector) not in pushed]


async def _implementation(site: Site, proxy: str, code: bytes) -> str | None:
    if len(code) <= LONGEST_CLONE:
        for _, data in _instructions(code):
            if len(data) == 20:
                return checksum(data)
    with suppress(NodeError, RevertedError):
        override = {proxy: {"code": SLOT_READER}}
        word = await site.node.request(Word, "eth_call", {"to": proxy}, "latest", override)
        if to_hex(address := to_bytes(word)[12:]) != ZERO_ADDRESS:
            return checksum(address)
    return None


def _instructions(code: bytes) -> Iterator[tuple[int, bytes]]:
    at = 0
    while at < len(code):
        size = code[at] - PUSH1 + 1 if PUSH1 <= code[at] <= PUSH32 else 0
        yield code[at], code[at + 1 : at + 1 + size]
        at += 1 + size
