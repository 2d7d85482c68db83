"""What a plan and a position need to know about a vault, as reads and as plain values."""

from dataclasses import dataclass, replace

from planner.chains.evm.abi.erc4626 import TOTAL_ASSETS
from planner.chains.evm.rpc.multicall import Read, Readings
from planner.config.catalog import Chain
from planner.products.vaults.erc4626_reads import VaultQuote, priced_reads, vault_quote
from planner.products.vaults.intents import VaultIntent
from planner.products.vaults.interface import Holdings, VaultTokens
from planner.products.vaults.rules import allowance_read, balance_read, listed_status
from planner.venues.erc4626 import abi


@dataclass(frozen=True)
class Quote(VaultQuote):
    total_assets: int | None
    # Whoever leaves bears what the vault loses in paying them, up to a limit in the call.
    bears_losses: bool


def status_reads(vault: str) -> list[Read]:
    kinds = (abi.ASYNC_DEPOSIT, abi.ASYNC_REDEEM)
    return [Read(vault, abi.COOLDOWN), *(Read(vault, abi.SUPPORTS_INTERFACE, (k,)) for k in kinds)]


def status(chain: Chain, vault: str, readings: Readings) -> str:
    """An ordinary vault has none of these functions, so a revert here is the usual answer."""
    cooldown, *asynchronous = (readings.get(read) for read in status_reads(vault))
    if any(asynchronous):
        return "asynchronous"
    if cooldown:
        return "cooldown"
    return listed_status(chain, vault)


def bears_losses(vault: str, readings: Readings) -> bool:
    return str(readings.get(Read(vault, abi.API_VERSION))).startswith(abi.YEARN_V3)


def holding_reads(tokens: VaultTokens, holder: str) -> list[Read]:
    return [
        balance_read(tokens.asset.address, holder),
        balance_read(tokens.share.address, holder),
        allowance_read(tokens.asset, holder, tokens.share.address),
    ]


def quote_reads(intent: VaultIntent) -> list[Read]:
    own = TOTAL_ASSETS if intent.action == "deposit" else abi.API_VERSION
    return [*_priced_reads(intent), Read(intent.vault, own)]


def quote(chain: Chain, tokens: VaultTokens, intent: VaultIntent, readings: Readings) -> Quote:
    assets, shares, allowance = (readings[read] for read in holding_reads(tokens, intent.owner))
    standard = vault_quote(
        chain,
        tokens,
        _priced_reads(intent),
        readings,
        status=status(chain, intent.vault, readings),
        holdings=Holdings(assets, shares, 0),
        allowance=allowance,
    )
    if standard.preview is None and intent.action != "deposit":
        # Spark's previews revert when cash is short. The dry run then says what can leave.
        standard = replace(standard, preview=standard.middle)
    return Quote(
        **vars(standard),
        total_assets=readings.get(Read(intent.vault, TOTAL_ASSETS)),
        bears_losses=bears_losses(intent.vault, readings),
    )


def _priced_reads(intent: VaultIntent) -> list[Read]:
    return priced_reads(intent, intent.amount or intent.shares or 0, intent.receiver)
