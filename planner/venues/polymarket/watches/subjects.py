"""The market that a watch is about: how it is typed, what is kept of it, and what is held in it."""

import re
from dataclasses import dataclass

from planner.chains.evm.abi.erc1155 import BALANCE_OF_ID
from planner.chains.evm.rpc.multicall import Read, read_all
from planner.chains.evm.rpc.node import Node
from planner.context import Context
from planner.errors import WetinkError
from planner.products.watches.interface import Asked
from planner.values import Frozen
from planner.venues.polymarket.access import polymarket
from planner.venues.polymarket.api.gamma import Market, find_market
from planner.venues.polymarket.build.outcomes import payout_reads, payouts_in
from planner.venues.polymarket.contracts import Contracts
from planner.venues.polymarket.markets import MarketRef
from planner.venues.polymarket.watches.words import outcome_words

SPELLING = (
    '`target` is a market\'s slug, id or link and then its outcome, as in "will-it-rain Yes". '
    "search_markets gives the slug."
)
SPELLINGS = (
    r"(?P<outcome>.+) in (?P<market>\S+)",
    r"(?P<market>\S+?)[:,]? (?P<outcome>.+)",
    r"(?P<market>[\w-]+)[:/](?P<outcome>[^/]+)",
)


class Subject(Frozen):
    market: MarketRef
    outcome: int = 0

    @property
    def token_id(self) -> str:
        return self.market.outcomes[self.outcome].token_id

    @property
    def words(self) -> str:
        return outcome_words(self.market.outcomes[self.outcome].name, self.market.question)


@dataclass(frozen=True)
class Stake:
    """For each outcome, by the chain."""

    shares: list[int]
    # What one share pays, once there is a result.
    payouts: list[int] | None


def venue_node(context: Context, asked: Asked) -> Node:
    _, node = polymarket(context)
    if asked.chain is not None and context.chain(asked.chain).id != node.chain.id:
        message = f"Polymarket is on {node.chain.name}."
        raise WetinkError("invalid_argument", message, "Leave `chain` out.")
    return node


async def find_target(node: Node, asked: Asked) -> tuple[Market, str | None]:
    """The market, and its outcome as typed."""
    if not (typed := " ".join((asked.target or "")[:600].split())):
        raise WetinkError("invalid_argument", f"{asked.condition} needs a target.", SPELLING)
    found = next(filter(None, (re.fullmatch(each, typed) for each in SPELLINGS)), None)
    try:
        market = await find_market(node, found["market"] if found else typed)
    except WetinkError as error:
        if error.code != "unknown_market":
            raise
        raise WetinkError(error.code, error.message, SPELLING) from error
    return market, found["outcome"] if found else None


async def read_stake(node: Node, market: MarketRef, wallet: str) -> Stake:
    contracts = Contracts(node.chain)
    ledger = contracts.system(market).ledger
    balances = [Read(ledger, BALANCE_OF_ID, (wallet, int(it.token_id))) for it in market.outcomes]
    readings = await read_all(node, [*balances, *payout_reads(contracts, market)])
    return Stake([readings[it] for it in balances], payouts_in(readings, contracts, market))
