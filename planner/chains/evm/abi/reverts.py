"""Revert data in plain words."""

from collections.abc import Mapping

from planner.chains.evm.abi.codec import Function, to_hex
from planner.text import clean

ERROR = Function("Error(string)")
PANIC = Function("Panic(uint256)")
TOKEN_ERRORS = {
    "ERC20InsufficientAllowance(address,uint256,uint256)": "the approval is too low",
    "ERC20InsufficientBalance(address,uint256,uint256)": "the balance is too low",
    # USDC's.
    "ERC20: transfer amount exceeds allowance": "the approval is too low",
    "ERC20: transfer amount exceeds balance": "the balance is too low",
    "Blacklistable: account is blacklisted": "the token's issuer has blocklisted an account in it",
    "Pausable: paused": "a contract that it needs is paused",
}


def explain_revert(data: bytes, errors: Mapping[str, str]) -> str:
    """A clause such as "the pool is paused".

    `errors` maps a venue's error signatures, and its revert strings, to clauses.
    """
    known = {**TOKEN_ERRORS, **errors}
    if message := ERROR.arguments(data):
        return known.get(message[0]) or f'a contract refused it, saying "{clean(message[0], 120)}"'
    for signature, words in known.items():
        if data[:4] == Function(signature).selector:
            return words
    if code := PANIC.arguments(data):
        return f"a contract hit an internal error (panic {code[0] & 0xFF:#x})"
    if data:
        return f"a contract refused it with an error that Wetink does not know ({to_hex(data[:4])})"
    return "a contract refused it and gave no reason"
