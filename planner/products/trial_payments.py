"""Drafting, from a payment's page, the test payment that the page offers."""

import hmac
from dataclasses import replace

from planner.context import Context
from planner.core.intent import Intent
from planner.core.plan import SIGNABLE, UNFINISHED, Plan
from planner.errors import WetinkError
from planner.lifecycle.attempts import is_signable
from planner.lifecycle.policy_inputs import drafters_context
from planner.lifecycle.prepare import draft_plan
from planner.lifecycle.rebuild import rebuild
from planner.policy.inputs import trials_of
from planner.products.cash_out.prepare import CashOutRequest, size_cash_out
from planner.products.send.resolve import send_intent
from planner.products.send.route import send_route

# Whoever has the link can ask, so a plan gets only so many for each payee, one after another.
MOST_TRIALS = 3


async def draft_trial(context: Context, plan: Plan, payee: str) -> Plan:
    """The one that is open already, or else a new one."""
    tool, arguments = await _request(context, plan, payee)
    for number in range(MOST_TRIALS):
        digest = hmac.digest(plan.link_token.encode(), f"{payee}:{number}".encode(), "sha256")
        plan_id = f"plan_{digest[:10].hex()}"
        if (earlier := await context.plans.find(plan_id)) is None:
            return await _draft(context, plan, plan_id, tool, arguments)
        if earlier.status in (*SIGNABLE, *UNFINISHED) or earlier.may_have_moved:
            return earlier
    message = f"This page has drafted {MOST_TRIALS} test payments to that address."
    raise WetinkError("no_test_payment", message, "Ask your agent for another.")


async def _request(context: Context, plan: Plan, payee: str) -> tuple[str, dict[str, str]]:
    if is_signable(plan, context.plans.now()) and not plan.moved_money:
        fresh = await rebuild(context, plan, [plan.baseline.bounds])
        for trial in trials_of(fresh.draft):
            if trial.payee == payee and (request := trial.request(plan.intent)):
                return request
    message = "This plan offers no test payment to that address."
    raise WetinkError("no_test_payment", message, "Reload the page.")


async def _draft(
    context: Context, parent: Plan, plan_id: str, tool: str, arguments: dict[str, str]
) -> Plan:
    """Under the limits of the process that prepared its parent, and for that plan's wallet."""
    drafter = await drafters_context(context, parent.baseline.config) or context
    owners = drafter.under(replace(drafter.settings, owner=parent.intent.owner))
    plan = await draft_plan(drafter, await _intent(owners, tool, arguments))
    if plan.baseline.halted:
        cause = plan.baseline.warnings[0].message
        raise WetinkError("no_test_payment", f"The test payment cannot be made. {cause}")
    config = parent.baseline.config or plan.baseline.config
    plan.id, plan.baseline = plan_id, plan.baseline.model_copy(update={"config": config})
    plan.linked_since = parent.linked_since or parent.created_at
    return await context.plans.add(plan, context.settings.policy.daily_budget_usd, once=True)


async def _intent(context: Context, tool: str, arguments: dict[str, str]) -> Intent:
    chain, receiver, vault = arguments["chain"], arguments["receiver"], arguments.get("from_vault")
    to_chain = arguments.get("to_chain", chain)
    if tool == "prepare_cash_out":
        request = CashOutRequest(chain, to_chain, None, arguments["receive"], receiver, vault, None)
        return (await size_cash_out(context, request)).intent
    here, there = context.chain(chain), context.chain(to_chain)
    token, payments = arguments["token"], [(receiver, arguments["amount"])]
    if vault or there.id != here.id:
        return await send_route(context, here, there, token, payments, vault)
    return await send_intent(
        context, here, await context.require_owner(here.family), token, payments
    )
