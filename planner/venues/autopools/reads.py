"""What a plan and a position need to know about a pool, as reads and as plain values."""

from dataclasses import dataclass

from planner.chains.evm.rpc.multicall import Read, Readings
from planner.config.catalog import Chain
from planner.products.vaults.erc4626_reads import VaultQuote, priced_reads, vault_quote
from planner.products.vaults.intents import VaultIntent
from planner.products.vaults.interface import Holdings
from planner.products.vaults.rules import allowance_read, balance_read
from planner.values import Token
from planner.venues.autopools import abi
from planner.venues.autopools.layout import Layout
from planner.venues.autopools.routing import Routes
from planner.venues.autopools.swaps import Swap


@dataclass(frozen=True)
class Quote(VaultQuote):
    layout: Layout
    # Seconds since the oldest valuation; 0 when nothing is deployed.
    debt_age: int | None
    # What the owner holds of the token that a deposit is paid in.
    funds: int | None = None
    # The assets that the pool can pay without selling anything.
    idle: int | None = None
    # What the owner holds of the chain's coin.
    coins: int | None = None
    swap: Swap | None = None
    routes: Routes | None = None
    # The latest deadline for a call that rests on the swap or the routes.
    ends_at: int | None = None


def status_reads(layout: Layout) -> list[Read]:
    return [
        Read(layout.pool_registry, abi.IS_VAULT, (layout.pool,)),
        Read(layout.pool, abi.IS_SHUTDOWN),
        Read(layout.pool, abi.PAUSED),
    ]


def status(chain: Chain, layout: Layout, readings: Readings) -> str:
    registered, shut_down, paused = (readings.get(read) for read in status_reads(layout))
    listed = chain.vault(layout.pool)
    if listed is None or registered is False:
        return "unlisted"
    if paused:
        return "paused"
    if shut_down:
        return "shut_down"
    if listed.deprecated:
        return "deprecated"
    return "unknown" if None in (registered, shut_down, paused) else "open"


def holding_reads(layout: Layout, holder: str) -> list[Read]:
    ledgers = (layout.asset.address, *layout.share_ledgers)
    return [balance_read(ledger, holder) for ledger in ledgers]


def holdings(layout: Layout, holder: str, readings: Readings) -> Holdings:
    assets, wallet, *staked = (readings[read] for read in holding_reads(layout, holder))
    past = dict(zip(layout.past_rewarders, staked, strict=False))
    return Holdings(assets, wallet, sum(staked), past)


def quote_reads(layout: Layout, intent: VaultIntent, size: int) -> list[Read]:
    """`size` is the intent's own, or for a deposit by swap the assets that the swap buys."""
    spent = _spent(layout, intent)
    return [
        *status_reads(layout),
        *holding_reads(layout, intent.owner),
        *_priced_reads(layout, intent, size),
        *_debt_reads(layout),
        *([] if spent.is_native else _spending_reads(layout, intent)),
    ]


def quote(
    chain: Chain, layout: Layout, intent: VaultIntent, size: int, readings: Readings
) -> Quote:
    allowance, funds = 0, readings.head.native_balance
    if not _spent(layout, intent).is_native:
        allowance, funds = (readings[read] for read in _spending_reads(layout, intent))
    reported_at, breakdown = (readings.get(read) for read in _debt_reads(layout))
    standard = vault_quote(
        chain,
        layout.tokens,
        _priced_reads(layout, intent, size),
        readings,
        status=status(chain, layout, readings),
        holdings=holdings(layout, intent.owner, readings),
        allowance=allowance,
    )
    return Quote(
        **vars(standard),
        layout=layout,
        debt_age=reported_at and readings.head.timestamp - reported_at,
        funds=funds,
        coins=readings.head.native_balance,
        idle=breakdown[0] if breakdown else None,
    )


def _spent(layout: Layout, intent: VaultIntent) -> Token:
    return (intent.token or layout.asset) if intent.action == "deposit" else layout.share


def _spending_reads(layout: Layout, intent: VaultIntent) -> list[Read]:
    spent = _spent(layout, intent)
    return [
        allowance_read(spent, intent.owner, layout.router),
        balance_read(spent.address, intent.owner),
    ]


def _priced_reads(layout: Layout, intent: VaultIntent, size: int) -> list[Read]:
    return priced_reads(intent, size, layout.router if intent.stake else intent.receiver)


def _debt_reads(layout: Layout) -> list[Read]:
    return [Read(layout.pool, abi.OLDEST_DEBT_REPORT), Read(layout.pool, abi.ASSET_BREAKDOWN)]
