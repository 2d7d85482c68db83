"""Markets and positions as the chain has them. A read that fails is an error, never "none"."""

from dataclasses import dataclass

from planner.chains.solana import CHAIN_ID
from planner.chains.solana.node import Accounts, SolanaNode, solana_node
from planner.chains.solana.records import AccountInfo, KeyedAccount
from planner.context import Context
from planner.errors import WetinkError
from planner.venues.pnl.accounts import (
    MARKET_TAG,
    POSITION_TAG,
    WALLET_OFFSET,
    Market,
    Position,
    is_tagged,
    market_in,
    position_in,
)
from planner.venues.pnl.payouts import Reward, reward
from planner.venues.pnl.program import program_on

CLOSED = "Its founder has closed the market, so nothing can be claimed."


@dataclass(frozen=True)
class Holding:
    position: Position
    # None when the market has been closed, or cannot be read.
    market: Market | None
    closed: bool

    @property
    def reward(self) -> Reward:
        if self.market:
            return reward(self.market, self.position)
        return Reward(CLOSED if self.closed else unreadable(self.position.market))

    @property
    def is_over(self) -> bool:
        return self.market.resolution != "unresolved" if self.market else self.closed


def node_of(context: Context) -> SolanaNode:
    return solana_node(context, CHAIN_ID)


def unreadable(address: str) -> str:
    return f"The market {address} has a layout that Wetink does not know."


def market_at(node: SolanaNode, read: Accounts, address: str) -> Market | None:
    account = read[address]
    return market_in(address, account, program_on(node.chain).address) if account else None


def why_no_market(node: SolanaNode, address: str, account: AccountInfo | None) -> str:
    if account is None:
        return f"The chain has no market at {address}. It was never made, or it has been closed."
    if is_tagged(account, program_on(node.chain).address, MARKET_TAG):
        return unreadable(address)
    return f"The account {address} is not a market of PNL's program."


async def read_market(node: SolanaNode, address: str) -> Market:
    read = await node.accounts([address])
    if market := market_at(node, read, address):
        return market
    message = why_no_market(node, address, read[address])
    raise WetinkError("unknown_market", message, "search_ideas lists the markets.")


async def read_holdings(node: SolanaNode, owner: str) -> tuple[list[Holding], int]:
    """With the chain's time. The markets that end first come first."""
    program, head = program_on(node.chain).address, (await node.accounts([])).head
    rows = await _of_wallet(node, POSITION_TAG, owner, head.number)
    positions = [it for row in rows if (it := position_in(row.account, program)) and not it.claimed]
    read = await node.accounts([each.market for each in positions], since=head.number)
    held = [
        Holding(
            it,
            market_at(node, read, it.market),
            closed=not is_tagged(read[it.market], program, MARKET_TAG),
        )
        for it in positions
    ]
    held.sort(key=lambda it: (it.market.expiry if it.market else 0, it.position.market))
    return held, read.head.timestamp


async def read_founded(node: SolanaNode, founder: str, since: int) -> dict[str, Market | None]:
    """By address, from a node that has reached the slot `since`."""
    program = program_on(node.chain).address
    rows = await _of_wallet(node, MARKET_TAG, founder, since)
    return {row.pubkey: market_in(row.pubkey, row.account, program) for row in rows}


async def _of_wallet(node: SolanaNode, tag: bytes, wallet: str, since: int) -> list[KeyedAccount]:
    program = program_on(node.chain).address
    filters = [{"memcmp": {"offset": WALLET_OFFSET, "bytes": wallet}}]
    rows = await node.program_accounts(program, filters, since)
    return [row for row in rows if is_tagged(row.account, program, tag)]
