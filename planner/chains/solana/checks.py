"""What `wetink check` asks of each Solana URL, of the listed mints and of SOL's price."""

from collections.abc import Iterator
from functools import partial

from planner.chains.rpc.failover import NodeError
from planner.chains.solana import programs
from planner.chains.solana.node import CLOCK, SolanaNode
from planner.chains.solana.prices import SERVICE, in_dollars
from planner.chains.solana.requests import Request
from planner.chains.solana.transactions import unsigned
from planner.config.catalog import ListedToken
from planner.errors import WetinkError
from planner.interfaces.probes import (
    DoubtError,
    FamilyChecks,
    NotRunError,
    Probe,
    Site,
    node_cause,
    node_remedy,
    require_clock,
)
from planner.text import money

MINT_BYTES, DECIMALS_OFFSET = 82, 44
# About an hour. A plan is looked for from the slot in which it was prepared.
LEAST_SLOTS_KEPT = 18_000
PAYERS_TRIED = 5


def node_at(site: Site) -> SolanaNode:
    assert isinstance(site.rpc, SolanaNode)
    return site.rpc


async def _network(node: SolanaNode) -> str:
    # The node compares the genesis hash before its first request, and refuses a slot that is old.
    head = (await node.accounts([])).head
    require_clock(node)
    return f"Genesis {node.chain.genesis}, at slot {head.number}."


async def _blockhash(node: SolanaNode) -> str:
    epoch = await node.epoch()
    latest = await node.blockhash(epoch.absolute_slot)
    await node.rent(0)
    return f"It gave one that lasts {latest.last_valid_block_height - epoch.block_height} blocks."


async def _history(node: SolanaNode) -> str:
    rows = await node.signatures(programs.SYSTEM, limit=1)
    oldest: int = await node.request(int, "getFirstAvailableBlock")
    if rows:
        await node.transaction(rows[0].signature, listed=True)
    if oldest and (kept := (await node.epoch()).absolute_slot - oldest) < LEAST_SLOTS_KEPT:
        remedy = f"A transaction that no page reported may not be found. {node_remedy(node)}"
        raise DoubtError(f"It keeps only the last {max(0, kept)} slots.", remedy)
    return f"It lists an address's transactions, from slot {oldest} on."


async def _simulation(node: SolanaNode) -> str:
    lacking = f"Plans are prepared without a full dry run, and say so. {node_remedy(node)}"
    payer = await _funded_wallet(node)
    request = Request(instructions=(programs.send_sol(payer or CLOCK, payer or CLOCK, 0),))
    try:
        run = await node.simulate(unsigned(payer or CLOCK, request, 0, "check").wire, 0, [])
    except NodeError as error:
        raise DoubtError(node_cause(error), lacking) from error
    if run.err is not None:
        raise NotRunError("it takes the request, but no wallet with SOL was found to simulate for")
    if None in (run.fee, run.pre_balances, run.post_balances, run.post_token_balances):
        raise DoubtError("Its simulations do not show balances.", lacking)
    return "It ran simulateTransaction, with balances."


async def _funded_wallet(node: SolanaNode) -> str | None:
    """Even a simulation needs someone who could pay its fee."""
    try:
        for row in await node.signatures(programs.SYSTEM, limit=PAYERS_TRIED):
            if row.err is None and (mined := await node.transaction(row.signature)):
                head = (await node.accounts([], mined.signers[0])).head
                if head.native_balance > 2 * await node.rent(0):
                    return mined.signers[0]
    except NodeError:
        # The check of its history says why.
        return None
    return None


def _probes(site: Site) -> Iterator[Probe]:
    for token in site.chain.tokens:
        yield Probe(f"token {token.symbol}", partial(_mint, site, token))
    yield site.api(SERVICE, partial(_price, site), node=False)


async def _mint(site: Site, token: ListedToken) -> str:
    at = token.address
    mint = (await node_at(site).accounts([at]))[at]
    if mint and mint.owner == programs.TOKEN_2022:
        raise site.wrong(f"{at} is under Token-2022, whose tokens cannot be listed.", "tokens")
    if mint is None or mint.owner != programs.TOKEN or len(mint.data) != MINT_BYTES:
        raise site.wrong(f"{at} is not a token's mint on {site.chain.name}.", "tokens")
    if (decimals := mint.data[DECIMALS_OFFSET]) != token.decimals:
        raise site.wrong(f"{at} has {decimals} decimals, not {token.decimals}.", "tokens")
    return f"{at} is a mint, with {decimals} decimals."


async def _price(site: Site) -> str:
    coin = site.chain.native
    try:
        usd = await in_dollars(node_at(site), coin, 10**coin.decimals)
    except WetinkError as error:
        effect = f"Without it, a plan in {coin.symbol} halts under any cap or budget in dollars."
        raise WetinkError(error.code, error.message, f"{effect} {error.hint}") from error
    return f"prices {coin.symbol} at {money(usd or 0)}."


CHECKS = FamilyChecks(
    {"network": _network, "blockhash": _blockhash, "history": _history, "simulation": _simulation},
    _probes,
)
