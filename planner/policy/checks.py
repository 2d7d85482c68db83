"""The safety checks: each is a named function over plain facts that yields warnings."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from planner.config.catalog import Chain
from planner.core.build import Build, Simulation
from planner.core.dry_run import StepEffects
from planner.core.intent import Intent
from planner.core.payments import paid_already, with_one_spend
from planner.core.plan import Plan
from planner.core.step import Effect
from planner.core.warnings import Level, PlanWarning, warning
from planner.policy.public_server import public_server_warnings
from planner.policy.receivers import ReceiverRule, SavedReceiver
from planner.registry import BUILT_IN
from planner.text import percent

logger = logging.getLogger(__name__)

REVIEW_SLIPPAGE_BPS = 100
SIZING = 'Amounts are in whole tokens, not raw units; "max" takes all there is.'
ELSEWHERE = (
    "get_positions shows where the money is. If the user wants it taken from there, one plan can "
    "do that, with from_chain or from_vault where the tool has them."
)


@dataclass(frozen=True)
class Onward:
    """What the far side of a bridge says of the steps that are to be sent there."""

    chain: Chain
    simulation: Simulation
    effects: Mapping[str, StepEffects]
    network_fee: int | None
    native_balance: int
    fee_headroom: int


@dataclass(frozen=True)
class Facts:
    chain: Chain
    intent: Intent
    build: Build
    simulation: Simulation
    # What the dry run showed of each step that makes calls, by its id.
    effects: Mapping[str, StepEffects] | None
    network_fee: int | None
    native_balance: int
    # The owner's other plans with the same request, in flight or just confirmed.
    similar: Sequence[Plan]
    receivers: Sequence[SavedReceiver] = ()
    saved_only: bool = False
    now: int = 0
    # Every known chain by its id, for a payment that lands on another one.
    chains: Mapping[int, Chain] = field(default_factory=dict)
    # Whoever asked for the plan is a stranger to the operator.
    anonymous: bool = False
    clock_problem: str | None = None
    # Addresses that the venues say must not be paid, each with the reason.
    traps: Mapping[str, str] = field(default_factory=dict)
    onward: Onward | None = None
    # The linked wallets' names, by address.
    linked: Mapping[str, str] = field(default_factory=dict)
    hosted: bool = False
    # How many times the network fee a wallet wants to see before it sends.
    fee_headroom: int = 1


def balance(facts: Facts) -> Iterator[PlanWarning]:
    if any(each.code == "insufficient_balance" for each in facts.build.warnings):
        return
    for effect in with_one_spend(facts.build.steps):
        if effect.available is not None and effect.expected > effect.available:
            message = _shortage(facts.intent, effect, effect.available)
            advice = SIZING if effect.bounded else ""
            if effect.bounded and not effect.available:
                advice = ELSEWHERE
            yield warning("insufficient_balance", "halt", message, advice=advice)


def _shortage(intent: Intent, spend: Effect, available: int) -> str:
    needed, held = spend.token.show(spend.expected, up=True), spend.token.show(available)
    if not spend.bounded:
        return f"The {intent.first_leg} paid {needed}, and the wallet now holds only {held}."
    where = {"stake": " unstaked", "unstake": " staked"}.get(intent.action, "")
    return f"This needs {needed} and the wallet holds {held}{where}."


def dust(facts: Facts) -> Iterator[PlanWarning]:
    for effect in facts.build.payments:
        if effect.kind == "receive" and effect.limit == 0:
            message = f"The amount is too small to return any {effect.token.symbol}."
            yield warning("amount_too_small", "halt", message)


def receiver(facts: Facts) -> Iterator[PlanWarning]:
    if facts.anonymous:
        return public_server_warnings(facts.chain, facts.intent, facts.build)
    chains = {**facts.chains, facts.chain.id: facts.chain}
    return ReceiverRule(
        facts.intent,
        facts.build,
        chains,
        facts.receivers,
        facts.saved_only,
        facts.now,
        facts.traps,
        facts.linked,
        terminal_only=facts.hosted and facts.saved_only,
    ).warnings()


def unenforced(facts: Facts) -> Iterator[PlanWarning]:
    for step in facts.build.actions:
        # An exchange at par has no price to warn of. Its effect's note says what is not enforced.
        loose = [effect for effect in step.effects if not (effect.enforced or effect.at_par)]
        if loose and not step.message and any(effect.kind == "spend" for effect in step.effects):
            effect = loose[0]
            limit = "maximum" if effect.kind == "spend" else "minimum"
            bound = effect.token.show(effect.limit, up=effect.kind == "spend")
            undated = ", and the call has no deadline" * (step.has_calldata and not step.deadline)
            yield warning(
                "limit_not_enforced",
                "warn",
                f"No contract enforces the {limit} of {bound}{undated}. Wetink checks the price "
                "just before you sign; after that you get the price at which it goes through.",
            )


def slippage(facts: Facts) -> Iterator[PlanWarning]:
    if (bps := facts.intent.slippage_bps) > REVIEW_SLIPPAGE_BPS:
        message = f"This plan accepts up to {percent(bps)} worse than its quote, which is unusual."
        yield warning("high_slippage", "review", message)


def similar_plans(facts: Facts) -> Iterator[PlanWarning]:
    if facts.similar:
        other = facts.similar[0]
        ended = {"confirmed": "was just confirmed", "unverified": "may have just gone through"}
        state = ended.get(other.status, "is still in flight")
        message = f"The same request {state} as {other.id}. Signing this one does it again."
        if other.may_have_moved and other.status != "confirmed":
            message = f"The same request, {other.id}, may still go through. So may both."
        if other.moved_money and other.status != "confirmed" and not other.with_venue:
            message = (
                f"{other.id} is half done: it has moved money, and has a step left. Finish or "
                "cancel it first, or this plan may do one of those halves again."
            )
        if other.awaited:
            message = f"{other.id} has left, and is on its way. Signing this one sends more."
        paid = paid_already(other, facts.intent.payment_keys)
        whole = other.status == "confirmed" and other.intent.dedupe_key == facts.intent.dedupe_key
        if paid and other.status in ("confirmed", "cancelled") and not whole:
            message = (
                f"{other.id} has already paid the same amount to {', '.join(paid)}. Signing this "
                "one pays again."
            )
        yield warning("similar_plan", "review", message)


def simulation(facts: Facts) -> Iterator[PlanWarning]:
    result = facts.simulation
    # Only the simulation shows what bytes do that a quote service or a plug-in wrote.
    foreign = facts.intent.swaps(facts.chain) or set(facts.intent.venue_names) - set(BUILT_IN)
    level: Level = "review" if foreign else "warn"
    if result.status == "reverted":
        yield warning("simulation_reverted", "halt", f"This would fail: {result.reason}.")
    elif result.status == "skipped" and any(
        step.runs(facts.intent.owner) for step in facts.build.actions[:1]
    ):
        message = "This was NOT simulated, so nothing has checked what it does."
        yield warning("simulation_skipped", level, message, advice=result.reason or "")
    elif result.status == "passed" and not result.effects_checked:
        message = "A dry run did not fail, but this node cannot show what the call would move."
        yield warning("effects_unchecked", level, message)


def clock(facts: Facts) -> Iterator[PlanWarning]:
    if facts.clock_problem:
        message = (
            f"{facts.clock_problem} Set it right: expiry, hours and the budget's day follow it."
        )
        yield warning("clock_wrong", "warn", message)


def simulated_effects(facts: Facts) -> Iterator[PlanWarning]:
    by_step = {**(facts.effects or {}), **(facts.onward.effects if facts.onward else {})}
    for shown in (by_step[step.id] for step in facts.build.steps if step.id in by_step):
        for seen in shown.observations:
            if seen.breaks_limit:
                message = f"The simulation breaks this plan's limits: {seen.describe()}."
                yield warning("effect_mismatch", "halt", message)
        for extra in shown.unnamed:
            message = f"The simulation shows {extra}, which this plan does not name."
            yield warning("unexpected_effect", "halt", message)


def gas_money(facts: Facts) -> Iterator[PlanWarning]:
    """Only a warning: some wallets pay gas in a token, or have it sponsored."""
    value = sum(step.call.value for step in facts.build.own_steps if not step.leg)
    pays_gas = any(step.needs_gas for step in facts.build.own_steps)
    if pays_gas and facts.native_balance < value + facts.fee_headroom * (facts.network_fee or 1):
        coin = facts.chain.native
        yield warning(
            "low_gas",
            "warn",
            f"The wallet has {coin.show(facts.native_balance)} on {facts.chain.name}, which may be "
            f"too little for the network fee. Add {coin.symbol} first, unless it pays another way.",
        )


def onward(facts: Facts) -> Iterator[PlanWarning]:
    if (there := facts.onward) is None:
        return
    name, coin = there.chain.name, there.chain.native
    if facts.anonymous:
        yield from public_server_warnings(there.chain, facts.intent, facts.build)
    if there.simulation.status == "reverted":
        message = f"This would fail on {name}: {there.simulation.reason}."
        yield warning("simulation_reverted", "halt", message)
    elif not there.simulation.effects_checked:
        message = f"The steps on {name} could not be simulated before the money is there."
        yield warning("simulation_skipped", "warn", message, advice=there.simulation.reason or "")
    steps = [step for step in facts.build.onward_steps if step.needs_gas]
    if steps and there.native_balance < there.fee_headroom * (there.network_fee or 1):
        yield warning(
            "low_gas",
            "review",
            f"The wallet has {coin.show(there.native_balance)} on {name}, which may be too little "
            f"to sign the steps there. Add {coin.symbol} on {name} first, or the money will wait "
            "in your wallet there until you do.",
        )


CHECKS: tuple[Callable[[Facts], Iterator[PlanWarning]], ...] = (
    balance,
    dust,
    receiver,
    unenforced,
    slippage,
    similar_plans,
    simulation,
    simulated_effects,
    gas_money,
    onward,
    clock,
)
GRAVEST_FIRST = ("halt", "review", "warn", "info")


def run_checks(facts: Facts) -> tuple[PlanWarning, ...]:
    found = list(facts.build.warnings)
    for check in CHECKS:
        try:
            found += check(facts)
        except Exception:
            logger.exception("The %s check crashed", check.__name__)
            message = f"The {check.__name__} check could not run, so it has not passed."
            found.append(warning("check_failed", "halt" if facts.anonymous else "review", message))
    # A plan that is halted for its own reasons reverts too, and saying so adds nothing.
    if any(w.level == "halt" and w.code != "simulation_reverted" for w in found):
        found = [w for w in found if not w.code.startswith("simulation_")]
    return tuple(sorted(dict.fromkeys(found), key=lambda each: GRAVEST_FIRST.index(each.level)))
