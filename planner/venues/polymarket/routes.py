"""Money's way into a trading wallet from anywhere, and out of it to anywhere."""

from dataclasses import dataclass
from typing import Literal

from planner.config.catalog import Chain
from planner.context import Context
from planner.core.intent import Asset, Intent
from planner.errors import WetinkError
from planner.inputs.amounts import Typed
from planner.products.routes.find import Hop, connected, from_wallet, legs_between, route_of
from planner.products.vaults.amounts import size_spend
from planner.products.vaults.legs import deposit_leg, exit_leg
from planner.values import Token
from planner.venues.polymarket.contracts import Contracts
from planner.venues.polymarket.intents import FundingIntent, MarketIntent


@dataclass(frozen=True)
class Place:
    """A vault, or else the wallet's USDC, as it was typed. The chain defaults to Polymarket's."""

    chain: str | int | None
    vault: str | None

    @property
    def is_named(self) -> bool:
        return self.chain is not None or self.vault is not None


def ramp(
    context: Context, beside: MarketIntent, action: Literal["fund", "defund"]
) -> FundingIntent:
    """A leg with no size yet, for the same trading wallet."""
    contracts = Contracts(context.chain_of(beside.chain_id))
    tokens = (contracts.collateral, contracts.pusd)
    return FundingIntent(
        action=action,
        amount=0,
        tokens=tokens if action == "fund" else tokens[::-1],
        **beside.model_dump(include={"venue", "chain_id", "owner", "wallet"}),
        receiver=beside.owner,
    )


async def route_in(
    context: Context, place: Place, amount: Typed, legs: list[Intent], slippage_bps: int
) -> Intent:
    """`amount` is what leaves that place."""
    chain = _chain(context, place, legs[0])
    if place.vault is not None:
        leave = await exit_leg(context, chain, place.vault, amount, slippage_bps)
        return await connected(context, [leave], legs, slippage_bps)
    usdc = _usdc(chain)
    size = await size_spend(context.node(chain.id), legs[0].owner, usdc, amount)
    return await from_wallet(context, Asset(chain.id, usdc), size, legs, slippage_bps)


async def route_out(
    context: Context, place: Place, legs: list[Intent], slippage_bps: int
) -> Intent:
    chain, paid = _chain(context, place, legs[0]), legs[-1].pays
    if place.vault is not None:
        enter = await deposit_leg(context, chain, place.vault, slippage_bps)
        return await connected(context, legs, [enter], slippage_bps)
    assert paid is not None
    hop = Hop(legs[0].owner, paid, Asset(chain.id, _usdc(chain)), slippage_bps)
    return route_of(context, [*legs, *await legs_between(context, hop)], slippage_bps)


def _chain(context: Context, place: Place, leg: Intent) -> Chain:
    return context.chain(leg.chain_id if place.chain is None else place.chain)


def _usdc(chain: Chain) -> Token:
    if chain.usdc is None:
        message = f"No USDC of Circle's own is listed on {chain.name}."
        raise WetinkError("no_route", message, "The chain's `tokens` setting decides that.")
    return chain.usdc
