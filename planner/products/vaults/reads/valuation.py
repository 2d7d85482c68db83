"""A plan's tokens in dollars, and what its vault earns. They inform; no bound rests on them."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field

from planner.config.catalog import Chain
from planner.context import Context
from planner.core.intent import Intent
from planner.core.plan import Plan
from planner.products.vaults.intents import VaultIntent
from planner.products.vaults.reads.coins import priced_by
from planner.products.vaults.reads.listing import key, percentage, read_yields
from planner.products.vaults.reads.scan import Survey, by_venue, survey_chain, survey_intent
from planner.values import Token

FRESH_SECONDS = 60
RETRY_SECONDS = 10
# The page does not wait longer than this for what it can do without.
PATIENCE_SECONDS = 2


@dataclass(frozen=True)
class Prices:
    seen: Survey = field(default_factory=Survey)

    @property
    def facts(self) -> list[tuple[str, str]]:
        said = " ".join(priced_by(self.seen.price_sources))
        return [("Dollar figures", said)] if said else []

    def usd(self, chain: Chain, token: Token, amount: int) -> int | None:
        for found in self.seen.found:
            if key(found) == (chain.id, token.address):
                state = found.state
                return self.seen.usd(chain, state.tokens.asset, state.balance_worth(amount))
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
                seen = await survey_intent(self._context, plan.intent)
        lasts = (
            FRESH_SECONDS if (seen.readings or seen.coins) and not seen.missing else RETRY_SECONDS
        )
        self._kept[stage] = now + lasts, Prices(seen)
        return Prices(seen)

    async def earnings(self, intent: Intent) -> str | None:
        """What the vault that the money goes into earns. None when there is no such vault."""
        intent = intent.legs[-1]
        if not isinstance(intent, VaultIntent) or (vault := intent.entered_vault) is None:
            return None
        vaults = by_venue(self._context, intent.vaults_passed[-1:])
        seen = await survey_chain(self._context.node(intent.chain_id), vaults)
        earns = (await read_yields(self._context, seen.found))[0].get((intent.chain_id, vault))
        if earns is None:
            return "Unknown"
        rate = f"About {percentage(earns.total if intent.stake else earns.base)}% a year"
        return f"{rate}, plus any rewards" if intent.stake and earns.rewards is None else rate
