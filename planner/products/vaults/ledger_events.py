"""How a vault venue tells the earnings ledger which logs to scan, and what they mean.

It is optional: a venue that is not `KeepsBooks` is read as plain ERC-4626 (`standard_book`). What
the flows do not explain of the balance is reported as a gap, so a wrong reading is never a gain.

The ledger counts a holding in shares, which must stay the same until a transaction changes them.
Where a balance grows with no log, as a lending pool's does, the shares are its scaled units:

    Book(
        filters=(Filter(pool, (SUPPLY, asset, holder)), Filter(pool, (WITHDRAW, asset, holder))),
        balances=(Read(a_token, SCALED_BALANCE_OF, (holder,)),),
        price=Read(pool, NORMALIZED_INCOME, (asset,)),
        priced_shares=10**27,
        flows=...,  # Flow("deposit", shares=None, assets=amount), or with shares if a log has them
    )
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal, Protocol, runtime_checkable

from planner.chains.evm.abi.codec import address_topic
from planner.chains.evm.abi.erc20 import BALANCE_OF, TRANSFER_TOPIC
from planner.chains.evm.abi.erc4626 import DEPOSIT_TOPIC, WITHDRAW_TOPIC
from planner.chains.evm.abi.records import Log
from planner.chains.evm.rpc.multicall import Read
from planner.chains.evm.rpc.node import Node
from planner.products.vaults.erc4626_reads import share_price_read
from planner.products.vaults.interface import VaultState, VaultTokens
from planner.values import Token

FlowKind = Literal["deposit", "withdraw", "transfer_in", "transfer_out", "reward"]


@dataclass(frozen=True)
class Filter:
    """Logs of one contract. A topic of None matches any; an address is an `address_topic`."""

    address: str
    topics: tuple[str | None, ...]

    def matches(self, log: Log) -> bool:
        pairs = zip(self.topics, log.topics, strict=False)
        fits = len(log.topics) >= len(self.topics) and all(it in (None, has) for it, has in pairs)
        return fits and log.address == self.address


@dataclass(frozen=True)
class Flow:
    """One change to the holding. Amounts are positive, and at least one of the two is given.

    The ledger works out the other from the share price at the time, and says when that price is
    an estimate. Staking and unstaking change nothing that it counts, so they are no flows.
    """

    kind: FlowKind
    shares: int | None
    # In the vault's asset. For a reward, in `token`, and `shares` is 0.
    assets: int | None
    token: Token | None = None


@dataclass(frozen=True)
class Book:
    """How to follow one holder in one vault."""

    # Any transaction that changes the holding, or pays its rewards, must log a match for one.
    filters: Sequence[Filter]
    # Their sum is the holder's shares, staked or not. They are read in one block with `price`.
    balances: Sequence[Read]
    # Gives the assets that `priced_shares` are worth.
    price: Read
    priced_shares: int
    # Pure. It gets all the logs of one such transaction, in order, other contracts' among them.
    # From a node that has dropped the receipt, it gets only those that matched a filter.
    flows: Callable[[Sequence[Log]], Iterable[Flow]]


@runtime_checkable
class KeepsBooks(Protocol):
    async def books(
        self, node: Node, states: Sequence[VaultState], holder: str
    ) -> Mapping[str, Book]:
        """By vault address, for states that `VaultVenue.states` has just given for this holder."""


def standard_book(tokens: VaultTokens, holder: str) -> Book:
    vault = tokens.share.address
    return Book(
        filters=transfer_filters(vault, holder),
        balances=(Read(vault, BALANCE_OF, (holder,)),),
        price=share_price_read(tokens),
        priced_shares=tokens.priced_shares,
        flows=partial(_standard_flows, vault, holder),
    )


def transfer_filters(token: str, holder: str) -> tuple[Filter, Filter]:
    own = address_topic(holder)
    return Filter(token, (TRANSFER_TOPIC, own)), Filter(token, (TRANSFER_TOPIC, None, own))


def net_transfers(logs: Iterable[Log], token: str, holder: str) -> int:
    """What the holder's wallet gained of a token."""
    sent, got = transfer_filters(token, holder)
    return sum(log.word(0) * (got.matches(log) - sent.matches(log)) for log in logs)


def share_flows(logs: Sequence[Log], vault: str, holder: str, gained: int) -> Iterator[Flow]:
    """Explains a net gain of shares by the vault's ERC-4626 events, and the rest as a transfer.

    The events that name the holder come first. A router's name the router, and may serve others
    too, so they count only for as many shares as the holder gained or lost.
    """
    own, routed = address_topic(holder), []
    for log in logs:
        if log.address == vault and log.topics[:1] in ((DEPOSIT_TOPIC,), (WITHDRAW_TOPIC,)):
            sign = 1 if log.topics[0] == DEPOSIT_TOPIC else -1
            if log.topics[-1] != own:
                routed.append((sign, log))
            elif log.word(1):
                gained -= sign * log.word(1)
                yield Flow("deposit" if sign > 0 else "withdraw", log.word(1), log.word(0))
    for sign, log in routed:
        if (shares := min(sign * gained, log.word(1))) > 0:
            gained -= sign * shares
            assets = log.word(0) * shares // log.word(1)
            yield Flow("deposit" if sign > 0 else "withdraw", shares, assets)
    if gained:
        yield Flow("transfer_in" if gained > 0 else "transfer_out", abs(gained), None)


def _standard_flows(vault: str, holder: str, logs: Sequence[Log]) -> Iterator[Flow]:
    return share_flows(logs, vault, holder, net_transfers(logs, vault, holder))
