"""Gathering the policy's facts: first from the chains, then from one store transaction."""

import asyncio

from planner.config.catalog import Chain
from planner.config.guardrails import ConfigRef, with_guardrails
from planner.config.notices import tools_audience
from planner.config.policy import Policy
from planner.context import Context
from planner.core.build import Build
from planner.core.intent import Intent
from planner.core.plan import Plan
from planner.core.warnings import PlanWarning, warning
from planner.errors import WetinkError, or_error
from planner.lifecycle.handlers import handler_of
from planner.policy.budget import has_begun, is_paid_for
from planner.policy.checks import GRAVEST_FIRST
from planner.policy.inputs import (
    Drafter,
    PolicyInput,
    Reading,
    UsdValuation,
    at_stake,
    entry,
    is_counted,
    is_exit,
    total,
)
from planner.policy.rules import judge
from planner.policy.schedule import is_breaker_open
from planner.store.plans import StoreTransaction

LAST_GOOD = "This plan was prepared under the last good limits."


async def read_for_policy(
    context: Context, intent: Intent, build: Build, plan_id: str | None = None
) -> Reading:
    """A stored plan is read for twice if the process that prepared it has other limits."""
    config = context.config
    if plan_id is None:
        # Whichever process serves the plan's page must be able to look these limits up.
        await config.share()
        return await _read(context, intent, build)
    ref = await context.plans.look(lambda store: store.get(plan_id).baseline.config)
    if ref is None or (other := await drafters_context(context, ref)) is None:
        return await _read(context, intent, build)

    guardrails = await config.guardrails_of(ref)
    own, theirs = await asyncio.gather(_read(context, intent, build), _read(other, intent, build))
    unknown = set(ref.chains) - set(context.settings.known_chains)
    if any(listing.vaults for at, listing in guardrails.chains.items() if at in unknown):
        unread = theirs.holdings.model_copy(update={"complete": False})
        theirs = theirs.model_copy(update={"holdings": unread})
    chain = other.chain_of(intent.last_chain_id)
    return Reading(
        valuation=_dearer(own.valuation, theirs.valuation),
        price_note=own.price_note,
        holdings=own.holdings,
        drafter=Drafter(policy=other.settings.policy, chain=chain, reading=theirs),
    )


async def drafters_context(context: Context, ref: ConfigRef | None) -> Context | None:
    """Under the limits and lists of the process that prepared a plan, if those are not ours."""
    if ref is None or ref == context.config.file.ref:
        return None
    guardrails = await context.config.guardrails_of(ref)
    return context.under(with_guardrails(context.settings, guardrails, ref))


def rule_on(
    context: Context,
    store: StoreTransaction,
    intent: Intent,
    build: Build,
    reading: Reading,
    plan: Plan | None,
) -> list[PlanWarning]:
    """`plan` is None for one that is not yet stored. A stored one must also pass the limits of
    the process that prepared it, as they are now, so that no page is looser than the chat."""
    if all(step.relayed for step in build.steps):
        return []

    def under(policy: Policy, chain: Chain, seen: Reading) -> list[PlanWarning]:
        chains = (context.chain_of(intent.chain_id) if intent.crosses else chain, chain)
        return judge(policy, _policy_input(store, intent, build, plan, policy, chains, seen))

    found = under(context.settings.policy, context.chain_of(intent.last_chain_id), reading)
    more = []
    if plan is None:
        more = _config_warnings(context)
    elif drafter := reading.drafter:
        more = under(drafter.policy, drafter.chain, drafter.reading)
        more += handler_of(intent).listing_warnings(drafter.chain, intent)
    elif plan.baseline.config is None and not plan.moved_money:
        # Whose limits those were is unknown, so the reviews that they asked for stand.
        more = [each for each in plan.baseline.reviews if each.code.startswith("policy_")]
    said = {(each.code, each.level) for each in (*found, *build.warnings)}
    found += [each for each in more if (each.code, each.level) not in said]
    return sorted(found, key=lambda each: GRAVEST_FIRST.index(each.level))


def saved_receivers_only(context: Context, reading: Reading) -> bool:
    theirs = reading.drafter is not None and reading.drafter.policy.saved_receivers_only
    return theirs or context.settings.policy.saved_receivers_only


async def _read(context: Context, intent: Intent, build: Build) -> Reading:
    """It prices under every profile, since another process on the store may have a budget."""
    if not is_counted(intent) or all(step.relayed for step in build.steps):
        return Reading()
    (valuation, note), holdings = await asyncio.gather(
        _value(context, intent, build), handler_of(intent).holdings(context, intent)
    )
    return Reading(valuation=valuation, price_note=note, holdings=holdings)


def _dearer(own: UsdValuation | None, theirs: UsdValuation | None) -> UsdValuation | None:
    """Two configs may peg a token differently. The budget is charged the higher price."""
    if own is None or theirs is None:
        return own or theirs
    return max(own, theirs, key=lambda each: (each.usd is not None, each.usd or 0))


def _config_warnings(context: Context) -> list[PlanWarning]:
    return [
        warning("config_broken", "warn", f"{LAST_GOOD} {each.message}")
        for each in context.config.own_notices(tools_audience(context.settings))
        if each.code == "config_broken"
    ]


def _policy_input(
    store: StoreTransaction,
    intent: Intent,
    build: Build,
    plan: Plan | None,
    policy: Policy,
    chains: tuple[Chain, Chain],
    reading: Reading,
) -> PolicyInput:
    """`chains` are where the money starts, and where it ends."""
    source, chain = chains
    spending, held = store.spending, reading.holdings
    asking, begun = (plan.id, has_begun(plan)) if plan else (None, False)
    usage, enters = spending.today(asking), entry(chain, intent)
    coming = spending.in_flight(held, asking) if held.usd else []
    place = (chain.id, enters.address) if enters else None
    stakes = [*held.usd.items(), *coming]
    usd = reading.valuation.usd if reading.valuation else None
    paid_for = plan and build.actions and is_paid_for(plan, build.actions[0])
    return PolicyInput(
        now=store.now,
        usd=usd if is_counted(intent) else 0,
        price_note=reading.price_note,
        counts=is_counted(intent) and not paid_for,
        is_exit=is_exit(intent, begun=begun),
        begun=begun,
        slippage_bps=intent.slippage_bps,
        enters=enters,
        adds_to_total=begun or not (intent.moved_from and source.vault(intent.moved_from)),
        used_today=total([usage.spent, usage.reserved]),
        in_vault=total([v for at, v in stakes if at == place]) if place in held.usd else None,
        in_all_vaults=total([v for _, v in stakes]) if held.complete else None,
        breaker_open=is_breaker_open(policy, spending.failures()),
        own_rules=handler_of(intent).rules(store, intent, build, asking),
    )


async def _value(
    context: Context, intent: Intent, build: Build
) -> tuple[UsdValuation | None, str | None]:
    """With the reading's `price_note`."""
    if (stake := at_stake(intent, build)) is None:
        return None, None
    token, units = stake
    usd = await or_error(handler_of(intent).in_dollars(context, intent, token, units))
    source = context.client(intent.chain_id).price_source(token)
    note = source and f"{token.symbol} is priced by {source}."
    if isinstance(usd, WetinkError):
        note, usd = note and f"{note} {usd.message}", None
    return UsdValuation(token=token, units=units, usd=usd), note
