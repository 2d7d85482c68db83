"""What an account holds on some chains: shares, rewards, balances and allowances."""

from collections.abc import Sequence

from planner.config.catalog import Chain
from planner.context import Context
from planner.core.effects import is_unlimited
from planner.products.vaults.reads.coins import priced_by
from planner.products.vaults.reads.scan import (
    USD_NOTE,
    Found,
    Survey,
    chains_of,
    dollars,
    gap,
    known_dollars,
    survey,
    to_cent,
)
from planner.products.vaults.results.positions import (
    Balance,
    Claimable,
    LeftoverAllowance,
    Position,
    Positions,
    Total,
)
from planner.products.vaults.rules import balance_read
from planner.toolkit.common import amount, known_amount
from planner.values import Token

NOT_COUNTED = (
    "Unclaimed rewards, vaults that are not listed and anything on a prediction market are not "
    "counted."
)
COINS_NOTE = (
    "A stablecoin counts as $1. Tokens that are not listed, coins that are staked and anything in "
    "a market are not counted."
)
# A token, and how much of it there is: None if that could not be read.
Held = tuple[Chain, Token, int | None]


async def read_positions(
    context: Context, chains: Sequence[Chain], holder: str, name: str | None = None
) -> Positions:
    return positions_in(await survey(context, chains, holder), chains, holder, name)


def positions_in(
    seen: Survey, chains: Sequence[Chain], holder: str, name: str | None = None
) -> Positions:
    held, chains = held_vaults(seen), chains_of(holder, chains)
    invested = [(each.chain, each.state.tokens.asset, each.state.value) for each in held]
    spendable = [each for chain in chains for each in _spendable(seen, chain, holder)]
    unread = [
        gap(chain, f"The balance of {token.symbol} could not be read.")
        for chain, token, raw in spendable
        if raw is None
    ]
    return Positions(
        address=holder,
        name=name,
        positions=[_position(seen, each) for each in held],
        balances=[
            Balance(
                chain_id=chain.id,
                usd=known_dollars(seen.usd(chain, token, raw)),
                **dict(amount(token, raw)),
            )
            for chain, token, raw in spendable
            if raw is not None
        ],
        allowances=leftover_allowances(seen),
        total=_total(seen, chains, invested, spendable),
        gaps=seen.gaps + unread,
    )


def held_vaults(seen: Survey) -> list[Found]:
    return [
        each
        for each in seen.found
        if each.state.holdings and (each.state.holdings.shares or each.state.rewards)
    ]


def leftover_allowances(seen: Survey) -> list[LeftoverAllowance]:
    """Each once, though vaults that share a router all report it."""
    current = [(found.chain, each) for found in seen.found for each in found.state.allowances or ()]
    granted = {
        (chain.id, each.token.address, each.spender): LeftoverAllowance(
            chain_id=chain.id,
            spender=each.spender,
            spender_name=each.spender_name,
            unlimited=is_unlimited(each.amount),
            **dict(amount(each.token, each.amount)),
        )
        for chain, each in (*seen.granted, *current)
    }
    return list(granted.values())


def is_slippage_room(seen: Survey, allowance: LeftoverAllowance) -> bool:
    """Whether it is no more than an ordinary exit by amount leaves."""
    grant = (allowance.chain_id, allowance.token, allowance.spender)
    return int(allowance.raw) <= seen.slippage_room.get(grant, 0)


def _position(seen: Survey, found: Found) -> Position:
    chain, state = found.chain, found.state
    asset, share = state.tokens.asset, state.tokens.share
    assert state.holdings is not None
    rewards = [
        Claimable(
            usd=known_dollars(seen.usd(chain, each.token, each.amount)),
            locked=each.locked,
            **dict(amount(each.token, each.amount)),
        )
        for each in state.rewards or ()
    ]
    return Position(
        chain_id=chain.id,
        vault=share.address,
        symbol=share.symbol,
        status=state.status,
        wallet_shares=amount(share, state.holdings.wallet_balance),
        staked_shares=amount(share, state.holdings.staked_shares),
        value=known_amount(asset, state.value),
        usd=known_dollars(seen.usd(chain, asset, state.value)),
        rewards=None if state.rewards is None else rewards,
    )


def _spendable(seen: Survey, chain: Chain, holder: str) -> list[Held]:
    """The chain's coin, its listed tokens, any other asset of a vault, and claimed rewards."""
    if coins := seen.coins.get(chain.id):
        return [(chain, token, raw) for token, raw in coins.held.items()]
    found: dict[str, Held] = {}
    if readings := seen.readings.get(chain.id):
        found[chain.native.address] = (chain, chain.native, readings.head.native_balance)
        for token in chain.tokens:
            raw = readings.get(balance_read(token.address, holder))
            found[token.address] = (chain, token.as_token(), raw)
    for state in (each.state for each in seen.found if each.chain.id == chain.id):
        # A listed vault's shares are counted as a position.
        if state.holdings and not chain.vault(state.tokens.asset.address):
            found[state.tokens.asset.address] = (chain, state.tokens.asset, state.holdings.assets)
    for reward, raw in seen.reward_balances.get(chain.id, {}).items():
        if raw != 0 and not chain.vault(reward.address):
            found.setdefault(reward.address, (chain, reward, raw))
    return list(found.values())


def _total(
    seen: Survey, chains: Sequence[Chain], invested: list[Held], spendable: list[Held]
) -> Total:
    # A token may be both listed and a vault's share, and must not count twice.
    spendable = [each for each in spendable if not each[0].vault(each[1].address)]
    positions, balances = ([seen.usd(*each) for each in part] for part in (invested, spendable))
    # Each row as it is shown, so that the rows add up to the total.
    in_vaults, in_wallet = (sum(to_cent(usd or 0) for usd in it) for it in (positions, balances))
    positions_whole = None not in positions and not any(m.affects_value for m in seen.missing)
    all_read = bool(chains) and all(chain.id in seen.chains_read for chain in chains)
    balances_whole = None not in balances and all_read
    complete = positions_whole and balances_whole
    unpriced = [
        token.symbol
        for chain, token, raw in (*invested, *spendable)
        if raw and seen.usd(chain, token, raw) is None
    ]
    return Total(
        positions_usd=dollars(in_vaults) if positions_whole else None,
        balances_usd=dollars(in_wallet) if balances_whole else None,
        usd=dollars(in_vaults + in_wallet) if complete else None,
        complete=complete,
        at_least_usd=dollars(in_vaults + in_wallet),
        unpriced=sorted(set(unpriced)),
        note=total_note([seen]),
    )


def total_note(surveys: Sequence[Survey]) -> str:
    sources = {symbol: it for seen in surveys for symbol, it in seen.price_sources.items()}
    if all(seen.coins and not seen.readings for seen in surveys):
        return " ".join([*priced_by(sources), COINS_NOTE])
    return " ".join([USD_NOTE, *priced_by(sources), NOT_COUNTED])
