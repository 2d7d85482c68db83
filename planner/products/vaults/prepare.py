"""From a request in chat to a stored plan."""

from dataclasses import dataclass

from planner.chains.evm.rpc.node import Node
from planner.context import Context
from planner.core.plan import Plan
from planner.errors import WetinkError
from planner.inputs.amounts import Typed, parse_slippage
from planner.lifecycle.accounts import find_receiver
from planner.lifecycle.prepare import draft_plan, keep_plan
from planner.products.vaults.amounts import size_deposit, size_exit
from planner.products.vaults.intents import Target, VaultAction, VaultIntent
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


async def _resolve(
    context: Context, node: Node, vault: FoundVault, request: Request
) -> VaultIntent:
    asked = request.slippage_bps
    usual = context.settings.policy.default_slippage_bps
    slippage = usual if asked is None else parse_slippage(asked)
    _check_force(context, request)
    owner, asset = await context.require_owner(), vault.tokens.asset
    target = await find_vault(context, node, request.to_vault) if request.to_vault else None
    token = _carried(vault, target) if target else await _token(context, node, vault, request.token)
    stake = _stake(target or vault, request)

    amount: int | None
    if request.action == "deposit":
        assert request.amount is not None
        amount, shares = await size_deposit(node, owner, vault, token, request.amount), None
    else:
        amount, shares = await size_exit(
            node, owner, vault, request.action, request.amount, request.shares, token
        )
    receiver, name = owner, None
    if request.receiver is not None:
        receiver, name = await find_receiver(context, node.chain, request.receiver)
    return VaultIntent(
        action=request.action,
        venue=vault.venue.name,
        chain_id=node.chain.id,
        owner=owner,
        asset=asset,
        share=vault.tokens.share,
        amount=amount,
        shares=shares,
        token=None if token.address == asset.address else token,
        receiver=receiver,
        receiver_name=name,
        stake=stake,
        force=request.force,
        slippage_bps=slippage,
        target=_target(target) if target else None,
    )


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
    if "swap" not in vault.venue.abilities or token.address == share.address:
        raise WetinkError(
            "token_not_supported",
            f"{share.symbol} cannot take or pay {token.symbol}.",
            f"Ask the user whether to use its own asset, {asset.symbol} ({asset.address}).",
        )
    return token


def _carried(source: FoundVault, target: FoundVault) -> Token:
    """The token that a move's exit pays and its deposit takes."""
    leaves, enters = source.tokens.asset, target.tokens.asset
    if source.address == target.address:
        raise WetinkError("invalid_argument", "A move needs two different vaults.", "Name another.")
    if leaves == enters or "swap" in target.venue.abilities:
        return leaves
    if "swap" in source.venue.abilities:
        return enters
    raise WetinkError(
        "token_not_supported",
        f"One vault pays {leaves.symbol} and the other takes {enters.symbol}; neither can swap.",
        "Choose a vault with the same asset.",
    )
