"""All that a supply or a withdrawal needs to know, from one block."""

from dataclasses import dataclass

from planner.chains.evm.rpc.multicall import Readings
from planner.chains.evm.rpc.speculative_reads import ReadSet
from planner.config.catalog import Chain
from planner.products.vaults.insights import Unknown
from planner.products.vaults.intents import VaultIntent
from planner.products.vaults.interface import Holdings
from planner.venues.aave import reserves
from planner.venues.aave.loans import Loan, loan_of
from planner.venues.aave.reserves import Reserve


@dataclass(frozen=True)
class Quote:
    chain: Chain
    reserve: Reserve
    holdings: Holdings
    allowance: int
    supplied: int | None
    # None with no cap.
    room: int | None
    cash: int | None
    # Read only for a withdrawal.
    loan: Loan | Unknown | None


def ask(look: ReadSet, intent: VaultIntent) -> None:
    if reserve := reserves.reserve_of(look, intent.vault):
        look.want(*reserves.size_reads(reserve), *reserves.cash_reads(reserve))
        look.want(*reserves.holding_reads(reserve, intent.owner))
        look.want(reserves.pool_allowance(reserve, intent.owner))
        _loan(look, reserve, intent)


def quote(look: ReadSet, readings: Readings, reserve: Reserve, intent: VaultIntent) -> Quote:
    return Quote(
        chain=look.chain,
        reserve=reserve,
        holdings=reserves.holdings(reserve, intent.owner, readings),
        allowance=readings[reserves.pool_allowance(reserve, intent.owner)],
        supplied=reserves.supplied(reserve, readings),
        room=reserves.room(reserve, readings) if intent.action == "deposit" else None,
        cash=reserves.cash(reserve, readings),
        loan=_loan(look, reserve, intent),
    )


def _loan(look: ReadSet, reserve: Reserve, intent: VaultIntent) -> Loan | Unknown | None:
    return None if intent.action == "deposit" else loan_of(look, reserve, intent.owner)
