"""What `wetink check` asks of PNL: its program, its treasury and its site."""

from collections.abc import Iterator
from functools import partial

from planner.chains.solana.node import SolanaNode
from planner.interfaces.probes import DoubtError, Probe, Site
from planner.venues.pnl import site as pnl
from planner.venues.pnl.accounts import TREASURY_TAG, is_tagged
from planner.venues.pnl.chain import market_at, read_holdings
from planner.venues.pnl.program import SETTING, program_on

KEY = f"contracts.{SETTING}"
SAMPLE = 10


def probes(site: Site) -> Iterator[Probe]:
    node = site.rpc
    assert isinstance(node, SolanaNode)
    yield Probe("PNL program", partial(_program, site, node))
    yield Probe("PNL treasury", partial(_treasury, site, node))
    yield Probe("PNL positions", partial(_positions, node))
    yield site.api(pnl.SERVICE, partial(_api, site, node), node=True)


async def _program(site: Site, node: SolanaNode) -> str:
    address = program_on(node.chain).address
    if not ((account := (await node.accounts([address]))[address]) and account.executable):
        raise site.wrong(f"{address} is no program on {node.chain.name}.", KEY)
    return f"{address} is a program."


async def _treasury(site: Site, node: SolanaNode) -> str:
    program = program_on(node.chain)
    account = (await node.accounts([program.treasury]))[program.treasury]
    if not is_tagged(account, program.address, TREASURY_TAG):
        raise site.wrong(f"{program.address} has no treasury at {program.treasury}.", KEY)
    return f"{program.treasury} is the program's treasury."


async def _positions(node: SolanaNode) -> str:
    """Some providers refuse getProgramAccounts."""
    await read_holdings(node, program_on(node.chain).treasury)
    return "The node can list a wallet's votes."


async def _api(site: Site, node: SolanaNode) -> str:
    listings, broken, _ = await pnl.Site(node).listings("active", 1)
    addresses = [each.market_address for each in listings[:SAMPLE]]
    read = await node.accounts(addresses)
    known = sum(market_at(node, read, each) is not None for each in addresses)
    if (broken or addresses) and not known:
        message = "None of the markets that the site lists can be read on this chain."
        raise DoubtError(message, site.remedy(f"services.{pnl.SERVICE}"))
    return f"answers. Of its first {len(addresses)} active markets, {known} are on the chain."
