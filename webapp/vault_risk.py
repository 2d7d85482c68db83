"""What the signing page is told of the risks of the vault that a plan's money goes into."""

from planner.context import Context
from planner.core.intent import Intent
from planner.http.cache import BriefCache
from planner.products.vaults.reads.scan import by_venue, survey_chain
from planner.products.vaults.risk_report import read_risk
from planner.products.vaults.risk_words import RiskWords, risk_words
from planner.values import Frozen

# A reload, or a group's next plan, does not read them all again.
FRESH_SECONDS = 20


class RiskView(Frozen):
    # None when the money goes into no vault.
    risk: RiskWords | None


class VaultRisks:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._cache = BriefCache(FRESH_SECONDS)

    async def view(self, intent: Intent) -> RiskView:
        last = intent.legs[-1]
        vaults = by_venue(self._context, last.vaults_passed[-1:])
        if last.entered_vault is None or not vaults:
            return RiskView(risk=None)
        node = self._context.node(last.chain_id)

        async def read() -> RiskView:
            seen = await survey_chain(node, vaults)
            if not seen.found:
                raise seen.missing[-1].error
            risk = await read_risk(self._context, seen.found[0])
            return RiskView(risk=risk_words(seen.found[0].state.tokens.share.symbol, risk))

        return await self._cache.get((last.chain_id, last.entered_vault), node.now(), read)
