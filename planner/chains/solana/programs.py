"""Solana's own programs: their addresses, their instructions and their accounts."""

import struct

from solders.pubkey import Pubkey

from planner.chains.solana.records import AccountInfo
from planner.chains.solana.requests import Instruction, instruction, reads, signs, writes
from planner.values import Token

SYSTEM = str(Pubkey.default())
TOKEN = "TokenkegQfeZyiNwAJbNbGKPFXCWuBvf9Ss623VQ5DA"
TOKEN_2022 = "TokenzQdBNbLqP5VEhdkAS6EPFLC1PHnBqCXEpPxuEb"
ASSOCIATED_TOKEN = "ATokenGPvbdGVxr1b2hvZbsiqW5xWH25efTNsLJA8knL"
MEMO = "MemoSq4gqABAXKb96qnH8TysNcWxMyWCqXgDLGmfcHr"
COMPUTE_BUDGET = "ComputeBudget111111111111111111111111111111"
# Wallets add its assertions, which can only fail a transaction.
LIGHTHOUSE = "L2TExMFKdjpN9kozasaurPirfHy9P8sbXoAN1qA3S95"

MAX_U64 = 2**64 - 1
TOKEN_ACCOUNT_BYTES = 165
AMOUNT_OFFSET = 64
SOL_TRANSFER = struct.Struct("<IQ")
TOKEN_TRANSFER = struct.Struct("<BQB")


def key_bytes(address: str) -> bytes:
    return bytes(Pubkey.from_string(address))


def address_of(key: bytes) -> str:
    return str(Pubkey(key))


def has_key(address: str) -> bool:
    """An address that a program derives is off the curve, so no key can sign for it."""
    return Pubkey.from_string(address).is_on_curve()


def derived(program: str, *seeds: bytes) -> str:
    return str(Pubkey.find_program_address(list(seeds), Pubkey.from_string(program))[0])


def token_account(owner: str, mint: str, program: str = TOKEN) -> str:
    return derived(ASSOCIATED_TOKEN, *map(key_bytes, (owner, program, mint)))


def tokens_in(account: AccountInfo | None) -> int:
    """Anyone can send SOL to the address of a token account that has not been opened."""
    return account.u64(AMOUNT_OFFSET) if is_opened(account) and account else 0


def is_opened(account: AccountInfo | None) -> bool:
    return account is not None and account.owner in (TOKEN, TOKEN_2022)


def send_sol(sender: str, receiver: str, lamports: int) -> Instruction:
    return instruction(SYSTEM, SOL_TRANSFER.pack(2, lamports), [signs(sender), writes(receiver)])


def open_token_account(payer: str, owner: str, mint: str, program: str = TOKEN) -> Instruction:
    """It does nothing if the account is there already."""
    opened = token_account(owner, mint, program)
    accounts = [signs(payer), writes(opened), *map(reads, (owner, mint, SYSTEM, program))]
    return instruction(ASSOCIATED_TOKEN, b"\x01", accounts)


def send_token(sender: str, receiver: str, token: Token, amount: int) -> Instruction:
    source, target = (token_account(each, token.address) for each in (sender, receiver))
    accounts = [writes(source), reads(token.address), writes(target), signs(sender)]
    return instruction(TOKEN, TOKEN_TRANSFER.pack(12, amount, token.decimals), accounts)


def memo(text: str) -> Instruction:
    return instruction(MEMO, text.encode())


def compute_budget(units: int, micro_lamports: int) -> tuple[Instruction, Instruction]:
    return (
        instruction(COMPUTE_BUDGET, struct.pack("<BI", 2, units)),
        instruction(COMPUTE_BUDGET, struct.pack("<BQ", 3, micro_lamports)),
    )
