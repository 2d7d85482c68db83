"""Gathering the policy's facts: first from the chains, then from one store transaction."""

import asyncio
from collections.abc import Sequence

from planner.chains.evm.rpc.multicall import Head, Readings, read_all
from planner.chains.evm.rpc.node import Node
from planner.chains.evm.rpc.prices import price_reads
from planner.config.catalog import Chain
from planner.config.guardrails import ConfigRef, with_guardrails
from planner.config.notices import tools_audience
from planner.config.policy import Policy
from planner.context import Context
from planner.core.build import Build
from planner.core.intents.market import CancelIntent, MarketIntent, OrderIntent, OutcomeIntent
from planner.core.intents.stored import AnyIntent
from planner.core.intents.vault import VaultIntent
from planner.core.plan import Plan
from planner.core.warnings import PlanWarning, warning
from planner.errors import WetinkError
from planner.interfaces.vaults import VaultVenue
from planner.policy.budget import has_begun, is_paid_for
from planner.policy.checks import GRAVEST_FIRST
from planner.policy.inputs import (
    Drafter,
    Holdings,
    OrderFacts,
    PolicyInput,
    Reading,
    UsdValuation,
    at_stake,
    entry,
    is_counted,
    is_exit,
    total,
)
from planner.policy.orders import ADDS_RISK
from planner.policy.rules import judge
from planner.policy.schedule import is_breaker_open
from planner.products.vaults.reads.scan import Survey, listed_vaults, or_error, survey_chain
from planner.products.vaults.rules import status_warnings
from planner.store.plans import StoreTransaction
from planner.values import Token

Vaults = dict[VaultVenue, list[str]]

LAST_GOOD = "This plan was prepared under the last good limits."


async def read_for_policy(
    context: Context, intent: AnyIntent, build: Build, plan_id: str | None = None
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
        theirs = Reading(valuation=theirs.valuation, holdings=unread)
    chain = other.node(intent.chain_id).chain
    return Reading(
        valuation=_dearer(own.valuation, theirs.valuation),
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
    intent: AnyIntent,
    build: Build,
    reading: Reading,
    plan: Plan | None,
) -> list[PlanWarning]:
    """`plan` is None for one that is not yet stored. A stored one must also pass the limits of
    the process that prepared it, as they are now, so that no page is looser than the chat."""
    if all(step.relayed for step in build.steps):
        return []

    def under(policy: Policy, chain: Chain, seen: Reading) -> list[PlanWarning]:
        return judge(policy, _policy_input(store, intent, build, plan, policy, chain, seen))

    found = under(context.settings.policy, context.node(intent.chain_id).chain, reading)
    more = []
    if plan is None:
        more = _config_warnings(context)
    elif drafter := reading.drafter:
        more = under(drafter.policy, drafter.chain, drafter.reading)
        more += _listing_warnings(drafter.chain, intent)
    elif plan.baseline.config is None and not plan.moved_money:
        # Whose limits those were is unknown, so the reviews that they asked for stand.
        more = [each for each in plan.baseline.reviews if each.code.startswith("policy_")]
    said = {(each.code, each.level) for each in (*found, *build.warnings)}
    found += [each for each in more if (each.code, each.level) not in said]
    return sorted(found, key=lambda each: GRAVEST_FIRST.index(each.level))


def saved_receivers_only(context: Context, reading: Reading) -> bool:
    theirs = reading.drafter is not None and reading.drafter.policy.saved_receivers_only
    return theirs or context.settings.policy.saved_receivers_only


async def _read(context: Context, intent: AnyIntent, build: Build) -> Reading:
    """It prices under every profile, since another process on the store may have a budget."""
    if not is_counted(intent) or all(step.relayed for step in build.steps):
        return Reading()
    valuation, holdings = await asyncio.gather(
        _value(context, intent, build), _holdings_for(context, intent)
    )
    return Reading(valuation=valuation, holdings=holdings)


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


def _listing_warnings(chain: Chain, intent: AnyIntent) -> list[PlanWarning]:
    """The venue has looked only at this process's own list."""
    if (vault := intent.entered_vault) is None or not isinstance(intent, VaultIntent):
        return []
    listed, deposit = chain.vault(vault), intent.halves(0)[1] if intent.target else intent
    status = "unlisted" if listed is None else "deprecated" if listed.deprecated else "open"
    return list(status_warnings(status, deposit))


def _policy_input(
    store: StoreTransaction,
    intent: AnyIntent,
    build: Build,
    plan: Plan | None,
    policy: Policy,
    chain: Chain,
    reading: Reading,
) -> PolicyInput:
    spending, held = store.spending, reading.holdings
    asking, begun = (plan.id, has_begun(plan)) if plan else (None, False)
    usage, enters = spending.today(asking), entry(chain, intent)
    coming = spending.in_flight(intent.owner, held, asking) if held.usd else []
    place = (chain.id, enters.address) if enters else None
    stakes = [*held.usd.items(), *coming]
    usd = reading.valuation.usd if reading.valuation else None
    paid_for = plan and build.actions and is_paid_for(plan, build.actions[0])
    return PolicyInput(
        now=store.now,
        usd=usd if is_counted(intent) else 0,
        counts=is_counted(intent) and not paid_for,
        is_exit=is_exit(intent, begun=begun),
        begun=begun,
        slippage_bps=intent.slippage_bps,
        enters=enters,
        adds_to_total=begun or not _leaves_listed_vault(chain, intent),
        used_today=total([usage.spent, usage.reserved]),
        in_vault=total([v for at, v in stakes if at == place]) if place in held.usd else None,
        in_all_vaults=total([v for _, v in stakes]) if held.complete else None,
        breaker_open=is_breaker_open(policy, spending.failures()),
        order=_order_facts(store, intent, build, asking),
        cancels_all=isinstance(intent, CancelIntent) and not intent.orders,
    )


async def read_holdings(context: Context, owner: str) -> Holdings:
    nodes = [context.node(chain.id) for chain in context.settings.enabled_chains]
    wanted = [
        (node, {venue: listed_vaults(node.chain, venue) for venue in context.venues.values()})
        for node in nodes
        if node.chain.vaults
    ]
    return await _read_vaults(owner, wanted, complete=True)


def _order_facts(
    store: StoreTransaction, intent: AnyIntent, build: Build, asking: str | None
) -> OrderFacts | None:
    if (trade := build.trade) is None or not isinstance(intent, OrderIntent | OutcomeIntent):
        return None
    # Read in the same transaction that opens an attempt, so that two at once cannot both fit.
    unlisted = sum(
        effect.limit
        for other in store.in_flight(intent.owner)
        if other.id != asking
        and other.intent.action in ADDS_RISK
        and isinstance(other.intent, OrderIntent | OutcomeIntent)
        and other.intent.market.condition_id == intent.market.condition_id
        for step in (step for or_error in other.unresolved for step in or_error.steps)
        if not (step.message and step.message.reference in trade.open_orders)
        for effect in step.effects
        if effect.kind == "spend"
    )
    order_type = intent.order_type if isinstance(intent, OrderIntent) else None
    return OrderFacts(intent.action, intent.market, trade, order_type, unlisted)


def _leaves_listed_vault(chain: Chain, intent: AnyIntent) -> bool:
    return isinstance(intent, VaultIntent) and bool(intent.target and chain.vault(intent.vault))


async def _holdings_for(context: Context, intent: AnyIntent) -> Holdings:
    policy, vault = context.settings.policy, intent.entered_vault
    if vault is None or not isinstance(intent, VaultIntent):
        return Holdings()
    if policy.total_exposure_usd is not None:
        return await read_holdings(context, intent.owner)
    if policy.vault_exposure_usd is None:
        return Holdings()
    venue = context.venues[(intent.target or intent).venue]
    wanted = [(context.node(intent.chain_id), {venue: [vault]})]
    return await _read_vaults(intent.owner, wanted, complete=False)


async def _read_vaults(
    owner: str, wanted: Sequence[tuple[Node, Vaults]], *, complete: bool
) -> Holdings:
    usd: dict[tuple[int, str], int | None] = {}
    blocks = {}

    async def read(node: Node, vaults: Vaults) -> None:
        chain = node.chain
        usd.update({(chain.id, vault): None for each in vaults.values() for vault in each})
        # The height comes first, so a deposit is in the holdings, or after it, or both.
        before = await or_error(read_all(node, []))
        if isinstance(before, WetinkError):
            return
        blocks[chain.id] = before.head.number
        seen = await survey_chain(node, vaults, owner)
        for each in seen.found:
            state = each.state
            usd[chain.id, each.address] = seen.usd(chain, state.tokens.asset, state.value)

    await asyncio.gather(*(read(*each) for each in wanted))
    return Holdings(usd=usd, blocks=blocks, complete=complete)


async def _value(context: Context, intent: AnyIntent, build: Build) -> UsdValuation | None:
    if (stake := at_stake(intent, build)) is None:
        return None
    node, (token, units) = context.node(intent.chain_id), stake
    usd = await or_error(_in_dollars(context, node, intent, token, units))
    return UsdValuation(token=token, units=units, usd=None if isinstance(usd, WetinkError) else usd)


async def _in_dollars(
    context: Context, node: Node, intent: AnyIntent, token: Token, units: int
) -> int | None:
    if isinstance(intent, MarketIntent):
        # Their cash is in dollars, with six decimals.
        return units
    if not (isinstance(intent, VaultIntent) and token == intent.share):
        return (await _prices(node, token)).usd(node.chain, token, units)
    states, prices = await asyncio.gather(
        context.venues[intent.venue].states(node, [intent.vault], None), _prices(node, intent.asset)
    )
    state = states.get(intent.vault)
    return prices.usd(node.chain, intent.asset, state.worth(units) if state else None)


async def _prices(node: Node, token: Token) -> Survey:
    """Only the chain's coin needs its feed read."""
    listed = node.chain.token(token.address)
    readings = Readings(Head(0, 0, 0), {}, {})
    if token.is_native or (listed and listed.peg == "native"):
        readings = await read_all(node, price_reads(node.chain))
    return Survey(readings={node.chain.id: readings})
