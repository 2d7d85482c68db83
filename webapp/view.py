"""Everything that the signing page shows about a plan, as one JSON object."""

import json
from collections.abc import Callable, Sequence

from planner import registry
from planner.chains.evm.abi.codec import to_bytes, to_hex
from planner.chains.evm.safe_file import cosigner_summary, safe_file
from planner.config.builtin import builtin_chains
from planner.config.catalog import Chain
from planner.config.settings import Settings
from planner.core import progress, status_text
from planner.core.attempt import Attempt
from planner.core.build import Draft
from planner.core.plan import UNFINISHED, Plan
from planner.core.progress import StepProgress
from planner.core.step import Effect, SignatureRequest
from planner.core.warnings import PlanWarning
from planner.lifecycle.attempts import is_in_doubt, is_signable
from planner.lifecycle.follow import Followed
from planner.lifecycle.rebuild import Rebuild
from planner.lifecycle.simulate_and_check import CALL_SECONDS
from planner.policy.receivers import SavedReceiver
from planner.products.vaults.reads.valuation import Prices
from planner.text import timestamp
from webapp import figures, payees, receiver_offers, route_view
from webapp.bounds_signer import BoundsSigner
from webapp.drift_notes import drift_note
from webapp.view_models import (
    AttemptView,
    ChainView,
    CosigningView,
    MessageView,
    PlanView,
    SafeView,
    StageView,
    StepView,
)

# The agent's words for a journey's milestones are the bridge's own.
MILESTONES = {"burned": "sent", "attested": "confirmed", "minted": "arrived"}
NO_ANSWER = "The network is not answering Wetink's search for this plan's transactions."


def plan_view(
    followed: Followed,
    fresh: Rebuild | None,
    chain_of: Callable[[int], Chain],
    bounds_signer: BoundsSigner,
    now: int,
    skew: int,
    prices: Prices,
    saved: Sequence[SavedReceiver],
    settings: Settings,
) -> PlanView:
    """`skew` is how far `now` is ahead of the chain."""
    plan, intent = followed.plan, followed.plan.intent
    chain = chain_of(plan.signing_chain_id)
    usable = fresh is not None and fresh.drift != "changed"
    draft = fresh.draft if fresh and usable else None
    signable = is_signable(plan, now)
    can_sign = draft is not None and not draft.halted and not is_in_doubt(plan)
    sealed = bounds_signer.seal(plan, draft.bounds) if draft and can_sign else None
    ahead = draft.steps if draft else None
    if ahead and plan.awaited:
        # Only the delivery was built again.
        ahead += tuple(plan.baseline.onward_steps)

    def worth(effect: Effect, amount: int) -> str | None:
        usd = prices.usd(chain_of(effect.chain_id or intent.chain_id), effect.token, amount)
        return figures.dollars(usd)

    to_save = receiver_offers.save_offers(plan, draft, saved, settings)
    rows = progress.step_progress(plan, ahead)
    is_route = plan.intent.is_route
    if is_route and plan.baseline.steps:
        shown = route_view.ends(plan, draft, worth)
        facts = [*route_view.facts(plan, draft, chain_of, prices), *_checked(plan, draft)]
    else:
        pays = payees.only_pays(plan)
        shown = payees.payment_figures(plan, worth) if pays else figures.of_plan(plan, draft, worth)
        facts = [*_network_fee(plan, draft, chain, prices), *_checked(plan, draft)]
    if any(step.effects or not step.message for step in plan.baseline.steps):
        facts += prices.facts
    return PlanView(
        plan_id=plan.id,
        status=plan.status,
        signable=signable,
        watched=plan.watched or plan.exposed,
        final=not plan.not_final,
        title=intent.title,
        action=intent.action,
        verb="deliver it" if plan.awaited else _verb(plan),
        quote_seconds=_quote_seconds(plan, fresh if draft else None, now, skew),
        message=receiver_offers.outdated_halt(plan, to_save) or status_text.describe(plan),
        standing=status_text.standing(plan),
        verdict=_verdict(plan),
        amiss=bool((own := status_text.venues_account(plan)) and own.warnings),
        link=own.link if own else None,
        broken_promise=status_text.broken_promise(plan),
        whereabouts=status_text.whereabouts(plan),
        in_wallet=status_text.is_in_wallet(plan),
        problem=followed.problem,
        doubt=_doubt(plan),
        outstanding=status_text.outstanding_request(plan),
        moved_money=plan.moved_money,
        signs_later=is_route and plan.status == "settling" and rows[-1].state == "waiting",
        stalled=plan.is_stalled,
        may_have_moved=plan.may_have_moved,
        chain=chain_view(chain),
        cautions=registry.cautions(plan.chains_touched),
        owner=plan.signer,
        receiver=intent.receiver,
        wallet=intent.legs[-1].venue_wallet,
        receiver_name=payees.vouched_name(intent.receiver, intent.receiver_name, saved),
        receiver_role=intent.receiver_role,
        payees=payees.payee_views(plan, saved, chain_of, worth),
        tally=payees.progress_line(plan),
        save_offers=to_save,
        trial_offers=receiver_offers.trial_offers(plan, draft),
        expires_at=timestamp(plan.expires_at),
        is_route=is_route,
        figures=shown,
        drift=drift_note(plan, fresh) if fresh and not plan.awaited else None,
        fees=(route_view if is_route else figures).fees(plan, draft),
        warnings=_warnings(plan, fresh),
        facts=[*_terms(plan, draft), *facts],
        steps=[_step(plan, row, chain_of) for row in rows],
        attempts=[
            _attempt(plan, each, chain) for each in (plan.undecided if signable else plan.waiting)
        ],
        lapsed=bool(plan.attempts) and plan.attempts[-1].state == "lapsed",
        unproven=plan.unknown_wrapper is not None and plan.status != "confirmed",
        used_nonce=_used_nonce(plan),
        safe=_safe(fresh),
        next_step=draft.steps[0].id if draft and can_sign else None,
        terms=sealed if fresh and fresh.agreed else None,
        offer=sealed if fresh and not fresh.agreed else None,
    )


def _verb(plan: Plan) -> str:
    if plan.status == "partial" and plan.intent.is_route:
        return "continue"
    return "finish" if plan.status == "partial" else plan.intent.verb


def _verdict(plan: Plan) -> str | None:
    """A heading in place of the usual one, which would claim too much for the chain."""
    if own := status_text.venues_account(plan):
        return own.headline
    if plan.is_unattributed:
        return "It may have gone through"
    if plan.with_venue:
        return "Signed, and not yet finished"
    if status_text.partial_fill(plan) and plan.status == "confirmed":
        return "Only part of the order filled"
    if any(each.code == "order_filled" for each in status_text.outcome_warnings(plan)):
        return "Not every order was cancelled" if plan.status == "confirmed" else "Not cancelled"
    return "Done" if plan.status == "confirmed" and plan.filed and not plan.moved_money else None


def _doubt(plan: Plan) -> str | None:
    """A node's own words are for the agent."""
    if plan.doubt is None or not is_in_doubt(plan):
        return None
    # A pending transaction is just what a request that is being waited for should bring.
    if plan.doubt.kind == "pending" and any(each.seen_hash for each in plan.waiting):
        return None
    return NO_ANSWER if plan.doubt.kind == "failed" else plan.doubt.message


def _terms(plan: Plan, draft: Draft | None) -> tuple[tuple[str, str], ...]:
    """As they are now, then as they were signed."""
    terms = (
        draft.facts if draft else plan.attempts[-1].facts if plan.attempts else plan.baseline.facts
    )
    return tuple(each for each in terms if each[0] != "Order" or not status_text.partial_fill(plan))


def _attempt(plan: Plan, attempt: Attempt, chain: Chain) -> AttemptView:
    cosigning = None
    if attempt.account == "safe" and not attempt.steps[0].message:
        cosigning = CosigningView(
            summary=cosigner_summary(plan, attempt, chain),
            file=safe_file(plan, attempt, chain) if attempt.exported else None,
        )
    return AttemptView(
        id=attempt.id,
        release_key=attempt.release_key,
        hints=attempt.hints,
        moves_money=attempt.moves_money,
        dated=attempt.steps[-1].deadline is not None,
        is_message=attempt.steps[0].message is not None,
        filed=attempt.filing is not None,
        seen_hash=attempt.seen_hash,
        missing=attempt.missing,
        lapses_at=timestamp(attempt.lapses_at),
        cosigning=cosigning,
    )


def _used_nonce(plan: Plan) -> int | None:
    """What the wallet's own node must have seen mined before the wallet is asked again."""
    here = [each for each in plan.attempts if each.chain_id == plan.signing_chain_id]
    nonces = [each.nonce for each in here if each.state == "mined"]
    return max((nonce for nonce in nonces if nonce is not None), default=None)


def _safe(fresh: Rebuild | None) -> SafeView | None:
    if fresh is None or fresh.account.kind != "safe" or fresh.draft.only_messages:
        return None
    return SafeView(threshold=fresh.account.threshold)


def _quote_seconds(plan: Plan, fresh: Rebuild | None, now: int, skew: int) -> int | None:
    """What is left of a quote that ends well before the usual deadline."""
    now -= skew
    if fresh is not None:
        steps, since = fresh.draft.steps, max(now, fresh.head.timestamp)
        now = since
    elif asked := [each for each in plan.waiting if not (each.hints or each.seen_hash)]:
        steps, since = asked[-1].steps, asked[-1].opened_at - skew
    else:
        return None
    ends = min(
        (step.deadline for step in steps if step.deadline and not step.message), default=None
    )
    return None if ends is None or ends - since > CALL_SECONDS // 2 else ends - now


def _warnings(plan: Plan, fresh: Rebuild | None) -> list[PlanWarning]:
    """What was only worked out in chat, such as a move's payback, stays up until money moves."""
    known = [
        each for each in status_text.outcome_warnings(plan) if each.code != "transaction_pending"
    ]
    if fresh is None:
        return known
    notes = [w for w in plan.baseline.warnings if w.level == "info" and not plan.moved_money]
    found = dict.fromkeys([*fresh.draft.warnings, *notes, *known])
    facts = {words for _, words in fresh.draft.facts}
    # The page has its own words for that note, beside a button.
    return [
        each
        for each in found
        if each.code != "first_payment" and not (each.level == "info" and each.message in facts)
    ]


def _network_fee(
    plan: Plan, draft: Draft | None, chain: Chain, prices: Prices
) -> list[tuple[str, str]]:
    def gas(amount: int) -> str:
        coin = chain.native.show(amount, up=True)
        usd = figures.dollars(prices.usd(chain, chain.native, amount))
        return f"{usd.capitalize()} ({coin})" if usd else f"About {coin}"

    if draft is not None:
        about = "Unknown" if draft.network_fee is None else gas(draft.network_fee)
        return [("Network fee", "None" if all(step.message for step in draft.steps) else about)]
    if plan.status in UNFINISHED or not plan.settlements:
        return []
    paid = progress.gas_paid(plan)
    return [("Network fee", "Unknown" if paid is None else gas(paid) if paid else "None")]


def _checked(plan: Plan, draft: Draft | None) -> list[tuple[str, str]]:
    if draft is not None and draft.checked_when_signed:
        return []
    if draft is not None:
        simulation = draft.simulation
        passed = "Moves only what is shown" if simulation.effects_checked else "Did not fail"
        words = {"passed": passed, "reverted": "Fails", "skipped": "Not simulated"}
        return [("Simulation", words[simulation.status])]
    if plan.status in UNFINISHED or not plan.settlements:
        return []
    return [("Finality", "In a block, not yet final" if plan.not_final else "Final")]


def _step(plan: Plan, row: StepProgress, chain_of: Callable[[int], Chain]) -> StepView:
    step, passed = row.step, progress.stages_passed(plan, row)
    chain, reached = chain_of(step.chain_id), progress.milestone(plan, step)
    # Bytes that Wetink has not recorded as handed out would never be searched for.
    shown = row.state not in ("waiting", "not_needed") or step.is_approval or step.relayed
    signing = registry.families()[chain.family].module("signing") if step.request else None
    needs = getattr(signing, "wallet_needs", None)
    method, private_tokens = needs(step) if needs else (None, [])
    return StepView(
        id=step.id,
        title=step.title,
        leg=step.leg,
        chain_id=chain.id,
        chain_name=chain.name,
        family=chain.family,
        is_approval=step.is_approval,
        state=row.state,
        by_service=plan.is_by_service(step),
        milestone=MILESTONES.get(reached or "", reached),
        stages=[
            StageView(
                title=title,
                milestone=MILESTONES.get(word, word),
                done=at < passed,
                by=registry.title(plan.bridge or ""),
            )
            for at, (title, word) in enumerate(step.stages)
        ],
        result=route_view.step_result(plan, row, chain_of) if plan.intent.is_route else None,
        hash=row.hash,
        url=chain.tx_url(row.hash) if row.hash else None,
        decoded=step.decoded,
        to=step.call.to,
        value=chain.native.show(step.call.value, up=True),
        selector=to_hex(to_bytes(step.call.data)[:4]) if chain.is_evm else None,
        data=step.call.data if shown and chain.is_evm else None,
        parts=signing.parts(step) if signing else {},
        method=method,
        private_tokens=private_tokens,
        message=_message(step.message, shown=shown) if step.message else None,
    )


def _message(message: SignatureRequest, *, shown: bool) -> MessageView:
    """A hardware wallet that cannot show the fields shows these two hashes."""
    data = message.data
    if isinstance(data, str):
        return MessageView(domain_hash=None, message_hash=None, text=data)
    text = json.dumps({"domain": data.domain, data.primary: data.message}, indent=1)
    return MessageView(
        domain_hash=to_hex(data.domain_separator),
        message_hash=to_hex(data.struct_hash(data.primary, data.message)),
        text=text if shown else None,
    )


def chain_view(chain: Chain) -> ChainView:
    sandbox = chain.is_sandbox
    # For a wallet that lacks the chain. The operator's own URLs may hold keys, and stay here.
    urls = builtin_chains().get(str(chain.id), {}).get("rpc", [])[::-1]
    if sandbox:
        urls = [f"{url.scheme}://{url.host}:{url.port}" for url in chain.rpc]
    return ChainView(
        id=chain.id,
        name=chain.name,
        family=chain.family,
        network=chain.network,
        sandbox=sandbox,
        symbol=chain.native_symbol,
        rpc_urls=urls,
        explorer=str(chain.explorer) if chain.explorer else None,
    )
