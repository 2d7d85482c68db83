"""The policy's rules: each is a named function over plain facts that yields warnings."""

from collections.abc import Callable, Iterator, Sequence

from planner.config.policy import Policy
from planner.core.warnings import PlanWarning, warning
from planner.policy.checks import GRAVEST_FIRST
from planner.policy.inputs import PolicyInput
from planner.policy.schedule import is_working_time, working_hours
from planner.text import money, percent

Rule = Callable[[Policy, PolicyInput], Iterator[PlanWarning]]

NO_PRICE = "This plan has no price in dollars"


def plan_cap(policy: Policy, request: PolicyInput) -> Iterator[PlanWarning]:
    if (limit := policy.plan_cap_usd) is None or not request.counts:
        return
    rule = f"the cap of {money(limit)} a plan (plan_cap_usd)"
    if request.usd is None:
        yield warning("policy_unpriced", "halt", f"{NO_PRICE}, so it cannot be held to {rule}.")
    elif request.usd > limit:
        yield warning("policy_plan_cap", "halt", f"This moves {money(request.usd)}, over {rule}.")


def review_threshold(policy: Policy, request: PolicyInput) -> Iterator[PlanWarning]:
    if (limit := policy.review_above_usd) is None or not request.counts:
        return
    if request.usd is None or request.usd > limit:
        size = NO_PRICE if request.usd is None else f"This moves {money(request.usd)}"
        rule = f"The policy asks for a review above {money(limit)} (review_above_usd)"
        yield warning("policy_review_above", "review", f"{size}. {rule}.")


def daily_budget(policy: Policy, request: PolicyInput) -> Iterator[PlanWarning]:
    if (limit := policy.daily_budget_usd) is None or not request.counts:
        return
    rule = f"the budget of {money(limit)} a day (daily_budget_usd)"
    if request.usd is None or request.used_today is None:
        cause = NO_PRICE if request.usd is None else "A plan counted today had no price in dollars"
        yield warning("policy_unpriced", "halt", f"{cause}, so this cannot be held to {rule}.")
    elif request.usd > (left := max(0, limit - request.used_today)):
        message = (
            f"This moves {money(request.usd)}, and {money(left)} is left of {rule}. Requests still "
            "open in a wallet count. The day ends at 00:00 UTC."
        )
        yield warning("policy_daily_budget", "halt", message)


def vault_exposure(policy: Policy, request: PolicyInput) -> Iterator[PlanWarning]:
    if (limit := policy.vault_exposure_usd) is None or not request.enters or request.usd == 0:
        return
    rule = f"the limit of {money(limit)} in one vault (vault_exposure_usd)"
    if request.usd is None or request.in_vault is None:
        yield _unknown_exposure(request, rule)
    elif (after := request.in_vault + request.usd) > limit:
        message = f"This would make {money(after)} in the vault, over {rule}."
        yield warning("policy_vault_exposure", "halt", message)


def total_exposure(policy: Policy, request: PolicyInput) -> Iterator[PlanWarning]:
    if (limit := policy.total_exposure_usd) is None or not request.enters or request.usd == 0:
        return
    rule = f"the limit of {money(limit)} in all vaults (total_exposure_usd)"
    if request.enters.listed is None:
        message = f"The config does not list this vault, so it would escape {rule}."
        yield warning("policy_total_exposure", "halt", message)
    elif not request.adds_to_total:
        return
    elif request.usd is None or request.in_all_vaults is None:
        yield _unknown_exposure(request, rule)
    elif (after := request.in_all_vaults + request.usd) > limit:
        message = f"This would make {money(after)} in vaults, over {rule}."
        yield warning("policy_total_exposure", "halt", message)


def _unknown_exposure(request: PolicyInput, rule: str) -> PlanWarning:
    cause = NO_PRICE if request.usd is None else "What the owner holds could not be read or priced"
    return warning("policy_unpriced", "halt", f"{cause}, so this cannot be held to {rule}.")


def allowed_vaults(policy: Policy, request: PolicyInput) -> Iterator[PlanWarning]:
    if request.enters and not policy.allows(listed := request.enters.listed):
        name = listed.symbol if listed else request.enters.address
        message = f"{name} is not one of the allowed vaults (allowed_vaults)."
        yield warning("policy_vault_not_allowed", "halt", message)


def most_slippage(policy: Policy, request: PolicyInput) -> Iterator[PlanWarning]:
    # A new plan can ask for less, but one that has begun cannot.
    if (limit := policy.max_slippage_bps) is None or request.begun:
        return
    if request.slippage_bps > limit:
        message = (
            f"This accepts {percent(request.slippage_bps)} slippage, over the limit "
            f"of {percent(limit)} (max_slippage_bps)."
        )
        yield warning("policy_slippage", "halt", message)


def hours(policy: Policy, request: PolicyInput) -> Iterator[PlanWarning]:
    if not is_working_time(policy, request.now):
        message = f"It is outside the working hours: {working_hours(policy)} (hours)."
        yield warning("policy_hours", policy.outside_hours, message)


def breaker(policy: Policy, request: PolicyInput) -> Iterator[PlanWarning]:
    if request.breaker_open and not request.begun:
        message = (
            "New plans are stopped: failures on the chain reached the limit of "
            f"{policy.breaker_failures} within a day (breaker_failures). Only the person who runs "
            "Wetink may lift that, with `wetink policy reset`."
        )
        yield warning("policy_breaker", "halt", message)


def own_rules(policy: Policy, request: PolicyInput) -> Iterator[PlanWarning]:
    if request.own_rules:
        yield from request.own_rules(policy)


def review_all(policy: Policy, _request: PolicyInput) -> Iterator[PlanWarning]:
    if policy.review_all:
        message = "The policy asks for a review of every plan (review_all)."
        yield warning("policy_review_all", "review", message)


# The only rules that hold for money on its way back to the owner. Only the slippage limit
# can stop it, and only where the exit itself would lose more than that.
EXIT_RULES: tuple[Rule, ...] = (own_rules, most_slippage, review_all)
RULES: tuple[Rule, ...] = (
    breaker,
    allowed_vaults,
    plan_cap,
    daily_budget,
    vault_exposure,
    total_exposure,
    hours,
    review_threshold,
    *EXIT_RULES,
)


# The codes of the warnings that rest on the plan's price.
PRICED = ("policy_unpriced", "policy_plan_cap", "policy_review_above", "policy_daily_budget")


def judge(policy: Policy, request: PolicyInput) -> list[PlanWarning]:
    rules = EXIT_RULES if request.is_exit else RULES
    found = [each for rule in rules for each in rule(policy, request)]
    if request.price_note:
        found = [
            each.model_copy(update={"message": f"{each.message} {request.price_note}"})
            if each.code in PRICED
            else each
            for each in found
        ]
    return sorted(found, key=lambda each: GRAVEST_FIRST.index(each.level))


def is_policy(found: PlanWarning) -> bool:
    """The receiver rule is a guardrail too, so its decisions belong in the event log."""
    return found.code.startswith(("policy_", "receiver_"))


def decision(warnings: Sequence[PlanWarning]) -> str:
    """For the event log: "allow", or the gravest level and the rules behind it."""
    found = list(filter(is_policy, warnings))
    if not found:
        return "allow"
    return f"{found[0].level}: {', '.join(dict.fromkeys(each.code for each in found))}"
