"""The operator's limits beside what has been used of them. No tool changes a limit."""

import asyncio
from collections.abc import Awaitable, Iterator
from typing import Any

from mcp.server.mcpserver import MCPServer

from planner import registry
from planner.config.notices import tools_audience
from planner.config.policy import Policy, ambiguous_dollars
from planner.config.policy_values import USD_DECIMALS
from planner.context import Context
from planner.errors import or_error
from planner.interfaces.chains import ChainClient
from planner.policy.inputs import total
from planner.policy.schedule import (
    DAY_SECONDS,
    day_start,
    is_breaker_open,
    is_working_time,
    working_hours,
)
from planner.products.vaults.exposure import read_holdings
from planner.text import decimal, money, timestamp
from planner.toolkit.common import Gap
from planner.toolkit.policy import Budget, Exposure, Limits, PolicyStatus, VaultExposure
from planner.toolkit.tool_context import READS_CHAIN, ToolContext

IN_MILLIONTHS = ("_usd", "_price", "_spread")


async def read_policy_status(context: Context) -> PolicyStatus:
    profile, policy, now = context.settings.profile, context.settings.policy, context.plans.now()
    usage, failures = await context.plans.look(
        lambda store: (store.spending.today(), store.spending.failures())
    )
    left = _left(policy.daily_budget_usd, total([usage.spent, usage.reserved]))
    within_hours, stopped = is_working_time(policy, now), is_breaker_open(policy, failures)

    said = [f"The profile is {profile}, and only the user can change it."]
    if stopped:
        said.append("New plans are stopped after repeated failures, until the user resets that.")
    if not within_hours:
        said.append("It is outside working hours.")
    if left is not None:
        said.append(f"{money(left)} is left of today's budget.")
    elif policy.daily_budget_usd is not None:
        said.append("Today's budget cannot be used: a plan counted in it had no price.")
    if (policy.plan_cap_usd, policy.daily_budget_usd, policy.review_above_usd) != (None,) * 3:
        said += await asyncio.gather(*_coin_prices(context))
    of_venues: dict[str, Any] = {}
    for venue, read in registry.hooks("policy_status", context.settings.is_on).items():
        if context.settings.is_on(venue):
            fields, sentence = await read(context)
            of_venues |= fields
            said.append(sentence)
    said.append("No cap, budget, hour or breaker stops a withdrawal to the owner.")
    notices = await context.config.notices(tools_audience(context.settings))
    warnings = [f"{each.message} {each.remedy}" for each in notices]
    warnings += ambiguous_dollars(context.config.file.guardrails.policy).values()
    return PolicyStatus(
        profile=profile,
        summary=" ".join([*said, *warnings]),
        limits=limits_of(policy),
        budget=None
        if context.settings.anonymous
        else Budget(
            spent_usd=_dollars(usage.spent),
            reserved_usd=_dollars(usage.reserved),
            left_usd=_dollars(left),
            resets_at=timestamp(day_start(now) + DAY_SECONDS),
        ),
        exposure=await _exposure(context, policy),
        within_hours=within_hours,
        breaker_open=stopped,
        failures_since_reset=len(failures),
        warnings=warnings,
        **of_venues,
    )


def _coin_prices(context: Context) -> Iterator[Awaitable[str]]:
    """A sentence on each chain's coin that an outside service prices."""

    async def words(client: ChainClient, source: str) -> str:
        coin = client.chain.native
        usd = await or_error(client.in_dollars(coin, 10**coin.decimals))
        if isinstance(usd, int):
            return f"1 {coin.symbol} counts as {money(usd)}, by {source}'s price."
        return f"{source} gives no price for {coin.symbol} now, so no cap or budget lets it move."

    for chain in context.settings.enabled_chains:
        client = context.client(chain.id)
        if source := client.price_source(chain.native):
            yield words(client, source)


def limits_of(policy: Policy) -> Limits:
    plain = policy.model_dump(include=set(Limits.model_fields) - {"hours"})
    dollars = {key: _dollars(usd) for key, usd in plain.items() if key.endswith(IN_MILLIONTHS)}
    return Limits(hours=working_hours(policy), **plain | dollars)


async def _exposure(context: Context, policy: Policy) -> Exposure | None:
    owner = await context.owner()
    if owner is None or (policy.vault_exposure_usd, policy.total_exposure_usd) == (None, None):
        return None
    held = await read_holdings(context, owner)
    usd = dict(held.usd)
    for place, coming in await context.plans.look(lambda it: it.spending.in_flight(held)):
        usd[place] = total([usd.get(place), coming])
    in_all = total(usd.values())
    return Exposure(
        usd=_dollars(in_all),
        left_usd=_dollars(_left(policy.total_exposure_usd, in_all)),
        vaults=[
            VaultExposure(
                chain_id=chain_id,
                vault=vault,
                usd=_dollars(value),
                left_usd=_dollars(_left(policy.vault_exposure_usd, value)),
            )
            for (chain_id, vault), value in usd.items()
            if value
        ],
        gaps=[
            Gap(chain_id=chain_id, vault=vault, reason="It could not be read or priced.")
            for (chain_id, vault), value in usd.items()
            if value is None
        ],
    )


def _left(limit: int | None, used: int | None) -> int | None:
    return None if limit is None or used is None else max(0, limit - used)


def _dollars(usd: int | None) -> str | None:
    return None if usd is None else decimal(usd, USD_DECIMALS)


def register(server: MCPServer[None], tool_context: ToolContext) -> None:
    @server.tool(annotations=READS_CHAIN)
    async def policy_status() -> PolicyStatus:
        """The operator's limits and what is left of them. Only the user can change one: never
        split a plan to get round it."""
        return await read_policy_status(tool_context.context)
