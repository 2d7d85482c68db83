"""The lifecycle's questions about a purchase."""

import asyncio
import secrets
from collections.abc import Sequence
from functools import partial
from typing import Any

from planner.chains.evm.abi.codec import to_hex
from planner.chains.evm.abi.erc20 import BALANCE_OF, IS_BLACKLISTED
from planner.chains.evm.rpc.accounts import read_account
from planner.chains.evm.rpc.multicall import Read, read_all
from planner.context import Context
from planner.core.build import Build
from planner.core.plan import Plan
from planner.core.settlement import Settlement
from planner.core.warnings import warning
from planner.errors import WetinkError
from planner.interfaces.venues import Snapshot
from planner.lifecycle.handlers import IntentHandler
from planner.policy.inputs import OwnRules
from planner.store.plans import StoreTransaction
from planner.values import Token
from planner.venues.x402.authorization import DOMAIN_SEPARATOR, PAUSED
from planner.venues.x402.budget import purchase_budget
from planner.venues.x402.build import Quote, build_purchase
from planner.venues.x402.delivery import for_agent
from planner.venues.x402.intents import STEP, PurchaseIntent
from planner.venues.x402.offers import choose, fetch_offers
from planner.venues.x402.results import PurchaseReport
from planner.venues.x402.sources import source_of, usdc_on
from planner.venues.x402.standing import outcome_of


class PurchaseHandler(IntentHandler[PurchaseIntent]):
    async def snapshot(
        self, context: Context, intent: PurchaseIntent, settled: Sequence[Settlement]
    ) -> Snapshot:
        node = context.node(intent.chain_id)
        try:
            source = source_of(context.settings, intent)
        except WetinkError as error:
            halt = warning("source_changed", "halt", error.message, advice=error.hint)
            halted = Build(summary=f"{intent.title}.", warnings=(halt,))
            return Snapshot((await read_all(node, [], intent.owner)).head, lambda _terms: halted)

        token = usdc_on(node.chain)
        balance = Read(token.address, BALANCE_OF, (intent.owner,))
        separator = Read(token.address, DOMAIN_SEPARATOR)
        stops = [Read(token.address, IS_BLACKLISTED, (it,)) for it in (intent.owner, source.payee)]
        stops.append(Read(token.address, PAUSED))
        offers, readings, account = await asyncio.gather(
            fetch_offers(source, intent.query),
            read_all(node, [balance, separator, *stops], intent.owner),
            read_account(node, intent.owner),
        )
        quote = Quote(
            chain=node.chain,
            token=token,
            offer=choose(offers, source, node.chain, token, readings[separator]),
            price_cap=min(intent.price_cap, source.price_cap_usd),
            balance=readings[balance],
            frozen=any(readings[each] for each in stops),
            account=account,
            now=max(readings.head.now, node.now()),
            nonce=to_hex(secrets.token_bytes(32)),
        )
        # The price is exact, so agreed terms leave nothing to choose: it fits them or it does not.
        return Snapshot(readings.head, lambda _terms: build_purchase(intent, quote))

    async def in_dollars(
        self, context: Context, intent: PurchaseIntent, token: Token, units: int
    ) -> int:
        return units

    def rules(
        self, store: StoreTransaction, intent: PurchaseIntent, build: Build, asking: str | None
    ) -> OwnRules:
        # Read in the same transaction that opens an attempt, so that two at once cannot both fit.
        usage = store.spending.today_on(STEP, other_than=asking)
        return partial(purchase_budget, sum(each.limit for each in build.payments), usage)

    def report_fields(self, plan: Plan) -> dict[str, Any]:
        intent, outcome = plan.intent, outcome_of(plan)
        assert isinstance(intent, PurchaseIntent)
        report = PurchaseReport(
            source=intent.source,
            payment=outcome.payment,
            delivery=outcome.delivery,
            reply=for_agent(outcome.received, intent.reply_bytes) if outcome.received else None,
        )
        return {"purchase": report}
