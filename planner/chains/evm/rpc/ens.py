"""ENS names, through the Universal Resolver on Ethereum."""

import asyncio

from eth_utils.crypto import keccak

from planner.chains.evm.abi.codec import Function, decode, to_hex
from planner.chains.evm.rpc.node import Node, RevertedError
from planner.errors import WetinkError
from planner.text import quoted
from planner.values import ZERO_ADDRESS, Call

RESOLVE = Function("resolve(bytes,bytes)")
ADDR = Function("addr(bytes32)", "address")
LONGEST_LABEL_BYTES = 255
# Normalising takes time by the square of the length.
LONGEST_NAME = 1_000
USE_ADDRESS = "Ask the user for the 0x address."


async def resolve_name(ethereum: Node, typed: str) -> tuple[str, str]:
    """The normalised name and its address.

    Off-chain look-ups (CCIP-Read) are not followed: they let a contract choose a URL for us.
    """
    name, question = await asyncio.to_thread(_question, typed.strip())
    try:
        answer = decode(["bytes", "address"], await ethereum.call(question, ZERO_ADDRESS))
    except RevertedError:
        answer = None
    address = ADDR.result(answer[0]) if answer else None
    if address in (None, ZERO_ADDRESS):
        message = f"The ENS name {quoted(name)} has no address stored on Ethereum."
        raise WetinkError("unknown_name", message, USE_ADDRESS)
    return name, str(address)


def _question(typed: str) -> tuple[str, Call]:
    # web3's ENS package is slow to import, and most plans name no one.
    from ens.constants import UNIVERSAL_RESOLVER_ADDR
    from ens.exceptions import ENSException
    from ens.utils import normalize_name

    message = f"{quoted(typed)} is neither an address nor a valid ENS name."
    if len(typed) > LONGEST_NAME:
        raise WetinkError("invalid_address", message, USE_ADDRESS)
    try:
        name = normalize_name(typed)
    except ENSException as error:
        raise WetinkError("invalid_address", message, USE_ADDRESS) from error
    labels = [label.encode() for label in name.split(".")]
    if any(len(label) > LONGEST_LABEL_BYTES for label in labels):
        raise WetinkError("invalid_address", message, USE_ADDRESS)
    data = RESOLVE.encode(_dns_encoded(labels), ADDR.encode(_namehash(labels)))
    return name, Call(to=UNIVERSAL_RESOLVER_ADDR, data=to_hex(data))


# The package's own versions of these two import the whole of web3. That loads a signer, and lifts
# the recursion limit so far that deeply nested JSON then crashes the interpreter.
def _dns_encoded(labels: list[bytes]) -> bytes:
    return b"".join(bytes([len(label)]) + label for label in labels) + b"\0"


def _namehash(labels: list[bytes]) -> bytes:
    node = bytes(32)
    for label in reversed(labels):
        node = keccak(node + keccak(label))
    return node
