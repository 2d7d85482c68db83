"""The policy's rules: each is a named function over plain facts that yields warnings."""

from collections.abc import Callable, Iterator, Sequence

from planner.config.policy import Policy
from planner.plans.checks import GRAVEST_FIRST
from planner.plans.draft import PlanWarning, warning
from planner.policy.bets import bet_rules, cancel_all
from planner.policy.calendar import is_working_time, working_hours
from planner.policy.facts import Case
from planner.text import money, percent

Rule = Callable[[Policy, Case], Iterator[PlanWarning]]

NO_PRICE = "This plan has no price in dollars"


def plan_cap(policy: Policy, case: Case) -> Iterator[PlanWarning]:
    if (limit := policy.plan_cap_usd) is None or not case.counts:
        return
    rule = f"the cap of {money(limit)} a plan (plan_cap_usd)"
    if case.usd is None:
        yield warning("policy_unpriced", "halt", f"{NO_PRICE}, so it cannot be held to {rule}.")
    elif case.usd > limit:
        yield warning("policy_plan_cap", "halt", f"This moves {money(case.usd)}, over {rule}.")


def review_threshold(policy: Policy, case: Case) -> Iterator[PlanWarning]:
    if (limit := policy.review_above_usd) is None or not case.counts:
        return
    if case.usd is None or case.usd > limit:
        size = NO_PRICE if case.usd is None else f"This moves {money(case.usd)}"
        rule = f"The policy asks for a review above {money(limit)} (review_above_usd)"
        yield warning("policy_review_above", "review", f"{size}. {rule}.")


def daily_budget(policy: Policy, case: Case) -> Iterator[PlanWarning]:
    if (limit := policy.daily_budget_usd) is None or not case.counts:
        return
    rule = f"the budget of {money(limit)} a day (daily_budget_usd)"
    if case.usd is None or case.used_today is None:
        cause = NO_PRICE if case.usd is None else "A plan counted today had no price in dollars"
        yield warning("policy_unpriced", "halt", f"{cause}, so this cannot be held to {rule}.")
    elif case.usd > (left := max(0, limit - case.used_today)):
        message = (
            f"This moves {money(case.usd)}, and {money(left)} is left of {rule}. Requests still "
            "open in a wallet count. The day ends at 00:00 UTC."
        )
        yield warning("policy_daily_budget", "halt", message)


def vault_exposure(policy: Policy, case: Case) -> Iterator[PlanWarning]:
    if (limit := policy.vault_exposure_usd) is None or not case.enters or case.usd == 0:
        return
    rule = f"the limit of {money(limit)} in one vault (vault_exposure_usd)"
    if case.usd is None or case.in_vault is None:
        yield _unknown_exposure(case, rule)
    elif (after := case.in_vault + case.usd) > limit:
        message = f"This would make {money(after)} in the vault, over {rule}."
        yield warning("policy_vault_exposure", "halt", message)


def total_exposure(policy: Policy, case: Case) -> Iterator[PlanWarning]:
    if (limit := policy.total_exposure_usd) is None or not case.enters or case.usd == 0:
        return
    rule = f"the limit of {money(limit)} in all vaults (total_exposure_usd)"
    if case.enters.listed is None:
        message = f"The config does not list this vault, so it would escape {rule}."
        yield warning("policy_total_exposure", "halt", message)
    elif not case.adds_to_total:
        return
    elif case.usd is None or case.in_all_vaults is None:
        yield _unknown_exposure(case, rule)
    elif (after := case.in_all_vaults + case.usd) > limit:
        message = f"This would make {money(after)} in vaults, over {rule}."
        yield warning("policy_total_exposure", "halt", message)


def _unknown_exposure(case: Case, rule: str) -> PlanWarning:
    cause = NO_PRICE if case.usd is None else "What the owner holds could not be read or priced"
    return warning("policy_unpriced", "halt", f"{cause}, so this cannot be held to {rule}.")


def allowed_vaults(policy: Policy, case: Case) -> Iterator[PlanWarning]:
    if case.enters and not policy.allows(listed := case.enters.listed):
        name = listed.symbol if listed else case.enters.address
        message = f"{name} is not one of the allowed vaults (allowed_vaults)."
        yield warning("policy_vault_not_allowed", "halt", message)


def most_slippage(policy: Policy, case: Case) -> Iterator[PlanWarning]:
    # A new plan can ask for less, but one that has begun cannot.
    if (limit := policy.max_slippage_bps) is None or case.begun:
        return
    if case.slippage_bps > limit:
        message = (
            f"This accepts {percent(case.slippage_bps)} slippage, over the limit "
            f"of {percent(limit)} (max_slippage_bps)."
        )
        yield warning("policy_slippage", "halt", message)


def hours(policy: Policy, case: Case) -> Iterator[PlanWarning]:
    if not is_working_time(policy, case.now):
        message = f"It is outside the working hours: {working_hours(policy)} (hours)."
        yield warning("policy_hours", policy.outside_hours, message)


def breaker(policy: Policy, case: Case) -> Iterator[PlanWarning]:
    if case.breaker_open and not case.begun:
        message = (
            "New plans are stopped: failures on the chain reached the limit of "
            f"{policy.breaker_failures} within a day (breaker_failures). Only the user may lift "
            "that, with `wetink policy reset`."
        )
        yield warning("policy_breaker", "halt", message)


def review_all(policy: Policy, _case: Case) -> Iterator[PlanWarning]:
    if policy.review_all:
        message = "The policy asks for a review of every plan (review_all)."
        yield warning("policy_review_all", "review", message)


# The only rules that hold for money on its way back to the owner. Only the slippage limit
# can stop it, and only where the exit itself would lose more than that.
HOMEWARD_RULES: tuple[Rule, ...] = (most_slippage, cancel_all, review_all)
RULES: tuple[Rule, ...] = (
    breaker,
    allowed_vaults,
    plan_cap,
    daily_budget,
    vault_exposure,
    total_exposure,
    hours,
    review_threshold,
    bet_rules,
    *HOMEWARD_RULES,
)


def judge(policy: Policy, case: Case) -> list[PlanWarning]:
    rules = HOMEWARD_RULES if case.homeward else RULES
    found = [each for rule in rules for each in rule(policy, case)]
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
