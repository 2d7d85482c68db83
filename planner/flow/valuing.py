"""A plan's tokens in dollars, and what its vault earns. They inform; no bound rests on them."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field

from planner.config.catalog import Chain
from planner.context import Context
from planner.flow.listing import key, percentage, read_yields
from planner.flow.surveying import USD_DECIMALS, Survey, survey_chain
from planner.plans.intents import AnyIntent, CashOutIntent, VaultIntent
from planner.plans.plan import Plan
from planner.policy.facts import entered_vault
from planner.values import Token
from planner.venues.base import VaultVenue

FRESH_SECONDS = 60
RETRY_SECONDS = 10
# The page does not wait longer than this for what it can do without.
PATIENCE_SECONDS = 2

Vaults = tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class Prices:
    seen: Survey = field(default_factory=Survey)

    def usd(self, chain: Chain, token: Token, amount: int) -> int | None:
        for found in self.seen.found:
            if key(found) == (chain.id, token.address):
                return self.seen.usd(chain, found.state.tokens.asset, found.state.worth(amount))
        if (listed := chain.token(token.address)) and listed.peg == "usd":
            return int(amount * 10**USD_DECIMALS // 10**token.decimals)
        return self.seen.usd(chain, token, amount)


class Valuer:
    """A page asks every second while it waits, so prices are kept for a minute.

    They are read again beside each quote and after each mined step: a share price that is older
    than the amount beside it would show a gain or a loss that is not there.
    """

    def __init__(self, context: Context) -> None:
        self._context = context
        self._kept: dict[tuple[str, int], tuple[float, Prices]] = {}

    async def prices(self, plan: Plan, *, quoting: bool) -> Prices:
        now, stage = asyncio.get_running_loop().time(), (plan.id, len(plan.settlements))
        self._kept = {each: kept for each, kept in self._kept.items() if kept[0] > now}
        if not quoting and (kept := self._kept.get(stage)):
            return kept[1]
        seen = Survey()
        with suppress(TimeoutError):
            async with asyncio.timeout(PATIENCE_SECONDS):
                seen = await self._survey(plan.intent.chain_id, _vaults(plan.intent))
        lasts = FRESH_SECONDS if seen.readings and not seen.missing else RETRY_SECONDS
        self._kept[stage] = now + lasts, Prices(seen)
        return Prices(seen)

    async def earnings(self, intent: AnyIntent) -> str | None:
        """What the vault that the money goes into earns. None when there is no such vault."""
        if not isinstance(intent, VaultIntent) or (vault := entered_vault(intent)) is None:
            return None
        seen = await self._survey(intent.chain_id, _vaults(intent)[-1:])
        earns = (await read_yields(self._context, seen.found))[0].get((intent.chain_id, vault))
        if earns is None:
            return "Unknown"
        rate = f"About {percentage(earns.total if intent.stake else earns.base)}% a year"
        return f"{rate}, plus any rewards" if intent.stake and earns.rewards is None else rate

    async def _survey(self, chain_id: int, vaults: Vaults) -> Survey:
        wanted: dict[VaultVenue, list[str]] = {}
        for venue, address in vaults:
            wanted.setdefault(self._context.venues[venue], []).append(address)
        return await survey_chain(self._context.node(chain_id), wanted)


def _vaults(intent: AnyIntent) -> Vaults:
    """Each venue's name and vault, in the order in which the money meets them."""
    if isinstance(intent, CashOutIntent) and intent.exit:
        return _vaults(intent.exit)
    if not isinstance(intent, VaultIntent):
        return ()
    return tuple((each.venue, each.share.address) for each in (intent, intent.target) if each)
