"""The console's two lists of plans: those waiting for a signature, and those signed.

Both come from the store alone, so that no node can hold them up.
"""

from contextlib import suppress
from dataclasses import asdict

from planner.context import Context
from planner.core import progress, status_text
from planner.core.coin_amounts import amount_by_balance, exact_amount
from planner.core.effects import Observation
from planner.core.legs import end_keys, is_end
from planner.core.plan import Plan
from planner.core.settlement import Settlement
from planner.errors import WetinkError
from planner.lifecycle.follow import BACKGROUND_SECONDS
from planner.store.paging import Page, Pager
from planner.store.wallets import LinkedWallet
from planner.text import timestamp
from planner.toolkit.console_words import chain_name, words
from webapp.view_models import Json

WAITING_PAGE = 10
SIGNED_PAGE = 5
FINALITY_SECONDS = 10.0
# A look at the chain that has taken longer than this is worth a word.
SLOW_SECONDS = 5.0
# The figures tell the one, and the waiting list tells the other.
SAID_ELSEWHERE = ("confirmed", "partial")
NOT_BEGUN = ("prepared", "awaiting_signature", "rejected")
NO_PLANS = Page([], more=False, before=None)


async def waiting(context: Context, before: str | None = None) -> Json:
    """Half-done plans all lead the first page, so that no run of drafts can bury one."""
    owner, page, begun = await context.any_owner(), NO_PLANS, NO_PLANS
    if pager := _pager(context, owner):
        page = await pager.in_status(NOT_BEGUN, WAITING_PAGE, before)
        if page.before is None:
            begun = await pager.in_status(("partial", "settling"), None, keep=_has_step_to_sign)
    wallets = await context.linked_wallets()
    # A plan can move from one group to the other between the two reads.
    plans = {plan.id: plan for plan in (*begun.plans, *page.plans)}
    rows = [
        _heading(context, plan, wallets)
        | {
            "chain": chain_name(context, plan.signing_chain_id),
            "summary": plan.baseline.summary,
            "message": status_text.describe(plan)
            if plan.attempts or plan.settlements or plan.doubt or plan.is_blocked
            else None,
            "expires_at": None if plan.moved_money else timestamp(plan.expires_at),
            "asked": bool(plan.waiting),
            "blocked": plan.is_blocked,
        }
        for plan in plans.values()
    ]
    linkable = context.settings.links_wallets and not context.settings.owner
    whose = {"owner": owner, "wallets": [asdict(it) for it in wallets], "linkable": linkable}
    return whose | _listed(context, page, rows)


async def signed(context: Context, before: str | None = None) -> Json:
    pager, wallets = _pager(context, await context.any_owner()), await context.linked_wallets()
    page = await pager.signed(SIGNED_PAGE, before) if pager else NO_PLANS
    rows = [_entry(context, plan, await _keep_fresh(context, plan), wallets) for plan in page.plans]
    return _listed(context, page, rows)


def _pager(context: Context, owner: str | None) -> Pager | None:
    """One person's store also shows them the plans of wallets linked earlier."""
    if context.settings.links_wallets:
        return Pager(context.database)
    return Pager(context.database, owner) if owner else None


def _has_step_to_sign(plan: Plan) -> bool:
    return plan.status == "partial" or plan.by_hand is not None


def _listed(context: Context, page: Page, rows: list[Json]) -> Json:
    unlisted = "Anyone can ask this server about any address, so it lists nobody's plans."
    return {
        "plans": rows,
        "before": page.before,
        "older": page.plans[-1].id if page.more else None,
        "gaps": [unlisted] if context.settings.anonymous else [],
    }


async def _keep_fresh(context: Context, plan: Plan) -> str | None:
    """Has the background ask the chain sooner. Returns why the stored plan may be behind it."""
    if not plan.watched:
        return None
    last, now = await context.leases.last(plan.id), context.leases.clock()
    if last.is_busy(now):
        slow = last.age(now) > SLOW_SECONDS
        return last.problem or ("The node is slow to answer." if slow else None)
    if last.age(now) >= (BACKGROUND_SECONDS if plan.unresolved else FINALITY_SECONDS):
        # A store that cannot be written to can still be shown.
        with suppress(WetinkError):
            await context.leases.make_due(plan.id)
    return last.problem


def _heading(context: Context, plan: Plan, wallets: list[LinkedWallet]) -> Json:
    name = next((it.name for it in wallets if it.address == plan.intent.owner), None)
    return {
        "id": plan.id,
        "title": plan.intent.title,
        "status": plan.status,
        "chain": chain_name(context, plan.intent.chain_id),
        "wallet": name if len(wallets) > 1 else None,
        "other_owner": None if name else plan.intent.owner,
        "created_at": timestamp(plan.created_at),
        "url": f"/sign#{plan.link_token}",
    }


def _entry(context: Context, plan: Plan, problem: str | None, wallets: list[LinkedWallet]) -> Json:
    receipts = [
        (each.step, each.hash, each.result, each.block_number, each.final)
        for each in plan.settlements
    ]
    pending = [(each.steps[-1], each.seen_hash) for each in plan.unresolved if each.seen_hash]
    ends = end_keys(plan.intent, [each.step for each in plan.successes])
    notes = [each.message for each in status_text.outcome_warnings(plan) if each.level != "info"]
    if problem:
        notes.insert(0, f"This may be behind the chain. {problem}")
    return _heading(context, plan, wallets) | {
        "verdict": _verdict(plan),
        "message": None
        if plan.status in SAID_ELSEWHERE and plan.settlements
        else status_text.describe(plan),
        "moved": [
            _moved(plan, each, seen)
            for each in progress.outcomes(plan)
            if not each.step.is_approval
            for seen in each.observations
            if (seen.effect.bounded or seen.amount) and is_end(seen.effect, ends)
        ],
        "receipts": [
            {
                "title": step.title,
                "hash": tx_hash,
                "url": _tx_url(context, step.chain_id, tx_hash),
                "result": result,
                "block": block,
                "final": final,
            }
            for step, tx_hash, result, block, final in [
                *receipts,
                *((step, tx_hash, "pending", None, False) for step, tx_hash in pending),
            ]
        ],
        "fee": _fee(context, plan),
        "notes": notes,
    }


def _verdict(plan: Plan) -> tuple[str | None, str | None] | None:
    """A badge's tone and words, where those of the status would mislead."""
    if plan.is_stalled:
        return "warn", status_text.NOT_ARRIVED
    own = status_text.venues_account(plan)
    return ("warn" if own.warnings else None, own.headline) if own else None


def _fee(context: Context, plan: Plan) -> str | None:
    """In the coin of each chain that the owner has signed on."""
    parts = []
    for chain_id in dict.fromkeys(
        it.step.chain_id for it in plan.settlements if not it.step.relayed
    ):
        chain, paid = context.settings.known_chains.get(chain_id), progress.gas_paid(plan, chain_id)
        if chain is None or paid is None:
            return None
        parts.append(chain.native.show(paid, up=True))
    return " and ".join(parts) or None


def _tx_url(context: Context, chain_id: int, tx_hash: str | None) -> str | None:
    chain = context.settings.known_chains.get(chain_id)
    return chain.tx_url(tx_hash) if chain and tx_hash else None


def _moved(plan: Plan, mined: Settlement, seen: Observation) -> Json:
    effect, token = seen.effect, seen.effect.token
    gets, amount = effect.kind == "receive", exact_amount(seen)
    label = {"spend": "Paid", "receive": "Received", "allowance": "Allowance"}[effect.kind]
    if gets and not plan.intent.is_own(effect.party):
        label = f"Sent to {effect.party}"
    limit = f"{'at least' if gets else 'at most'} {words(token, effect.limit, up=not gets)}"
    # A promise is shown only where it says something that the amount does not.
    promised = limit if effect.bounded and amount != effect.limit else None
    actual = None
    if amount is not None:
        actual = words(token, amount, up=not gets)
    elif (estimate := amount_by_balance(plan, mined, seen)) == effect.limit:
        actual, promised = words(token, effect.limit), None
    elif estimate is not None:
        actual = f"about {words(token, estimate)}"
    elif effect.enforced:
        actual, promised = limit, None
    return {
        "label": f"{label} {effect.note}" if mined.step.relayed and effect.note else label,
        "actual": actual,
        "promised": promised,
        "broken": effect.bounded and seen.breaks_limit,
    }
