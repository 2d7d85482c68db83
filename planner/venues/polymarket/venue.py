"""Polymarket behind the interface of a signature submitter."""

import asyncio
import secrets
from collections.abc import Callable, Mapping, Sequence

from pydantic import SecretStr

from planner.chains.evm.abi.typed_data import TypedData
from planner.chains.evm.rpc.node import Node
from planner.config.catalog import Chain
from planner.context import Context
from planner.core.attempt import Attempt
from planner.core.build import Build, Terms
from planner.core.intent import Intent
from planner.core.plan import Plan
from planner.core.settlement import Settlement
from planner.core.step import Step
from planner.core.submission import SubmitResult
from planner.core.warnings import warning
from planner.errors import WetinkError
from planner.http.cache import BriefCache
from planner.http.services import ServiceError
from planner.interfaces.venues import SignatureSubmitter, Snapshot, SubmissionUpdate
from planner.products.earnings.interface import RowKind
from planner.store.keyring import Keyring
from planner.venues.polymarket import SPEC
from planner.venues.polymarket.abi import ERRORS
from planner.venues.polymarket.account import Account, read_trading_account
from planner.venues.polymarket.api.clob import Clob, SignedOutError
from planner.venues.polymarket.api.clock import MARGIN_SECONDS, ServerClock
from planner.venues.polymarket.api.credentials import UNAUTHORISED, CredentialStore
from planner.venues.polymarket.api.gamma import Market, find_market
from planner.venues.polymarket.api.geoblock import geoblock_warnings
from planner.venues.polymarket.api.relayer import Relayer, next_nonce
from planner.venues.polymarket.build import funding, outcomes
from planner.venues.polymarket.build.amounts import to_lots
from planner.venues.polymarket.build.book import read_book, read_fee
from planner.venues.polymarket.build.cancelling import (
    build_cancel,
    cancel_status,
    post_cancel,
    read_standing,
)
from planner.venues.polymarket.build.ordering import ask_of, build_order, pause_reads
from planner.venues.polymarket.build.pricing import Pricing
from planner.venues.polymarket.build.steps import SIGN_IN, SIGNS_IN, StepBuilder
from planner.venues.polymarket.contracts import Contracts
from planner.venues.polymarket.intents import (
    AnyMarketIntent,
    CancelIntent,
    FundingIntent,
    MarketIntent,
    OrderIntent,
    OutcomeIntent,
)
from planner.venues.polymarket.settings import RELAYER_KEY
from planner.venues.polymarket.track.batches import batch_status, sign_in_status
from planner.venues.polymarket.track.lapsing import LAPSED, TOO_LATE
from planner.venues.polymarket.track.orders import order_status
from planner.venues.polymarket.track.placing import post_order
from planner.venues.polymarket.wallets import check_wallet

Builder = Callable[[StepBuilder], Build]
# A salt is posted as a JSON number.
SALT_BITS = 53
# Polymarket does not say how old a sign-in may be. Past this, its age may be why it is refused.
FRESH_SECONDS = 10
# Users report about this long. After one lapse, a refusal of a younger one is taken at its word.
LIKELY_WINDOW_SECONDS = 60
CHART_SECONDS, VALUATION_SECONDS = 15 * 60, 60


class Polymarket:
    name = SPEC.name
    errors: Mapping[str, str] = ERRORS

    def __init__(
        self, keyring: Keyring, now: Callable[[], int], relayer_key: SecretStr | None
    ) -> None:
        self._keyring, self._clock, self._relayer_key = keyring, ServerClock(now), relayer_key
        # For the console, which asks again every few seconds.
        self.charts, self.valuations = BriefCache(CHART_SECONDS), BriefCache(VALUATION_SECONDS)

    def credential_store(self, node: Node, owner: str) -> CredentialStore:
        return CredentialStore(node, self._keyring, owner, self._clock)

    def row_kind(self, intent: Intent) -> RowKind:
        return "swap" if isinstance(intent, FundingIntent) else "trade"

    def dollar_tokens(self, chain: Chain) -> list[str]:
        return [Contracts(chain).pusd.address] if "polymarket_pusd" in chain.contracts else []

    async def snapshot(
        self, node: Node, intent: AnyMarketIntent, settled: Sequence[Settlement]
    ) -> Snapshot:
        (account, builder), about_place, now = await asyncio.gather(
            self._read(self.credential_store(node, intent.owner), intent),
            geoblock_warnings(node, intent.action),
            self._clock.now(node),
        )
        # Money can always leave, though the order book is down.
        if account.problem and isinstance(intent, OrderIntent | CancelIntent):
            raise account.problem
        keyed = self._relayer_key is not None

        def with_nonce(nonce: int) -> Callable[[Terms], Build]:
            def build(terms: Terms) -> Build:
                built = builder(StepBuilder(account, terms, now, nonce, keyed))
                found = (*account.faults(), *about_place, *built.warnings)
                if any(step.id == SIGN_IN for step in built.steps):
                    found += (warning("signs_in", "info", SIGNS_IN),)
                return built.model_copy(update={"warnings": found})

            return build

        trial = with_nonce(0)(Terms(now))
        if trial.halted or not any(step.message and step.message.calls for step in trial.steps):
            return Snapshot(account.readings.head, with_nonce(0))
        # The relayer may not have caught up with this plan's own last batch.
        batches = [m.typed_data.message for it in settled if (m := it.step.message) and m.calls]
        used = [int(str(each["nonce"])) + 1 for each in batches]
        nonce = max([await next_nonce(node, intent.owner), *used])
        return Snapshot(account.readings.head, with_nonce(nonce))

    async def post(self, node: Node, plan: Plan, step: Step, signature: str) -> SubmitResult:
        intent, message = plan.intent, step.message
        assert isinstance(intent, MarketIntent)
        assert message is not None
        credential_store = self.credential_store(node, intent.owner)
        relayer = Relayer(credential_store, self._relayer_key)
        if message.calls:
            return await relayer.run(message.typed_data, signature)
        if message.reference == SIGN_IN:
            lapsed = any(standing == LAPSED for _, standing in plan.filed)
            window = LIKELY_WINDOW_SECONDS if lapsed else FRESH_SECONDS
            try:
                if not await _sign_in(credential_store, message.typed_data, signature, window):
                    return TOO_LATE
                wallet = await check_wallet(node, intent.owner, intent.wallet)
                if wallet.deployed or intent.action != "fund":
                    return SubmitResult(taken=True)
                reply = await relayer.deploy()
            except WetinkError as error:
                return SubmitResult(taken=False, words=error.message)
            return reply.model_copy(update={"data": reply.data | {"deploys": True}})
        try:
            clob = await Clob.of(credential_store)
        except SignedOutError as error:
            return SubmitResult(taken=False, words=error.message)
        if isinstance(intent, OrderIntent):
            return await post_order(clob, intent, message, signature)
        assert isinstance(intent, CancelIntent)
        return await post_cancel(clob, intent)

    async def status(self, node: Node, plan: Plan, attempt: Attempt) -> SubmissionUpdate:
        intent, step, filing = plan.intent, attempt.steps[0], attempt.filing
        assert isinstance(intent, MarketIntent)
        assert filing is not None
        credential_store = self.credential_store(node, intent.owner)
        if filing.reply == TOO_LATE:
            return SubmissionUpdate(LAPSED)
        if step.message and step.message.calls:
            return await batch_status(node, attempt)
        if step.message and step.message.reference == SIGN_IN:
            return SubmissionUpdate(await sign_in_status(credential_store, intent, filing))
        if isinstance(intent, OrderIntent):
            return await order_status(credential_store, plan, attempt)
        assert isinstance(intent, CancelIntent)
        return SubmissionUpdate(await cancel_status(credential_store, intent, filing))

    async def _read(
        self, credential_store: CredentialStore, intent: AnyMarketIntent
    ) -> tuple[Account, Builder]:
        if not isinstance(intent, CancelIntent):
            return await asyncio.gather(
                _read_account(credential_store, intent),
                self._builder(credential_store.node, intent),
            )
        account = await read_trading_account(credential_store, intent.wallet)
        tally, request = (
            await read_standing(credential_store, account, intent),
            secrets.token_hex(8),
        )
        return account, lambda builder: build_cancel(builder, intent, tally, request)

    async def _builder(
        self, node: Node, intent: OrderIntent | FundingIntent | OutcomeIntent
    ) -> Builder:
        match intent:
            case OrderIntent():
                return await self._order_builder(node, intent)
            case FundingIntent():
                build = funding.build_fund if intent.action == "fund" else funding.build_defund
                return lambda builder: build(builder, intent)
            case OutcomeIntent(action="split"):
                market = await _same_market(node, intent)
                return lambda builder: outcomes.build_split(builder, intent, market)
            case _:
                leave = outcomes.build_merge if intent.action == "merge" else outcomes.build_redeem
                return lambda builder: leave(builder, intent)

    async def _order_builder(self, node: Node, intent: OrderIntent) -> Builder:
        token_id = intent.market.outcomes[intent.outcome].token_id
        market, book = await asyncio.gather(_same_market(node, intent), read_book(node, token_id))
        if book is None or not market.is_trading:
            closed = warning("market_closed", "halt", "This market is not taking orders.")
            return lambda _stepper: Build(summary=f"{ask_of(intent)}.", warnings=(closed,))
        fee = await read_fee(node, market)
        if intent.with_fee:
            intent = intent.model_copy(update={"size": to_lots(fee.cash_within(intent.size))})
        pricing = Pricing(Contracts(node.chain), intent, book, fee)
        salt = secrets.randbits(SALT_BITS)
        return lambda builder: build_order(builder, pricing, market, salt)


async def _sign_in(
    credential_store: CredentialStore, message: TypedData, signature: str, window: int
) -> bool:
    """False when Polymarket refuses it and its time, which is part of what is signed, is off."""
    try:
        await credential_store.sign_in(message, signature)
    except ServiceError as error:
        if error.status != UNAUTHORISED:
            raise
        await credential_store.clock.correct(credential_store.node)
        age = await credential_store.clock.now(credential_store.node) - int(
            str(message.message["timestamp"])
        )
        if -MARGIN_SECONDS < age < window:
            raise
        return False
    return True


async def _read_account(
    credential_store: CredentialStore, intent: OrderIntent | FundingIntent | OutcomeIntent
) -> Account:
    contracts = Contracts(credential_store.node.chain)
    if isinstance(intent, FundingIntent):
        reads = funding.funding_reads(contracts, intent)
        return await read_trading_account(credential_store, intent.wallet, more=reads)
    reads = outcomes.payout_reads(contracts, intent.market) if intent.action == "redeem" else []
    if isinstance(intent, OrderIntent):
        reads = pause_reads(contracts, intent)
    return await read_trading_account(credential_store, intent.wallet, intent.market, reads)


async def _same_market(node: Node, intent: OrderIntent | OutcomeIntent) -> Market:
    market = await find_market(node, intent.market.id)
    names = {"slug": intent.market.slug, "question": intent.market.question}
    if market.ref().model_copy(update=names) != intent.market:
        message = "Polymarket now gives this market other outcomes or contracts."
        raise WetinkError("market_changed", message, "Prepare a new plan.")
    return market


def create(context: Context) -> SignatureSubmitter:
    keyring = Keyring(context.key_values, context.seal_key)
    return Polymarket(keyring, context.plans.now, context.settings.venue_keys[RELAYER_KEY])
