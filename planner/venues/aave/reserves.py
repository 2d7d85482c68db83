"""A reserve and what someone holds of it, as reads and as plain values."""

from dataclasses import dataclass

from planner.chains.evm.abi.codec import Function
from planner.chains.evm.rpc.multicall import Read, Readings
from planner.chains.evm.rpc.speculative_reads import ReadSet
from planner.config.catalog import Chain
from planner.errors import WetinkError
from planner.products.vaults.interface import Holdings, VaultTokens
from planner.products.vaults.rules import allowance_read, balance_read, listed_status
from planner.venues.aave import abi

POOL = "aave_pool"


@dataclass(frozen=True)
class Reserve:
    """The Pool's record of one asset."""

    pool: str
    tokens: VaultTokens
    id: int
    configuration: int
    # A year's interest to suppliers, before compounding.
    rate: int
    # In scaled units. It counts toward the cap.
    treasury: int

    @property
    def asset(self) -> str:
        return self.tokens.asset.address

    @property
    def vault(self) -> str:
        return self.tokens.share.address

    @property
    def liquidation_bps(self) -> int:
        return self._bits(16, 16)

    @property
    def e_mode(self) -> int:
        return self._bits(168, 8)

    @property
    def cap(self) -> int | None:
        return self._bits(116, 36) * int(10**self.tokens.asset.decimals) or None

    @property
    def pays_out(self) -> bool:
        return self.stopped in (None, "frozen")

    @property
    def stopped(self) -> str | None:
        if not self._bits(56):
            return "inactive"
        return "paused" if self._bits(60) else "frozen" if self._bits(57) else None

    def status(self, chain: Chain) -> str:
        return self.stopped or listed_status(chain, self.vault)

    def ask(self, function: Function) -> Read:
        """One of the Pool's questions about this reserve."""
        return Read(self.pool, function, (self.asset,))

    def _bits(self, first: int, count: int = 1) -> int:
        return (self.configuration >> first) & ((1 << count) - 1)


@dataclass(frozen=True)
class _PricedIndex(Function):
    """The index, which prices 10**27 scaled units, as the price of so many."""

    units: int = abi.RAY

    def result(self, data: bytes) -> int | None:
        index: int | None = super().result(data)
        return None if index is None else index * self.units // abi.RAY


def pool_of(chain: Chain) -> str:
    if POOL not in chain.contracts:
        raise WetinkError(
            "venue_unavailable",
            f"Aave is not set up on {chain.name}.",
            f"Set {POOL} under chain.{chain.id}.contracts in the config file.",
        )
    return chain.contracts[POOL]


def reserve_of(look: ReadSet, vault: str) -> Reserve | None:
    """Any contract can name an asset, so the Pool must name the vault as that asset's aToken."""
    pool, underlying = pool_of(look.chain), look(Read(vault, abi.UNDERLYING))
    asset, share = look.token(underlying), look.token(vault)
    data = look(Read(pool, abi.RESERVE_DATA, (underlying,))) if underlying else None
    if not (asset and share and data) or data[8] != vault:
        return None
    tokens = VaultTokens(asset, share, rebases=True)
    return Reserve(pool, tokens, id=data[7], configuration=data[0], rate=data[2], treasury=data[12])


def price_read(reserve: Reserve) -> Read:
    """A `VaultState`'s `price`."""
    return reserve.ask(_PricedIndex(abi.INDEX.signature, units=reserve.tokens.priced_shares))


def size_reads(reserve: Reserve) -> list[Read]:
    return [reserve.ask(abi.INDEX), Read(reserve.vault, abi.SCALED_SUPPLY)]


def supplied(reserve: Reserve, readings: Readings) -> int | None:
    index, scaled = (readings.get(read) for read in size_reads(reserve))
    return None if None in (index, scaled) else int(scaled * index // abi.RAY)


def room(reserve: Reserve, readings: Readings) -> int | None:
    """What the cap leaves, or None with no cap. The sum is rounded up, as 3.0 may round it."""
    if reserve.cap is None:
        return None
    index, scaled = (int(readings[read]) for read in size_reads(reserve))
    return max(0, reserve.cap + (scaled + reserve.treasury) * -index // abi.RAY)


def cash_reads(reserve: Reserve) -> list[Read]:
    return [balance_read(reserve.asset, reserve.vault), reserve.ask(abi.VIRTUAL_BALANCE)]


def cash(reserve: Reserve, readings: Readings) -> int | None:
    """From 3.1 the Pool pays only from what it has counted, and not from gifts to the aToken."""
    held, counted = (readings.get(read) for read in cash_reads(reserve))
    found: int | None = held if None in (held, counted) else min(held, counted)
    return found


def holding_reads(reserve: Reserve, holder: str) -> list[Read]:
    return [
        balance_read(reserve.asset, holder),
        Read(reserve.vault, abi.SCALED_BALANCE, (holder,)),
        balance_read(reserve.vault, holder),
    ]


def holdings(reserve: Reserve, holder: str, readings: Readings) -> Holdings:
    assets, scaled, balance = (readings[read] for read in holding_reads(reserve, holder))
    return Holdings(assets, scaled, 0, rebased=balance)


def pool_allowance(reserve: Reserve, holder: str) -> Read:
    return allowance_read(reserve.tokens.asset, holder, reserve.pool)
