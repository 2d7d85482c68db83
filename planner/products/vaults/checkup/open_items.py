"""What stands open for an owner now: closed vaults, rewards, allowances and unfinished plans."""

from collections import Counter
from collections.abc import Iterator, Sequence

from planner.config.catalog import Chain
from planner.context import Context
from planner.core.plan import IN_FLIGHT, Plan
from planner.core.step import effects_of
from planner.errors import WetinkError, or_error
from planner.lifecycle.prepare import draft_plan
from planner.products.vaults.checkup.changes import look_closer, vault_item
from planner.products.vaults.intents import ClaimIntent
from planner.products.vaults.interface import Reward
from planner.products.vaults.reads.positions import is_slippage_room, leftover_allowances
from planner.products.vaults.reads.scan import Found, Survey, dollars
from planner.products.vaults.results.checkup import Item
from planner.products.vaults.rules import NOT_OPEN
from planner.text import decimal
from planner.toolkit.common import NextAction
from planner.toolkit.report import next_action
from planner.values import Token

# A claim is worth making once gas takes no more than a tenth of it.
WORTH_TIMES_GAS = 10


def closed_vaults(context: Context, held: Sequence[Found]) -> Iterator[Item]:
    for found in held:
        status, holdings = found.state.status, found.state.holdings
        if status in NOT_OPEN and holdings and holdings.shares:
            code, state = NOT_OPEN[status]
            action = look_closer(found)
            # A pause stops exits too.
            if status in ("deprecated", "shut_down", "unlisted"):
                why = "Ask the user whether to leave it."
                action = _preparing(
                    context, "prepare_withdraw", found.chain, why, vault=found.address, shares="max"
                )
            yield vault_item(found, code, f"it {state}.", action, urgent=True)


def past_stakes(context: Context, held: Sequence[Found]) -> Iterator[Item]:
    for found in held:
        share, holdings = found.state.tokens.share, found.state.holdings
        if holdings and (shares := holdings.past_shares):
            message = (
                f"{share.show(shares)} is staked in a rewarder that the pool has replaced, where "
                "it may earn no rewards."
            )
            why, size = (
                "Takes those shares out, to be staked anew.",
                decimal(shares, share.decimals),
            )
            action = _preparing(
                context, "prepare_unstake", found.chain, why, vault=found.address, shares=size
            )
            yield vault_item(found, "rewarder_replaced", message, action, urgent=True)


def locked_rewards(held: Sequence[Found]) -> Iterator[Item]:
    for found in held:
        for reward in (each for each in found.state.rewards or () if each.locked):
            message = f"claiming may lock its {reward.token.symbol} up instead of paying it."
            yield vault_item(found, "rewards_locked", message, look_closer(found), urgent=False)


def claimable(held: Sequence[Found]) -> list[list[Found]]:
    """Grouped as one transaction claims them."""
    groups: dict[tuple[int, str], list[Found]] = {}
    for found in held:
        if _payable(found):
            groups.setdefault((found.chain.id, found.venue.name), []).append(found)
    return list(groups.values())


async def rewards_item(context: Context, seen: Survey, owner: str, owing: Sequence[Found]) -> Item:
    chain = owing[0].chain
    totals: Counter[Token] = Counter()
    for reward in (reward for found in owing for reward in _payable(found)):
        totals[reward.token] += reward.amount
    prices = [seen.usd(chain, token, total) for token, total in totals.items()]
    worth = sum(price or 0 for price in prices)
    gas = await _claim_gas(context, seen, owner, owing) if worth else None
    against = f"${dollars(worth)}, against about ${dollars(gas or 0)} of gas"
    if gas is not None and worth >= gas * WORTH_TIMES_GAS:
        code, verdict = "rewards_worth_claiming", f"That is at least {against}."
    elif None in prices or (worth and gas is None):
        lacking = "they are" if None in prices else "the gas is"
        code, verdict = "rewards_unpriced", f"Whether that pays is unknown: {lacking} unpriced."
    else:
        code, verdict = "rewards_small", f"That is only ${dollars(worth)}: let them grow."
    amounts = " and ".join(token.show(total) for token, total in totals.items())
    return Item(
        code=code,
        level="attention" if code == "rewards_worth_claiming" else "info",
        chain_id=chain.id,
        message=f"{amounts} can be claimed on {chain.name}. {verdict}",
        next_action=_preparing(context, "prepare_claim", chain, "Drafts the claim, with its gas."),
    )


def allowances(context: Context, seen: Survey, plans: Sequence[Plan]) -> Iterator[Item]:
    """Not one that a plan in flight is about to use, nor what an ordinary exit leaves."""
    in_use = {
        (plan.intent.chain_id, effect.token.address, effect.party)
        for plan in plans
        if plan.status in IN_FLIGHT
        for effect in effects_of(plan.baseline.actions)
        if effect.kind == "spend"
    }
    for each in leftover_allowances(seen):
        if (each.chain_id, each.token, each.spender) in in_use or is_slippage_room(seen, each):
            continue
        chain, size = (
            context.chain_of(each.chain_id),
            "unlimited" if each.unlimited else each.decimal,
        )
        why = "Sets it to zero."
        yield Item(
            code="leftover_allowance",
            level="attention",
            chain_id=chain.id,
            message=f"On {chain.name}, {each.spender_name} may still draw {size} {each.symbol}.",
            next_action=_preparing(
                context, "prepare_revoke", chain, why, token=each.token, spender=each.spender
            ),
        )


def plan_item(context: Context, plan: Plan) -> Item:
    partial = plan.status == "partial"
    state = "has moved money and has a step left" if partial else "is unfinished"
    check = NextAction(tool="plan_status", arguments={"plan_id": plan.id}, why="See where it is.")
    return Item(
        code="plan_partial" if partial else "plan_unfinished",
        level="info" if plan.status == "prepared" else "attention",
        chain_id=plan.intent.chain_id,
        message=f"This plan {state}: {plan.baseline.summary}",
        next_action=(next_action(plan) if context.settings.mode == "write" else None) or check,
    )


def _payable(found: Found) -> list[Reward]:
    return [reward for reward in found.state.rewards or () if not reward.locked]


async def _claim_gas(
    context: Context, seen: Survey, owner: str, owing: Sequence[Found]
) -> int | None:
    """In USD, from a simulation of the real claim."""
    chain, venue = owing[0].chain, owing[0].venue.name
    vaults = tuple(found.address for found in owing)
    intent = ClaimIntent(chain_id=chain.id, owner=owner, receiver=owner, venue=venue, vaults=vaults)
    plan = await or_error(draft_plan(context, intent))
    if isinstance(plan, WetinkError):
        return None
    return seen.usd(chain, chain.native, plan.baseline.network_fee)


def _preparing(context: Context, tool: str, chain: Chain, why: str, **more: str) -> NextAction:
    arguments = {"chain": str(chain.id)}
    if context.settings.mode == "write":
        return NextAction(tool=tool, arguments=arguments | more, why=why)
    why = "Shows the figures. To act on them, Wetink must be started with WETINK_MODE=write."
    return NextAction(tool="get_positions", arguments=arguments, why=why)
