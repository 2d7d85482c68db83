"""Accounts, errors and transactions in the JSON of a Solana node."""

import json
from base64 import b64encode
from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import Any

from solders.account import Account
from solders.instruction import CompiledInstruction
from solders.message import Message, MessageV0
from solders.pubkey import Pubkey
from solders.transaction import VersionedTransaction
from solders.transaction_status import (
    InstructionErrorCustom,
    TransactionErrorDuplicateInstruction,
    TransactionErrorInstructionError,
    TransactionErrorInsufficientFundsForRent,
)

from sandbox.solana.addresses import MEMO, SYSTEM, TOKEN, TOKEN_2022, from_base58, to_base58

Json = dict[str, Any]
Read = Callable[[Pubkey], Account | None]
TOKEN_ACCOUNT_SIZE = 165


def account_json(account: Account | None, part: Json | None = None) -> Json | None:
    if account is None:
        return None
    data = account.data[part["offset"] :][: part["length"]] if part else account.data
    return {
        "data": [b64encode(data).decode(), "base64"],
        "executable": account.executable,
        "lamports": account.lamports,
        "owner": str(account.owner),
        "rentEpoch": 2**64 - 1,
        "space": len(account.data),
    }


def error_json(error: object) -> Any:
    match error:
        case TransactionErrorInstructionError():
            return {"InstructionError": [error.index, error_json(error.err)]}
        case InstructionErrorCustom():
            return {"Custom": error.code}
        case TransactionErrorDuplicateInstruction():
            return {"DuplicateInstruction": error.index}
        case TransactionErrorInsufficientFundsForRent():
            return {"InsufficientFundsForRent": {"account_index": error.account_index}}
    return repr(error).rpartition(".")[2]


def error_text(error: Any) -> str:
    match error:
        case "BlockhashNotFound":
            return "Blockhash not found"
        case "AlreadyProcessed":
            return "This transaction has already been processed"
        case {"InstructionError": [index, {"Custom": code}]}:
            return f"Error processing Instruction {index}: custom program error: {code:#x}"
    return json.dumps(error)


def status_json(error: Any) -> Json:
    return {"Ok": None} if error is None else {"Err": error}


def balances(keys: Sequence[Pubkey], read: Read) -> tuple[list[int], list[Json]]:
    """Lamports, and what the token accounts hold if a token program takes part."""
    accounts = [read(each) for each in keys]
    tokens = []
    for index, account in enumerate(accounts if {TOKEN, TOKEN_2022} & set(keys) else []):
        if not account or account.owner not in (TOKEN, TOKEN_2022):
            continue
        data = account.data
        if len(data) < TOKEN_ACCOUNT_SIZE or not (mint := read(Pubkey(data[:32]))):
            continue
        amount, decimals = int.from_bytes(data[64:72], "little"), mint.data[44]
        shown = Decimal(amount).scaleb(-decimals).normalize()
        tokens.append(
            {
                "accountIndex": index,
                "mint": str(Pubkey(data[:32])),
                "owner": str(Pubkey(data[32:64])),
                "programId": str(account.owner),
                "uiTokenAmount": {
                    "amount": str(amount),
                    "decimals": decimals,
                    "uiAmount": float(shown) or None,
                    "uiAmountString": f"{shown:f}",
                },
            }
        )
    return [account.lamports if account else 0 for account in accounts], tokens


def instruction_json(instruction: CompiledInstruction, height: int | None) -> Json:
    return {
        "accounts": list(instruction.accounts),
        "data": to_base58(instruction.data),
        "programIdIndex": instruction.program_id_index,
        "stackHeight": height,
    }


def parsed_instruction(instruction: Json, keys: Sequence[Pubkey]) -> Json:
    """As a simulation lists it. A real node parses more kinds than System transfers."""
    program, data = keys[instruction["programIdIndex"]], from_base58(instruction["data"])
    accounts = [str(keys[index]) for index in instruction["accounts"]]
    common = {"programId": str(program), "stackHeight": instruction["stackHeight"]}
    if program != SYSTEM or data[:4] != b"\2\0\0\0":
        return common | {"accounts": accounts, "data": instruction["data"]}
    lamports = int.from_bytes(data[4:12], "little")
    info = {"source": accounts[0], "destination": accounts[1], "lamports": lamports}
    return common | {"program": "system", "parsed": {"type": "transfer", "info": info}}


def version_of(transaction: VersionedTransaction) -> str | int:
    if isinstance(transaction.message, Message):
        return "legacy"
    return 0 if isinstance(transaction.message, MessageV0) else 1


def transaction_json(transaction: VersionedTransaction) -> Json:
    message = transaction.message
    shown: Json = {
        "accountKeys": [str(each) for each in message.account_keys],
        "header": {
            "numReadonlySignedAccounts": message.header.num_readonly_signed_accounts,
            "numReadonlyUnsignedAccounts": message.header.num_readonly_unsigned_accounts,
            "numRequiredSignatures": message.header.num_required_signatures,
        },
        "instructions": [instruction_json(each, 1) for each in message.instructions],
        "recentBlockhash": str(message.recent_blockhash),
    }
    if isinstance(message, MessageV0):
        shown["addressTableLookups"] = [
            {
                "accountKey": str(lookup.account_key),
                "readonlyIndexes": list(lookup.readonly_indexes),
                "writableIndexes": list(lookup.writable_indexes),
            }
            for lookup in message.address_table_lookups
        ]
    return {"message": shown, "signatures": [str(each) for each in transaction.signatures]}


def memo_of(transaction: VersionedTransaction) -> str | None:
    """Each memo comes after its length in brackets."""
    message = transaction.message
    memos = [
        f"[{len(each.data)}] {each.data.decode(errors='replace')}"
        for each in message.instructions
        if message.account_keys[each.program_id_index] == MEMO
    ]
    return "; ".join(memos) or None
