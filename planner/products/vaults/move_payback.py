"""Whether a move pays: what it costs, and how long the better yield takes to repay that."""

import math
from decimal import Decimal

from planner.config.catalog import Chain
from planner.context import Context
from planner.core.intent import Intent
from planner.core.plan import Plan
from planner.core.step import Effect, effects_of
from planner.core.warnings import warning
from planner.lifecycle.prepare import keep_plan
from planner.policy.inputs import total
from planner.products.vaults.insights import YEAR_DAYS, Yield
from planner.products.vaults.intents import VaultIntent
from planner.products.vaults.prepare import Request, draft_resolved, resolve
from planner.products.vaults.reads.listing import Key, key, percentage, read_yields
from planner.products.vaults.reads.scan import Found, Survey, survey_intent
from planner.tasks import ahead
from planner.toolkit.common import known_amount
from planner.toolkit.envelope import Comparison
from planner.values import Token

UNKNOWN = "How long this move takes to pay for itself is unknown"


async def prepare_move(context: Context, request: Request) -> tuple[Plan, Comparison]:
    resolved = await resolve(context, request)
    with ahead(_read_vaults(context, resolved.intent)) as reading:
        plan = await draft_resolved(context, resolved)
        comparison = _compare(context, plan, *await reading)
    if not plan.baseline.halted:
        warnings = (*plan.baseline.warnings, warning("move_payback", "info", comparison.summary))
        plan.baseline = plan.baseline.model_copy(update={"warnings": warnings})
    return await keep_plan(context, plan), comparison


def _ends(intent: Intent) -> tuple[VaultIntent, VaultIntent]:
    legs = intent.halves(0) if isinstance(intent, VaultIntent) else intent.legs
    leave, enter = legs[0], legs[-1]
    assert isinstance(leave, VaultIntent)
    assert isinstance(enter, VaultIntent)
    return leave, enter


async def _read_vaults(
    context: Context, intent: Intent
) -> tuple[Survey, list[Found], dict[Key, Yield]]:
    """With the vault that is left and the one that is entered, if both could be read."""
    seen = await survey_intent(context, intent, intent.owner)
    found = {key(each): each for each in seen.found}
    wanted = [(leg.chain_id, leg.vault) for leg in _ends(intent)]
    if not all(each in found for each in wanted):
        return seen, [], {}
    both = [found[each] for each in wanted]
    return seen, both, (await read_yields(context, both))[0]


def _compare(
    context: Context, plan: Plan, seen: Survey, both: list[Found], yields: dict[Key, Yield]
) -> Comparison:
    reason: str | None
    intent = plan.intent
    leave, enter = _ends(intent)
    here, there = (context.chain_of(leg.chain_id) for leg in (leave, enter))
    asset, into = leave.asset, enter.share
    effects = effects_of(plan.baseline.actions)
    if not both or not effects:
        reason = "a vault could not be read" if effects else "the move has no quote"
        return Comparison(reason=reason, summary=f"{UNKNOWN}: {reason}.")

    source, target = both
    shares = _expected(effects, "spend", leave.share)
    assert source.state.holdings is not None
    # An exit takes the wallet's shares first, and those earn no rewards.
    staked = Decimal(max(0, shares - source.state.holdings.wallet_balance)) / max(shares, 1)
    from_apy = _earned(yields.get(key(source)), staked)
    to_apy = _earned(yields.get(key(target)), Decimal(enter.stake))
    leaves = source.state.balance_worth(shares)
    arrives = _arriving(seen, target, effects, (here, asset))
    cost = None if leaves is None or arrives is None else leaves - arrives
    fees = [(here, plan.baseline.network_fee)] + [
        (there, plan.baseline.onward_fee)
    ] * intent.crosses
    gas = total([seen.carry(fee, (chain, chain.native), (here, asset)) for chain, fee in fees])

    days = None
    if from_apy is None or to_apy is None:
        reason = f"the APY of {(leave.share if from_apy is None else into).symbol} is not known"
        summary = f"{UNKNOWN}: {reason}."
    elif to_apy <= from_apy:
        reason = "the new vault's APY is no higher"
        summary = f"At {_rates(from_apy, to_apy)}, this move never pays for itself."
    elif leaves is None or arrives is None or gas is None:
        reason = f"{'its gas' if gas is None else 'what arrives'} has no price in {asset.symbol}"
        summary = f"{UNKNOWN}: {reason}."
    else:
        days = payback_days(leaves, arrives, gas, from_apy, to_apy)
        reason = "the higher APY on what is left earns no more" if days is None else None
        outlay = asset.show(max(0, leaves - arrives + gas), up=True)
        repaid = (
            "never repaid" if days is None else f"repaid in about {days} day{'s' * (days != 1)}"
        )
        summary = (
            f"Moving costs about {outlay} with gas. At {_rates(from_apy, to_apy)}, that is "
            f"{repaid}, if both rates hold."
        )
    pegs = [
        (it.peg if (it := c.token(leg.asset.address)) else None)
        for c, leg in ((here, leave), (there, enter))
    ]
    if pegs[0] != pegs[1]:
        summary += f" Your money would be in {enter.asset.symbol}, and rise or fall with its price."
    return Comparison(
        exit_cost=known_amount(asset, cost),
        gas=known_amount(asset, gas),
        from_apy=None if from_apy is None else percentage(from_apy),
        to_apy=None if to_apy is None else percentage(to_apy),
        payback_days=days,
        reason=reason,
        summary=summary,
    )


def payback_days(
    leaves: int, arrives: int, gas: int, from_apy: Decimal, to_apy: Decimal
) -> int | None:
    """Rounded up, without compounding. None when the move never catches up with staying."""
    yearly_gain = (arrives * to_apy - leaves * from_apy) / 100
    if yearly_gain <= 0:
        return None
    return max(0, math.ceil((leaves - arrives + gas) * YEAR_DAYS / yearly_gain))


def _rates(from_apy: Decimal, to_apy: Decimal) -> str:
    return f"{percentage(to_apy)}% a year instead of {percentage(from_apy)}%"


def _earned(earns: Yield | None, staked: Decimal) -> Decimal | None:
    return None if earns is None else earns.earned(staked)


def _expected(effects: list[Effect], kind: str, token: Token) -> int:
    return sum(
        each.expected for each in effects if (each.kind, each.token.key) == (kind, token.key)
    )


def _arriving(
    seen: Survey, target: Found, effects: list[Effect], asset: tuple[Chain, Token]
) -> int | None:
    """The new shares and any change from a swap, in the asset of the vault that is left."""
    tokens = target.state.tokens
    parts = [
        (target.state.balance_worth(_expected(effects, "receive", tokens.share)), tokens.asset)
    ]
    parts += [(each.expected, each.token) for each in effects if each.is_change]
    return total([seen.carry(raw, (target.chain, token), asset) for raw, token in parts])
