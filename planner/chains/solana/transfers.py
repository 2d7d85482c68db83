"""Plain transfers of SOL or of a token, with the rent that they need."""

import asyncio
from collections.abc import Iterator, Mapping, Sequence

from planner.chains.solana import programs
from planner.chains.solana.node import Accounts, SolanaNode
from planner.chains.solana.programs import has_key, is_opened, token_account, tokens_in
from planner.chains.solana.receivers import trap_at
from planner.chains.solana.requests import Request
from planner.chains.solana.transactions import MOST_FEE
from planner.core.payments import exactly
from planner.core.warnings import PlanWarning, warning
from planner.errors import WetinkError
from planner.interfaces.chains import Transfer, Transfers
from planner.values import Token


async def read_balances(node: SolanaNode, holder: str, tokens: Sequence[Token]) -> list[int]:
    accounts = {it: token_account(holder, it.address) for it in tokens if not it.is_native}
    read = await node.accounts(list(accounts.values()), holder)
    held = read.head.native_balance
    return [held if it.is_native else tokens_in(read[accounts[it]]) for it in tokens]


async def fee_reserve(node: SolanaNode) -> int:
    """A wallet may raise the fee, and an account must be left empty or with its rent."""
    return await node.rent(0) + 2 * MOST_FEE


async def transfers(
    node: SolanaNode, owner: str, token: Token, amounts: Mapping[str, int]
) -> Transfers:
    if sum(amounts.values()) > programs.MAX_U64:
        message = "The payments add up to more than an account on Solana can hold."
        raise WetinkError("invalid_amount", message, "Amounts are in whole tokens, not raw units.")
    holders = [] if token.is_native else [owner, *amounts]
    accounts = {each: token_account(each, token.address) for each in holders}
    read, least, account_rent = await asyncio.gather(
        node.accounts([*amounts, *accounts.values()], owner),
        node.rent(0),
        node.rent(programs.TOKEN_ACCOUNT_BYTES),
    )
    coin, by_payee, rent = node.chain.native, {}, 0
    for payee, amount in amounts.items():
        if token.is_native:
            by_payee[payee] = _of_sol(owner, coin, payee, amount)
            continue
        there = read[accounts[payee]]
        due = 0 if is_opened(there) else max(0, account_rent - (there.lamports if there else 0))
        by_payee[payee], rent = _of_token(owner, token, payee, amount, due), rent + due
    sol = sum(amounts.values()) if token.is_native else 0
    warnings = [
        *_about_payees(read, token, amounts, least),
        *(short_of_sol(coin, read.head.native_balance, sol, rent, least, len(amounts))),
    ]
    facts = []
    if rent:
        said = (
            f"{exactly(coin, rent)} opens an account for the receiver's {token.symbol}. It is "
            "counted in the network fee, and does not come back to you."
        )
        facts.append(("Account rent", said))
        warnings.append(warning("account_rent", "info", said))
    held = read.head.native_balance if token.is_native else tokens_in(read[accounts[owner]])
    return Transfers(read.head, held, by_payee, warnings, facts)


def short_of_sol(
    coin: Token, held: int, spent: int, rent: int, least: int, transactions: int = 1
) -> Iterator[PlanWarning]:
    """`least` is the rent of a wallet. A plain shortage of what is spent has its own halt."""
    needed = spent + rent + transactions * MOST_FEE + least
    if transactions and spent <= held < needed:
        yield warning(
            "insufficient_balance",
            "halt",
            f"This needs {coin.show(needed, up=True)} and the wallet holds {coin.show(held)}. That "
            f"allows for the network fee{', the rent' * bool(rent)} and the {exactly(coin, least)} "
            "that a Solana wallet must keep.",
        )


def _of_sol(owner: str, coin: Token, payee: str, amount: int) -> Transfer:
    request = Request(instructions=(sending := programs.send_sol(owner, payee, amount),))
    _, sent = programs.SOL_TRANSFER.unpack(bytes.fromhex(sending.data))
    decoded = f"Send {exactly(coin, sent)} to {sending.accounts[1].address}."
    return Transfer(request.call, (decoded,), request=request.stored)


def _of_token(owner: str, token: Token, payee: str, amount: int, rent: int) -> Transfer:
    """The account is always asked for, since its owner could close it meanwhile."""
    opening = programs.open_token_account(owner, payee, token.address)
    sending = programs.send_token(owner, payee, token, amount)
    _, sent, _ = programs.TOKEN_TRANSFER.unpack(bytes.fromhex(sending.data))
    holder, target = opening.accounts[2].address, sending.accounts[2].address
    request = Request(instructions=(opening, sending), rent={target: rent})
    decoded = (
        f"Open the {token.symbol} account of {holder}, if there is none.",
        f"Send {exactly(token, sent)} to that account, {target}.",
    )
    return Transfer(request.call, decoded, request=request.stored)


def _about_payees(
    read: Accounts, token: Token, amounts: Mapping[str, int], least: int
) -> Iterator[PlanWarning]:
    for payee, amount in amounts.items():
        account, found = read[payee], None
        if trap_at(account):
            continue
        if token.is_native and amount + (account.lamports if account else 0) < least:
            message = (
                f"{payee} has no SOL yet, and Solana opens no account with less than "
                f"{exactly(token, least)}."
            )
            found = warning("amount_too_small", "halt", message)
        elif not has_key(payee):
            message = (
                f"No key can sign for {payee}. It may be the vault of a shared wallet. If it is "
                "mistyped, or is a token account that is not yet open, the money is lost."
            )
            found = warning("receiver_has_no_key", "review", message)
        if found:
            yield found.model_copy(update={"about": payee}) if len(amounts) > 1 else found
