"""How much: a typed amount, or a part of what the owner holds now."""

import asyncio
from collections.abc import Sequence
from typing import TypedDict

from planner.chains.evm.rpc.fees import read_prices
from planner.chains.evm.rpc.node import Node
from planner.chains.evm.transfers import read_held
from planner.config.catalog import Chain
from planner.core.plan import Plan
from planner.errors import WetinkError
from planner.inputs.amounts import Portion, Typed, parse_amount
from planner.products.vaults.intents import VaultAction, VaultIntent
from planner.products.vaults.resolve import FoundVault
from planner.products.vaults.summary import swaps_out
from planner.text import decimal
from planner.values import Token

# Kept back from "max" of the chain's coin: this deposit and a later exit, if gas should double.
RESERVE_GAS = 4_000_000


class ExitSize(TypedDict, total=False):
    """The fields of a `VaultIntent` that size it."""

    amount: int
    shares: int
    empties: bool


async def size_deposit(
    node: Node, owner: str, vault: FoundVault, token: Token, typed: Typed
) -> int:
    symbols = [node.chain.native_symbol, *(each.symbol for each in node.chain.tokens)]
    return await size_spend(
        node, owner, token, typed, symbols if "swap" in vault.venue.abilities else ()
    )


async def size_spend(
    node: Node, owner: str, token: Token, typed: Typed, others: Sequence[str] = ()
) -> int:
    """`others` are symbols that the amount might be meant in, and is not."""
    size = parse_amount(typed, token, others)
    if isinstance(size, int):
        return size
    holds = f"After a reserve for gas {owner} holds" if token.is_native else f"{owner} holds"
    return _part(size, await spendable(node, owner, token, RESERVE_GAS), token, holds, "deposit")


async def spendable(node: Node, owner: str, token: Token, reserve_gas: int) -> int:
    """All that is held. Of the chain's coin, the price of so much gas is kept back."""
    if not token.is_native:
        return (await read_held(node, owner, token))[1]
    (_, held), prices = await asyncio.gather(read_held(node, owner, token), read_prices(node, []))
    if prices is None:
        message = "The gas price could not be read, so no reserve for gas can be kept."
        raise WetinkError("read_failed", message, "Give an amount.")
    return max(0, held - prices.fee(reserve_gas))


async def size_exit(
    node: Node,
    owner: str,
    vault: FoundVault,
    action: VaultAction,
    amount: Typed | None,
    shares: Typed | None,
    token: Token,
) -> ExitSize:
    """Raw assets or raw shares: one of the two. `token` is what the exit pays."""
    asset, share, coin = vault.tokens.asset, vault.tokens.share, node.chain.native
    listed = node.chain.token(asset.address)
    unwraps = listed is not None and listed.peg == "native" and "swap" in vault.venue.abilities
    unit = coin if unwraps and token.is_native else asset
    if amount is not None and shares is None:
        if token != unit and str(amount).casefold().split()[-1:] == [token.symbol.casefold()]:
            raise WetinkError(
                "invalid_amount",
                f"The amount of an exit is in the vault's asset, {unit.symbol}.",
                f"Say how much {unit.symbol} to take out; it is then swapped for {token.symbol}.",
            )
        size = parse_amount(amount, unit, [coin.symbol] if unwraps and action == "withdraw" else ())
        if isinstance(size, int):
            return {"amount": size}
    elif shares is not None and amount is None:
        size = parse_amount(shares, share)
        if isinstance(size, int):
            return {"shares": size}
    else:
        raise WetinkError(
            "invalid_argument",
            "Say how much: give either amount or shares."
            if amount is None
            else "Give either amount or shares, and not both.",
            f'amount is in {unit.symbol}; amount "max" takes everything.',
        )
    held = await vault.venue.holdings(node, vault.address, owner)
    whole, where = {
        "stake": (held.wallet_shares, f"Unstaked, {owner} holds"),
        "unstake": (held.staked_shares, f"Staked, {owner} holds"),
    }.get(action, (held.balance, f"{owner} holds"))
    part = _part(size, whole, share, where, action)
    return {"shares": part, "empties": vault.tokens.rebases and part == whole}


def unit_advice(chain: Chain, plan: Plan, typed: Typed | None) -> str | None:
    """For a bare number beside `token`, which may have been meant in that token."""
    intent = plan.intent
    if not (isinstance(intent, VaultIntent) and intent.amount and swaps_out(chain, intent)):
        return None
    asset, token, payments = intent.asset, intent.paid_in, plan.baseline.payments
    if str(typed).strip().casefold().endswith(asset.symbol.casefold()):
        return None
    number = decimal(intent.amount, asset.decimals)
    advice = f"Check the unit: this takes out {number} {asset.symbol}, not {number} {token.symbol}."
    if not payments:
        return advice
    meant = intent.amount * 10**token.decimals // 10**asset.decimals
    needed = asset.show(meant * intent.amount // payments[-1].expected, up=True)
    return f"{advice} For {number} {token.symbol}, prepare it again with about {needed}."


def _part(portion: Portion, held: int, token: Token, holds: str, action: str) -> int:
    if raw := portion.of(held):
        return raw
    raise WetinkError(
        "insufficient_balance",
        f"{holds} {token.show(held)} on this chain: nothing to {action}.",
        "get_positions shows what is held, and on which chain.",
    )
