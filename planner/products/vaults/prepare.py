"""From a request in chat to a stored plan."""

from dataclasses import dataclass

from planner.chains.evm.rpc.node import Node
from planner.context import Context
from planner.core.intent import Asset, Intent
from planner.core.plan import Plan
from planner.errors import WetinkError
from planner.inputs.amounts import Typed
from planner.lifecycle.accounts import find_receiver
from planner.lifecycle.prepare import draft_plan, keep_plan
from planner.products.routes.find import (
    Hop,
    connected,
    from_wallet,
    legs_between,
    route_of,
    slippage_for,
)
from planner.products.swaps.interface import swap_venue
from planner.products.vaults.amounts import size_deposit, size_exit
from planner.products.vaults.intents import Target, VaultAction, VaultIntent
from planner.products.vaults.legs import unsized
from planner.products.vaults.resolve import FoundVault, find_token, find_vault
from planner.values import Token


@dataclass(frozen=True)
class Request:
    """The arguments of a tool that acts on one vault, as they were typed."""

    action: VaultAction
    chain: str | int
    vault: str
    amount: Typed | None = None
    shares: Typed | None = None
    token: str | None = None
    receiver: str | None = None
    to_vault: str | None = None
    # Where a deposit's money is, or where a move's second vault is. Default: `chain`.
    other_chain: str | int | None = None
    # None stakes where the vault can.
    stake: bool | None = False
    force: bool = False
    slippage_bps: int | None = None


async def prepare(context: Context, request: Request) -> Plan:
    return await keep_plan(context, await draft_request(context, request))


async def draft_request(context: Context, request: Request) -> Plan:
    node = context.node(context.chain(request.chain).id)
    vault = await find_vault(context, node, request.vault)
    plan = await draft_plan(context, await _resolve(context, node, vault, request))
    if await vault.venue.tokens(node, vault.address) != vault.tokens:
        raise WetinkError(
            "vault_changed",
            "The vault's asset or decimals have changed since it was last read.",
            "Tell the user. Preparing again uses the new ones.",
        )
    return plan


async def _resolve(context: Context, node: Node, vault: FoundVault, request: Request) -> Intent:
    slippage = slippage_for(context, request.slippage_bps)
    _check_force(context, request)
    other = node
    if request.other_chain is not None:
        other = context.node(context.chain(request.other_chain).id)
    owner, asset = await context.require_owner(), vault.tokens.asset
    target = await find_vault(context, other, request.to_vault) if request.to_vault else None
    stake = _stake(target or vault, request)
    base = unsized(request.action, node.chain, vault, owner, slippage)
    base = base.model_copy(update={"stake": stake, "force": request.force})
    if request.action == "deposit":
        return await _deposit(context, other, vault, base, request)

    token = asset if target else await _token(context, node, vault, request.token)
    if target:
        paid = _carried(vault, target) if other is node else None
    else:
        paid = token if token == asset or "swap" in vault.venue.abilities else None
    size = await size_exit(
        node, owner, vault, request.action, request.amount, request.shares, paid or token
    )
    base = base.model_copy(update=size)
    paid_to = {}
    if request.receiver is not None:
        receiver, name = await find_receiver(context, node.chain, request.receiver)
        paid_to = {"receiver": receiver, "receiver_name": name}
    if paid:
        alone = {"token": _unless(paid, asset), "target": _target(target) if target else None}
        return base.model_copy(update=alone | paid_to)

    leave = base.model_copy(update={"action": "withdraw", "stake": False})
    if target:
        enter = unsized("deposit", other.chain, target, owner, slippage)
        return await connected(
            context, [leave], [enter.model_copy(update={"stake": stake})], slippage
        )
    hop = Hop(owner, Asset(node.chain.id, asset), Asset(node.chain.id, token), slippage)
    *legs, last = [leave, *await legs_between(context, hop)]
    return route_of(context, [*legs, last.model_copy(update=paid_to)], slippage)


async def _deposit(
    context: Context, source: Node, vault: FoundVault, base: VaultIntent, request: Request
) -> Intent:
    assert request.amount is not None
    here = source.chain.id == base.chain_id
    if here:
        token = await _token(context, source, vault, request.token)
    else:
        token = await find_token(context, source, request.token or base.asset.symbol)
    amount = await size_deposit(source, base.owner, vault, token, request.amount)
    if here and (token == base.asset or "swap" in vault.venue.abilities):
        return base.model_copy(update={"amount": amount, "token": _unless(token, base.asset)})
    held = Asset(source.chain.id, token)
    return await from_wallet(context, held, amount, [base], base.slippage_bps)


def _unless(token: Token, asset: Token) -> Token | None:
    return None if token.address == asset.address else token


def _target(vault: FoundVault) -> Target:
    return Target(venue=vault.venue.name, asset=vault.tokens.asset, share=vault.tokens.share)


def _check_force(context: Context, request: Request) -> None:
    if request.force and not context.settings.allow_force:
        raise WetinkError(
            "force_not_allowed",
            "The operator has not allowed deposits to be forced.",
            "Only the user can change that, with the allow_force setting. Do not work around it.",
        )


def _stake(vault: FoundVault, request: Request) -> bool:
    can = "stake" in vault.venue.abilities
    if not can and (request.stake or request.action in ("stake", "unstake")):
        message = f"The shares of {vault.tokens.share.symbol} cannot be staked."
        raise WetinkError("staking_unavailable", message, "They earn as they are.")
    return vault.tokens.stakes if request.stake is None else request.stake


async def _token(context: Context, node: Node, vault: FoundVault, typed: str | None) -> Token:
    asset, share = vault.tokens.asset, vault.tokens.share
    token = asset if typed is None else await find_token(context, node, typed, asset)
    if token.address == asset.address:
        return asset
    swaps = "swap" in vault.venue.abilities or swap_venue(context, node.chain.id)
    if not swaps or token.address == share.address:
        raise WetinkError(
            "token_not_supported",
            f"{share.symbol} cannot take or pay {token.symbol}.",
            f"Ask the user whether to use its own asset, {asset.symbol} ({asset.address}).",
        )
    return token


def _carried(source: FoundVault, target: FoundVault) -> Token | None:
    """The token that a move's exit pays and its deposit takes. None if it needs a swap between."""
    leaves, enters = source.tokens.asset, target.tokens.asset
    if source.address == target.address:
        hint = "Name another. If it has the same name on another chain, give to_chain."
        raise WetinkError("invalid_argument", "A move needs two different vaults.", hint)
    if leaves == enters or "swap" in target.venue.abilities:
        return leaves
    return enters if "swap" in source.venue.abilities else None
