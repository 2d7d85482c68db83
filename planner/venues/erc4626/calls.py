"""The vault call for an intent, and the same call read back in words."""

from planner.chains.evm.abi import erc4626
from planner.chains.evm.abi.codec import to_hex
from planner.products.vaults.intents import VaultIntent
from planner.products.vaults.interface import VaultTokens
from planner.text import percent
from planner.venues.erc4626 import abi

# The least loss that Yearn's calls can allow. Its strategies lose a unit or two to rounding.
ROUNDING_BPS = 1


def rounding_bps(intent: VaultIntent, *, bears_losses: bool) -> int:
    """How far short of its amount a withdrawal may pay."""
    return min(ROUNDING_BPS, intent.slippage_bps) if bears_losses else 0


def deposit(intent: VaultIntent, assets: int) -> bytes:
    return erc4626.DEPOSIT.encode(assets, intent.receiver)


def withdraw(intent: VaultIntent, assets: int, loss_bps: int) -> bytes:
    if loss_bps:
        return abi.WITHDRAW_WITH_LOSS.encode(assets, intent.receiver, intent.owner, loss_bps)
    return erc4626.WITHDRAW.encode(assets, intent.receiver, intent.owner)


def redeem(intent: VaultIntent, shares: int, loss_bps: int | None) -> bytes:
    if loss_bps is not None:
        return abi.REDEEM_WITH_LOSS.encode(shares, intent.receiver, intent.owner, loss_bps)
    return erc4626.REDEEM.encode(shares, intent.receiver, intent.owner)


def describe(data: bytes, tokens: VaultTokens) -> str:
    asset, share = tokens.asset, tokens.share
    if found := erc4626.DEPOSIT.arguments(data):
        return f"Deposit {asset.show(found[0], up=True)}, with the shares paid to {found[1]}."
    if found := erc4626.REDEEM.arguments(data) or abi.REDEEM_WITH_LOSS.arguments(data):
        words = f"Redeem {share.show(found[0], up=True)}, with the {asset.symbol} paid to"
    elif found := erc4626.WITHDRAW.arguments(data) or abi.WITHDRAW_WITH_LOSS.arguments(data):
        words = f"Withdraw {asset.show(found[0])} to"
    else:
        raise ValueError(f"no words for the vault call {to_hex(data[:4])}")
    loss = f", losing at most {percent(found[3])} on the way out" if found[3:] else ""
    return f"{words} {found[1]}{loss}."
