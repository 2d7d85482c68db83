"""Every listed vault on some chains, read side by side. A gap is named, never filled in."""

import asyncio
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import repeat

from planner.chains.evm.rpc.multicall import Readings, read_all
from planner.chains.evm.rpc.node import Node
from planner.chains.evm.rpc.prices import convert, price_reads, usd_value
from planner.config.catalog import Chain
from planner.config.policy_values import USD_DECIMALS
from planner.context import Context
from planner.core.intent import Intent
from planner.errors import WetinkError, or_error
from planner.inputs.addresses import family_of
from planner.products.vaults.interface import (
    Allowance,
    VaultState,
    VaultVenue,
    vault_venue,
    venues_on,
)
from planner.products.vaults.reads.coins import Coins, read_coins
from planner.products.vaults.reads.past_grants import PastGrants, find_past_grants
from planner.products.vaults.rules import balance_read
from planner.products.vaults.sampled import keep_samples
from planner.store.share_prices import Sample
from planner.text import decimal
from planner.toolkit.common import Gap
from planner.values import ZERO_ADDRESS, Token

CENT = 10_000
USD_NOTE = (
    "USD figures price ETH by Chainlink, and a stablecoin at $1 unless a feed shows a lost peg. "
    "A token with no peg or feed has no USD figure."
)


@dataclass(frozen=True)
class Found:
    chain: Chain
    venue: VaultVenue
    state: VaultState

    @property
    def address(self) -> str:
        return self.state.tokens.share.address

    @property
    def staked_part(self) -> Decimal:
        return self.state.holdings.staked_part if self.state.holdings else Decimal(0)


@dataclass(frozen=True)
class Missing:
    chain: Chain
    vault: str | None
    error: WetinkError
    # False when the value of positions does not rest on it, as with rewards or allowances.
    affects_value: bool = True


@dataclass
class Survey:
    found: list[Found] = field(default_factory=list)
    missing: list[Missing] = field(default_factory=list)
    # By chain id: the price feed, and the holder's balances.
    readings: dict[int, Readings] = field(default_factory=dict)
    # The same, on the chains that have no vaults.
    coins: dict[int, Coins] = field(default_factory=dict)
    # Granted by earlier plans and still open, whether or not a venue still names the spender.
    granted: list[tuple[Chain, Allowance]] = field(default_factory=list)
    # By chain id: what the wallet holds of each token that rewards are paid in.
    reward_balances: dict[int, dict[Token, int | None]] = field(default_factory=dict)
    # By chain id, token and spender: the most allowance that an ordinary exit has left unused.
    slippage_room: dict[tuple[int, str, str], int] = field(default_factory=dict)

    @property
    def gaps(self) -> list[Gap]:
        return distinct(gap(each.chain, each.error.message, each.vault) for each in self.missing)

    @property
    def price_sources(self) -> dict[str, str]:
        return {symbol: it for each in self.coins.values() for symbol, it in each.sources.items()}

    @property
    def chains_read(self) -> set[int]:
        """Those on which the holder's balances were read."""
        return {*self.readings, *(at for at, each in self.coins.items() if each.held)}

    def convert(self, chain: Chain, amount: int | None, sell: Token, buy: Token) -> int | None:
        if amount is None or amount == 0 or sell.address == buy.address:
            return amount
        readings = self.readings.get(chain.id)
        return None if readings is None else convert(chain, readings, amount, sell, buy)

    def carry(
        self, amount: int | None, sell: tuple[Chain, Token], buy: tuple[Chain, Token]
    ) -> int | None:
        """As `convert`, and by way of dollars if the two are on different chains."""
        if sell[0].id == buy[0].id:
            return self.convert(sell[0], amount, sell[1], buy[1])
        unit = 10 ** buy[1].decimals
        usd, price = self.usd(*sell, amount), self.usd(*buy, unit)
        return None if usd is None or not price else int(usd * unit // price)

    def usd(self, chain: Chain, token: Token, amount: int | None) -> int | None:
        if coins := self.coins.get(chain.id):
            return coins.usd(token, amount)
        return usd_value(chain, self.readings.get(chain.id), token, amount)


def to_cent(usd: int) -> int:
    """The nearest: a vault values a fresh deposit a unit under what was paid in."""
    return (usd + CENT // 2) // CENT * CENT


def dollars(usd: int) -> str:
    return decimal(to_cent(usd), USD_DECIMALS)


def known_dollars(usd: int | None) -> str | None:
    return None if usd is None else dollars(usd)


def gap(chain: Chain, reason: str, vault: str | None = None) -> Gap:
    return Gap(chain_id=chain.id, vault=vault, reason=reason)


def distinct(gaps: Iterable[Gap]) -> list[Gap]:
    return list({(each.chain_id, each.vault, each.reason): each for each in gaps}.values())


def listed_vaults(chain: Chain, venue: VaultVenue) -> list[str]:
    return [vault.address for vault in chain.vaults if vault.venue == venue.name]


def by_venue(context: Context, vaults: Iterable[tuple[str, str]]) -> dict[VaultVenue, list[str]]:
    """From pairs of a venue's name and a vault. Those of a missing venue are left out."""
    grouped: dict[VaultVenue, list[str]] = {}
    for name, address in vaults:
        if name in context.venues:
            grouped.setdefault(vault_venue(context, name), []).append(address)
    return grouped


def chains_of(holder: str | None, chains: Sequence[Chain]) -> list[Chain]:
    return [each for each in chains if holder is None or each.family == family_of(holder)]


def vault_chains(context: Context, chains: Sequence[Chain]) -> Sequence[Chain]:
    """Those of them that can have vaults. Raises if none can."""
    return [each for each in chains if each.is_evm] or [context.node(chains[0].id).chain]


async def survey(context: Context, chains: Sequence[Chain], holder: str | None = None) -> Survey:
    return (await survey_each(context, chains, [holder]))[0]


async def survey_each(
    context: Context, chains: Sequence[Chain], holders: Sequence[str | None]
) -> list[Survey]:
    """Raises when no chain at all could be read, for any of them. A holder is looked for only on
    the chains of its own family."""
    surveys = await asyncio.gather(
        *(survey_all(context, chains_of(each, chains), each) for each in holders)
    )
    if all(seen.missing and not seen.found and not seen.chains_read for seen in surveys):
        raise surveys[0].missing[0].error
    return surveys


async def survey_all(context: Context, chains: Sequence[Chain], holder: str | None) -> Survey:
    others = [chain for chain in chains if not chain.is_evm]
    chains = [chain for chain in chains if chain.is_evm]
    nodes = [context.node(chain.id) for chain in chains]
    wanted = [
        {venue: listed_vaults(node.chain, venue) for venue in venues_on(context, node)}
        for node in nodes
    ]
    past = [await find_past_grants(context, chain.id, holder) for chain in chains]
    for chain, each in zip(chains, past, strict=True):
        await context.rewarders.add(chain.id, [(it.address, ledger) for it, ledger in each.stakes])
    parts = await asyncio.gather(
        *map(survey_chain, nodes, wanted, repeat(holder), past),
        *(survey_coins(context, chain, holder) for chain in others),
    )
    seen = _joined(parts)
    await keep_prices(context, seen)
    return seen


async def keep_prices(context: Context, seen: Survey) -> None:
    for chain_id, readings in seen.readings.items():
        samples = [
            Sample(each.address, readings.head.timestamp, readings.head.number, each.state.price)
            for each in seen.found
            if each.chain.id == chain_id and each.state.price
        ]
        await keep_samples(context.share_prices, context.node(chain_id), samples)


async def survey_intent(context: Context, intent: Intent, holder: str | None = None) -> Survey:
    """The vaults that it passes, and the prices on each chain that it uses."""
    vaults: dict[int, list[tuple[str, str]]] = {}
    for leg in intent.legs:
        vaults.setdefault(leg.chain_id, []).extend(leg.vaults_passed)
    # Outside the EVM only a stablecoin arrives, and its peg needs no reading.
    if intent.is_route and context.chain_of(intent.last_chain_id).is_evm:
        vaults.setdefault(intent.last_chain_id, [])
    parts = (
        survey_chain(context.node(at), by_venue(context, its), holder)
        if context.chain_of(at).is_evm
        else survey_coins(context, context.chain_of(at))
        for at, its in vaults.items()
    )
    return _joined(await asyncio.gather(*parts))


async def survey_coins(context: Context, chain: Chain, holder: str | None = None) -> Survey:
    coins = await read_coins(context, chain.id, holder)
    missing = [Missing(chain, None, error, affects_value=False) for error in coins.errors]
    return Survey(missing=missing, coins={chain.id: coins})


def _joined(parts: Iterable[Survey]) -> Survey:
    seen = Survey()
    for part in parts:
        seen.found += part.found
        seen.missing += part.missing
        seen.readings |= part.readings
        seen.coins |= part.coins
        seen.granted += part.granted
        seen.reward_balances |= part.reward_balances
        seen.slippage_room |= part.slippage_room
    return seen


async def survey_chain(
    node: Node,
    vaults: dict[VaultVenue, list[str]],
    holder: str | None = None,
    past: PastGrants | None = None,
) -> Survey:
    chain, part = node.chain, Survey()
    vaults = {venue: addresses for venue, addresses in vaults.items() if addresses}
    balances = [balance_read(token.address, holder) for token in chain.tokens] if holder else []
    balances += past.reads if past else []
    readings, answers = await asyncio.gather(
        or_error(read_all(node, [*price_reads(chain), *balances], holder or ZERO_ADDRESS)),
        asyncio.gather(*(or_error(v.states(node, each, holder)) for v, each in vaults.items())),
    )
    if isinstance(readings, WetinkError):
        part.missing.append(Missing(chain, None, readings))
    else:
        part.readings[chain.id] = readings
    for (venue, addresses), states in zip(vaults.items(), answers, strict=True):
        if isinstance(states, WetinkError):
            part.missing.append(Missing(chain, None, states))
            continue
        for vault in addresses:
            state = states.get(vault)
            if state is not None and (holder is None or state.holdings is not None):
                part.found.append(Found(chain, venue, state))
            if state is None or _is_partial(state, holder):
                unread = WetinkError("read_failed", "This vault did not answer every read.")
                part.missing.append(Missing(chain, vault, unread))
            elif holder and None in (state.rewards, state.allowances):
                unread = WetinkError("read_failed", "Its rewards or allowances could not be read.")
                part.missing.append(Missing(chain, vault, unread, affects_value=False))
    part.reward_balances[chain.id] = {
        token: raw for each in part.found for token, raw in each.state.reward_balances.items()
    }
    if past:
        for grant, room in past.slippage_room.items():
            part.slippage_room[chain.id, grant.token.address, grant.spender] = room
    if past and chain.id in part.readings:
        _add_past_grants(part, chain, past)
    return part


def _add_past_grants(part: Survey, chain: Chain, past: PastGrants) -> None:
    readings = part.readings[chain.id]
    for grant, read in past.grants.items():
        if left := readings.get(read):
            part.granted.append((chain, Allowance(grant.token, grant.spender, grant.spender, left)))
    for token, read in past.rewards.items():
        part.reward_balances[chain.id].setdefault(token, readings.get(read))
    counted = {ledger for each in part.found for ledger in each.state.ledgers}
    for (share, ledger), read in past.stakes.items():
        if ledger not in counted and (staked := readings.get(read)):
            message = (
                f"{share.show(staked)} is staked in {ledger}, which is not a rewarder of a listed "
                "vault, so it is not counted. It can be withdrawn by the vault's address."
            )
            part.missing.append(Missing(chain, share.address, WetinkError("read_failed", message)))


def _is_partial(state: VaultState, holder: str | None) -> bool:
    return state.value is None if holder else None in (state.total_assets, state.share_price)
