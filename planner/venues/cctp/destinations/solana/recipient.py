"""The receiver's USDC account, which a burn must name. Money burned for any other address is lost.

So the account is derived, confirmed by Solana itself, and derived again from the burn's own bytes.
"""

import asyncio
from collections.abc import Iterator
from hashlib import sha256

from planner.chains.solana import programs
from planner.chains.solana.node import SolanaNode
from planner.chains.solana.parse import ADDRESS_BYTES, from_base58
from planner.chains.solana.programs import address_of, has_key, key_bytes
from planner.chains.solana.receivers import trap_at
from planner.chains.solana.records import AccountInfo
from planner.chains.solana.requests import Request
from planner.chains.solana.transactions import LEAST_PRICE, unsigned
from planner.core.warnings import PlanWarning, warning
from planner.venues.cctp.destination import Recipient

# Asks Circle to deliver, and to open the account if need be: its name, a version of zero, the
# length of the rest, and a 1. The wallet's address follows.
HOOK = b"cctp-forward".ljust(28, b"\0") + (1 + ADDRESS_BYTES).to_bytes(4) + b"\x01"
MINT, HOLDER, STATE = slice(0, 32), slice(32, 64), slice(108, 109)
USABLE = b"\x01"
# So many recent transactions are looked through for an account that could pay in a simulation.
PAYERS = 3


def recipient_of(wallet: str, mint: str) -> Recipient:
    return Recipient(key_bytes(programs.token_account(wallet, mint)), HOOK + key_bytes(wallet))


def wallet_paid(recipient: Recipient, mint: str) -> str | None:
    """The hook's wallet, if `mintRecipient` is its account. This does not use `token_account`, so
    that no one fault can pass both."""
    wallet = recipient.hook[len(HOOK) :]
    if recipient.hook != HOOK + wallet or len(wallet) != ADDRESS_BYTES:
        return None
    seeds = wallet + from_base58(programs.TOKEN) + from_base58(mint)
    rest = from_base58(programs.ASSOCIATED_TOKEN) + b"ProgramDerivedAddress"
    tries = (sha256(seeds + bytes([bump]) + rest).digest() for bump in range(255, 0, -1))
    account = next(each for each in tries if not has_key(address_of(each)))
    return address_of(wallet) if account == recipient.word else None


def obstacles(
    wallet: str, mint: str, at_wallet: AccountInfo | None, at_account: AccountInfo | None
) -> Iterator[PlanWarning]:
    if trap := trap_at(at_wallet):
        yield _unsafe(trap)
    elif not has_key(wallet):
        yield _unsafe(
            f"No key can sign for {wallet}. It may be mistyped, or a token account that is not "
            "yet open, and Circle's bridge may lose what is sent to it."
        )
    elif at_account is None or trap_at(at_account) is None:
        return
    elif not belongs_to(at_account, wallet, mint):
        yield _unsafe(
            f"The USDC account of {wallet} belongs to someone else now, who would get the money."
        )
    elif at_account.data[STATE] != USABLE:
        message = f"The USDC account of {wallet} is frozen, so nothing can be paid into it."
        yield warning("blocklisted", "halt", message)


def belongs_to(account: AccountInfo | None, wallet: str, mint: str) -> bool:
    if account is None or account.owner != programs.TOKEN:
        return False
    return (account.data[MINT], account.data[HOLDER]) == (from_base58(mint), from_base58(wallet))


async def would_open(
    node: SolanaNode, wallet: str, mint: str, account: str, busy: str
) -> bool | None:
    """Whether Solana's own program, in a simulation, opens the wallet's USDC account at `account`.

    That needs a payer with some SOL, though not its key, so those who last paid for a transaction
    with the account `busy` are tried. None if none will do.
    """
    rows = await node.signatures(busy, limit=PAYERS)
    recent = await asyncio.gather(*(node.transaction(row.signature) for row in rows))
    for payer in dict.fromkeys([*(tx.keys[0] for tx in recent if tx), wallet]):
        request = Request(instructions=(programs.open_token_account(payer, wallet, mint),))
        run = await node.simulate(unsigned(payer, request, LEAST_PRICE, "").wire, 0, [account])
        if run.err is None and run.accounts:
            return belongs_to(run.accounts[0], wallet, mint)
        match run.err:
            case {"InstructionError": [_, "InvalidSeeds"]}:
                return False
    return None


def _unsafe(message: str) -> PlanWarning:
    return warning("receiver_unsafe", "halt", message)
