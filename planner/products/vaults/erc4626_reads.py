"""What any vault that follows ERC-4626 is asked, whichever venue then builds its calls."""

from dataclasses import dataclass

from planner.chains.evm.abi import erc4626
from planner.chains.evm.rpc.multicall import Read, Readings
from planner.chains.evm.rpc.speculative_reads import ReadSet
from planner.config.catalog import Chain
from planner.products.vaults.intents import VaultIntent
from planner.products.vaults.interface import Holdings, VaultTokens


@dataclass(frozen=True)
class VaultQuote:
    chain: Chain
    tokens: VaultTokens
    status: str
    holdings: Holdings
    allowance: int
    # Shares for an amount of assets, or assets for shares. None when the vault would not quote.
    preview: int | None
    preview_revert: bytes
    # The same conversion at the vault's middle valuation.
    middle: int | None
    most_deposit: int | None


def tokens_of(look: ReadSet, vault: str) -> VaultTokens | None:
    asset, share = look.token(look(Read(vault, erc4626.ASSET))), look.token(vault)
    return VaultTokens(asset, share) if asset and share else None


def share_price_read(tokens: VaultTokens) -> Read:
    return Read(tokens.share.address, erc4626.TO_ASSETS, (tokens.priced_shares,))


def size_reads(tokens: VaultTokens) -> list[Read]:
    """A `VaultState`'s `total_assets` and `price`."""
    return [Read(tokens.share.address, erc4626.TOTAL_ASSETS), share_price_read(tokens)]


def priced_reads(intent: VaultIntent, size: int, minted_to: str) -> list[Read]:
    if intent.action == "deposit":
        preview, middle = erc4626.PREVIEW_DEPOSIT, erc4626.TO_SHARES
    elif intent.shares is None:
        preview, middle = erc4626.PREVIEW_WITHDRAW, erc4626.TO_SHARES
    else:
        preview, middle = erc4626.PREVIEW_REDEEM, erc4626.TO_ASSETS
    return [
        Read(intent.vault, preview, (size,)),
        Read(intent.vault, middle, (size,)),
        Read(intent.vault, erc4626.MAX_DEPOSIT, (minted_to,)),
    ]


def vault_quote(
    chain: Chain,
    tokens: VaultTokens,
    priced: list[Read],
    readings: Readings,
    *,
    status: str,
    holdings: Holdings,
    allowance: int,
) -> VaultQuote:
    """`priced` is what `priced_reads` gave."""
    preview, middle, most = priced
    return VaultQuote(
        chain=chain,
        tokens=tokens,
        status=status,
        holdings=holdings,
        allowance=allowance,
        preview=readings.get(preview),
        preview_revert=readings.reverts.get(preview, b""),
        middle=readings.get(middle),
        most_deposit=readings.get(most),
    )
