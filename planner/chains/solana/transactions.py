"""From a request to an unsigned transaction, with its fee. And checking a signature."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from statistics import median_high

from solders import instruction as native
from solders.hash import Hash
from solders.message import Message
from solders.pubkey import Pubkey
from solders.signature import Signature

from planner.chains.rpc.failover import NodeError
from planner.chains.solana.node import SolanaNode
from planner.chains.solana.parse import SIGNATURE_BYTES
from planner.chains.solana.programs import compute_budget, memo
from planner.chains.solana.requests import Instruction, Request

SIGNATURE_LAMPORTS = 5_000
# The fee is paid on the limit, not on what is used. This leaves room for a wallet's assertions.
COMPUTE_UNITS = 200_000
# In millionths of a lamport for each unit.
LEAST_PRICE, MOST_PRICE = 10_000, 500_000
# A count of one, and the place of that signature.
BEFORE_MESSAGE = b"\x01" + bytes(SIGNATURE_BYTES)


@dataclass(frozen=True)
class Unsigned:
    wire: bytes
    # In the order that a simulation's balances follow.
    keys: Sequence[str]
    instructions: Sequence[Instruction]


def fee_at(price: int) -> int:
    return SIGNATURE_LAMPORTS - (-COMPUTE_UNITS * price // 10**6)


MOST_FEE = fee_at(MOST_PRICE)


async def read_price(node: SolanaNode, request: Request) -> int:
    """What recent blocks asked of those who wrote to the same accounts, within our own bounds."""
    writable = {it.address for each in request.instructions for it in each.accounts if it.writable}
    paid = []
    with suppress(NodeError):
        paid = await node.priority_fees(sorted(writable))
    return min(MOST_PRICE, max(LEAST_PRICE, median_high(paid or [0])))


def unsigned(
    payer: str, request: Request, price: int, label: str, blockhash: str | None = None
) -> Unsigned:
    """`label` goes in a memo, which tells this transaction from any other that does the same."""
    instructions = (*compute_budget(COMPUTE_UNITS, price), *request.instructions, memo(label))
    message = Message.new_with_blockhash(
        [_native(each) for each in instructions],
        Pubkey.from_string(payer),
        Hash.from_string(blockhash) if blockhash else Hash.default(),
    )
    assert message.header.num_required_signatures == 1
    keys = [str(each) for each in message.account_keys]
    return Unsigned(BEFORE_MESSAGE + bytes(message), keys, instructions)


def is_signed_by(owner: str, content: bytes, signature: bytes) -> bool:
    if len(signature) != SIGNATURE_BYTES:
        return False
    return Signature(signature).verify(Pubkey.from_string(owner), content)


def _native(each: Instruction) -> native.Instruction:
    accounts = [
        native.AccountMeta(Pubkey.from_string(it.address), it.signer, it.writable)
        for it in each.accounts
    ]
    return native.Instruction(Pubkey.from_string(each.program), bytes.fromhex(each.data), accounts)
