"""What `wetink check` asks of Polymarket's contracts and its APIs."""

import asyncio
import time
from collections.abc import Iterator
from functools import partial
from typing import Any

from pydantic import BaseModel, StrictBool

from planner.chains.evm.abi.codec import Function
from planner.chains.evm.abi.erc20 import DECIMALS, SYMBOL
from planner.chains.evm.abi.erc1155 import BALANCE_OF_ID, IS_OPERATOR, SET_OPERATOR
from planner.chains.evm.probes import require_functions
from planner.chains.evm.rpc.multicall import Read
from planner.errors import WetinkError, or_error
from planner.interfaces.probes import DoubtError, NotRunError, Probe, Site
from planner.values import ZERO_ADDRESS
from planner.venues.polymarket import abi
from planner.venues.polymarket.api.batches import read_books, read_payouts
from planner.venues.polymarket.api.data import read_holdings, read_price_at
from planner.venues.polymarket.api.events import in_same_categories, read_sports, search_events
from planner.venues.polymarket.api.geoblock import read_place
from planner.venues.polymarket.api.pages import Listed
from planner.venues.polymarket.api.search import search
from planner.venues.polymarket.api.traders import (
    read_bets,
    read_dollars_traded,
    read_holders,
    read_leaders,
    read_stats,
)
from planner.venues.polymarket.api.trades import read_trades
from planner.venues.polymarket.build.book import read_book
from planner.venues.polymarket.contracts import Contracts, serves
from planner.venues.polymarket.markets import MarketRef
from planner.venues.polymarket.wallets import candidates

CHANGED = "Its API may have changed. Upgrade Wetink."
FEW = 5
LEDGER = (BALANCE_OF_ID, IS_OPERATOR, SET_OPERATOR)
ADAPTER = (abi.SPLIT_V1, abi.MERGE_V1, abi.REDEEM_V1)
# Those with no function are only approved, or go into a wallet's address.
FUNCTIONS: dict[str, tuple[Function, ...]] = {
    "ctf": (*LEDGER, abi.PAYOUT_DENOMINATOR, abi.PAYOUT_NUMERATORS),
    "exchange": (abi.ORDER_STATUS,),
    "adapter": ADAPTER,
    "neg_risk_exchange": (abi.ORDER_STATUS,),
    "neg_risk_adapter": ADAPTER,
    "old_neg_risk_adapter": (),
    "exchange_v3": (abi.ORDER_STATUS,),
    "position_manager": (*LEDGER, abi.GET_PAYOUT),
    "router": (abi.SPLIT_V2, abi.MERGE_V2, abi.REDEEM_V2),
    "wallet_factory": (),
    "wallet_beacon": (),
    "wallet_implementation": (),
    "safe_factory": (),
}


class _Deployed(BaseModel):
    deployed: StrictBool


def probes(site: Site) -> Iterator[Probe]:
    if not serves(site.chain):
        return
    yield Probe("Polymarket pUSD", partial(_pusd, site))
    yield Probe("Polymarket onramp", partial(_ramp, site, "onramp", abi.WRAP))
    yield Probe("Polymarket offramp", partial(_ramp, site, "offramp", abi.UNWRAP))
    for name in FUNCTIONS:
        yield Probe(f"Polymarket {name.replace('_', ' ')}", partial(_contract, site, name))
    yield site.api("polymarket_gamma", partial(_gamma, site), node=False)
    yield site.api("polymarket_clob", partial(_clob, site), node=False)
    yield site.api("polymarket_data", partial(_data, site), node=False)
    yield site.api("polymarket_relayer", partial(_relayer, site), node=False)
    yield site.api("polymarket_geoblock", partial(_geoblock, site), node=False)


async def _pusd(site: Site) -> str:
    pusd, setting = Contracts(site.chain).pusd, "contracts.polymarket_pusd"
    symbol, decimals = await site.ask(pusd.address, setting, SYMBOL, DECIMALS)
    if decimals != pusd.decimals:
        raise site.wrong(f"{pusd.address} has {decimals} decimals, not {pusd.decimals}.", setting)
    site.require_symbol(pusd.address, pusd.symbol, symbol, setting)
    return f"{pusd.address} is {pusd.symbol}, with {decimals} decimals."


async def _ramp(site: Site, name: str, function: Function) -> str:
    contracts, setting = Contracts(site.chain), f"contracts.polymarket_{name}"
    ramp, token = contracts[name], contracts.collateral
    functions = await require_functions(site, ramp, setting, [function])
    (paused,) = await site.ask(ramp, setting, Read(ramp, abi.PAUSED, (token.address,)))
    if paused:
        remedy = "Transfers through it fail until Polymarket lifts the pause."
        raise DoubtError(f"{ramp} is paused for {token.symbol}.", remedy)
    return f"It is open for {token.symbol}. {functions}"


async def _contract(site: Site, name: str) -> str:
    address, setting = Contracts(site.chain)[name], f"contracts.polymarket_{name}"
    if FUNCTIONS[name]:
        return await require_functions(site, address, setting, FUNCTIONS[name])
    await site.code(address, setting)
    return f"{address} has code."


async def _gamma(site: Site) -> str:
    markets = (await search(site.node, None, None, None, int(time.time()))).rows
    if not markets:
        message = "Polymarket lists no market that Wetink can trade."
        raise DoubtError(message, CHANGED)
    events = await search_events(site.node, None, None, None, "week", int(time.time()))
    _require_readable("events", events)
    await in_same_categories(site.node, markets[0])
    await read_sports(site.node)
    return f"listed {len(markets)} markets, and events, tags and leagues."


async def _clob(site: Site) -> str:
    if (market := await _busiest(site)) is None:
        raise NotRunError("polymarket_gamma named no market to ask about")
    token_id = market.outcomes[0].token_id
    if await read_book(site.node, token_id) is None or not await read_books(site.node, [token_id]):
        remedy = site.remedy("services.polymarket_clob")
        raise DoubtError("Polymarket has no order book for its busiest market.", remedy)
    return "gave an order book, alone and in a batch."


async def _data(site: Site) -> str:
    node = site.node
    await read_holdings(node, _nobodys_wallet(site))
    leaders = await read_leaders(node, "month", None, "PNL", FEW)
    _require_readable("leaders", leaders)
    wallet = leaders.rows[0].user_id if leaders.rows else _nobodys_wallet(site)
    bets, trades, _, _, market = await asyncio.gather(
        read_bets(node, wallet),
        read_trades(node, wallet, FEW),
        read_stats(node, wallet),
        read_dollars_traded(node, wallet, None),
        _busiest(site),
    )
    _require_readable("closed positions", bets.closed)
    _require_readable("trades", trades)
    answered = "answered about positions, leaders, trades and totals"
    if market is None:
        return f"{answered}. With no market to name, holders and prices were not asked."
    await asyncio.gather(
        read_holders(node, market.condition_id, FEW),
        read_payouts(node, [market.condition_id]),
        read_price_at(node, market.outcomes[0].token_id, int(time.time()) - 3_600),
    )
    return f"{answered}, and a market's holders, result and past price."


async def _busiest(site: Site) -> MarketRef | None:
    found = await or_error(search(site.node, None, None, None, int(time.time())))
    return None if isinstance(found, WetinkError) or not found.rows else found.rows[0].ref()


def _require_readable(rows: str, listed: Listed[Any]) -> None:
    if listed.unreadable and not listed.rows:
        raise DoubtError(f"Wetink cannot read Polymarket's {rows}.", CHANGED)


async def _relayer(site: Site) -> str:
    query = {"address": _nobodys_wallet(site), "type": "WALLET"}
    await site.node.services.ask("polymarket_relayer", _Deployed, path="/deployed", query=query)
    return "said whether a wallet is deployed."


async def _geoblock(site: Site) -> str:
    place = await read_place(site.node)
    where = place.country or "this place"
    if place.blocked:
        remedy = "Markets can still be read from here, but Polymarket refuses new positions."
        raise DoubtError(f"Polymarket restricts trading from {where}.", remedy)
    return f"allows trading from {where}."


def _nobodys_wallet(site: Site) -> str:
    """A check tells Polymarket nothing about the owner."""
    return candidates(Contracts(site.chain), ZERO_ADDRESS)[0].address
