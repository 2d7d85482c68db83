"""Opening and closing wallet prompts, so that a step is sent once.

The agent holds the link and can post what the page posts. So consent is never stored: each
browser brings its own, and only the secret given to an attempt's opener can close it.
"""

import secrets
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Literal

from planner.context import Context
from planner.core.attempt import Attempt, AttemptState, digest
from planner.core.call_keys import key_of
from planner.core.payments import payment_steps
from planner.core.plan import SIGNABLE, Plan
from planner.core.search import Doubt
from planner.core.status_text import CANNOT_TELL, CONTRACTS_CHANGED
from planner.core.step import Bounds, Step, effects_of
from planner.core.warnings import PlanWarning
from planner.errors import WetinkError
from planner.lifecycle.policy_inputs import rule_on
from planner.lifecycle.rebuild import Rebuild, rebuild
from planner.policy.inputs import reading_of
from planner.policy.rules import decision, is_policy
from planner.store.plans import StoreTransaction

MOST_ATTEMPTS = 50
MOST_HINTS = 8
# Twins that are opened at one moment choose the same deadline, and all but one must choose again.
MOST_REBUILDS = 8
UNDATED_SECONDS = 7 * 24 * 60 * 60
NEW_PLAN = "Ask your agent for a new plan."
TICK_IT = "Tick it on the page to go on."
LOOK_AGAIN = "Nothing was sent. Look at the page again."


class _SameBytesError(Exception):
    pass


@dataclass(frozen=True)
class Consent:
    """What one browser's person has seen and said yes to."""

    step_id: str
    bounds: Bounds
    ticked: Collection[str] = ()
    # The `release_key` of each earlier attempt that they know may still be mined.
    released: Collection[str] = ()
    # The next step alone, all that are left as one atomic batch, or all as a file for a Safe.
    form: Literal["step", "batch", "safe_file"] = "step"
    signing_hours: int | None = None


@dataclass(frozen=True)
class Opened:
    plan: Plan
    attempt: Attempt
    secret: str
    gas: int | None


def blocking(plan: Plan, released: Collection[str]) -> list[Attempt]:
    return [each for each in plan.undecided if each.filing or each.release_key not in released]


def is_in_doubt(plan: Plan) -> bool:
    """Whether a prompt could repeat a call that is already sent. A mint can happen only once."""
    here = plan.doubt is not None and plan.chain_of(plan.doubt) == plan.signing_chain_id
    return here and plan.by_hand is None


def is_signable(plan: Plan, now: int) -> bool:
    if plan.awaited:
        return plan.by_hand is not None
    # An unresolved attempt keeps a plan from ending, but does not lengthen its life.
    alive = plan.moved_money or (now < plan.expires_at and not (plan.failure or plan.turned_down))
    return alive and plan.status_at(now) in SIGNABLE and not plan.unknown_wrapper


async def open_attempt(context: Context, plan: Plan, consent: Consent) -> Opened:
    """`plan` has just been searched for."""
    for _ in range(MOST_REBUILDS):
        with suppress(_SameBytesError):
            return await _open(context, plan, consent)
    raise WetinkError("plan_moved", "Too many plans like this are being signed.", LOOK_AGAIN)


async def _open(context: Context, plan: Plan, consent: Consent) -> Opened:
    _check_plan(plan, consent, context.plans.now())
    fresh = await rebuild(context, plan, [consent.bounds], consent.signing_hours)
    if refusal := _policy_refusal(fresh.draft.warnings, consent):
        await context.plans.update(plan.id, partial(_log_refusal, fresh.draft.warnings))
        raise refusal
    steps, reading = _consented_steps(fresh, consent), reading_of(fresh.draft)
    step, attempt_id = steps[-1], secrets.token_hex(8)
    client = context.client(plan.signing_chain_id)
    prompt = await client.prompt(plan.signer, steps, fresh.head, attempt_id)

    secret = secrets.token_urlsafe(16)
    # Payments never change, so each prompt need not store all the others again.
    shown = fresh.draft.model_copy(update={"steps": steps}) if step.payee else fresh.draft
    attempt = Attempt(
        id=attempt_id,
        steps=steps,
        payments=tuple(shown.payments),
        effects=tuple(effects_of(shown.actions)),
        fees=fresh.draft.fees,
        facts=fresh.draft.facts,
        opened_at=context.plans.now(),
        head_block=fresh.head.number,
        account=fresh.account.kind,
        nonce_floor=prompt.nonce_floor,
        pending_floor=prompt.pending_floor,
        request=prompt.request,
        exported=consent.form == "safe_file",
        lapses_at=_lapses_at(step, plan, fresh),
        secret_digest=digest(secret),
    )

    def record(current: Plan, store: StoreTransaction) -> WetinkError | None:
        _check_plan(current, consent, store.now)
        moved_on = (len(current.settlements), current.done_steps) != (
            len(plan.settlements),
            plan.done_steps,
        )
        if moved_on:
            raise WetinkError("plan_moved", "The plan changed just now.", LOOK_AGAIN)
        for each in payment_steps(steps) or [step]:
            _check_no_twin(current, each, store)
        # Again under the write lock: saving the attempt is what reserves its share of the budget.
        ruling = rule_on(context, store, current.intent, fresh.draft, reading, current)
        if refusal := _policy_refusal(ruling, consent):
            _log_refusal(ruling, current, store)
            return refusal
        store.spending.keep_valuation(current.id, attempt.id, reading.valuation)
        ticked = [*ruling, *fresh.draft.reviews]
        current.record("policy", f"{decision(ticked)} (attempt {attempt.id})")
        _give_up_requests(current)
        current.attempts.append(attempt)
        current.obstacle = None
        current.record("attempt_opened", f"{attempt.id}: {step.title}")
        return None

    stored, refusal = await context.plans.update(plan.id, record)
    if refusal:
        raise refusal
    return Opened(stored, attempt, secret, prompt.gas)


async def note_answer(
    context: Context, plan: Plan, attempt_id: str, secret: str, answer: str
) -> None:
    """Keeps what the wallet returned."""

    def record(current: Plan, _store: StoreTransaction) -> None:
        attempt = own_attempt(current, attempt_id, secret)
        if attempt.steps[0].message:
            raise WetinkError("invalid_hash", "This request has no hash.", "Nothing was changed.")
        if answer not in attempt.hints and len(attempt.hints) < MOST_HINTS:
            attempt.hints.append(answer)
            current.record("wallet_answered", f"{attempt.id}: {answer}")

    await context.plans.update(plan.id, record)


async def close_unsent(
    context: Context,
    plan: Plan,
    attempt_id: str,
    secret: str,
    state: Literal["rejected", "withdrawn"],
) -> None:
    def record(current: Plan, _store: StoreTransaction) -> None:
        attempt = own_attempt(current, attempt_id, secret)
        if attempt.hints or attempt.seen_hash or attempt.filing or attempt.state == "mined":
            message = "The wallet has already sent this request."
            raise WetinkError("already_sent", message, "The chain will show how it ends.")
        if attempt.unresolved:
            attempt.state = state
            current.record(f"attempt_{state}", attempt.id)

    await context.plans.update(plan.id, record)


async def offer(context: Context, plan_id: str) -> Plan:
    def record(plan: Plan, store: StoreTransaction) -> None:
        if plan.status_at(store.now) not in (*SIGNABLE, "settling"):
            raise _over(plan, store.now)
        if stuck := plan.by_hand:
            stuck.offered = True
        plan.offered, plan.offered_after = True, len(plan.attempts) - len(plan.unresolved)

    return (await context.plans.update(plan_id, record))[0]


async def cancel(
    context: Context, plan_id: str, released: Collection[str] = (), successor: str | None = None
) -> Plan:
    """A request that `released` names stays watched, and keeps its share of the budget."""

    def record(plan: Plan, store: StoreTransaction) -> None:
        status = plan.status_at(store.now)
        if status == "confirmed":
            message = "This plan is confirmed on the chain, so it cannot be cancelled."
            raise WetinkError("plan_finished", message, "plan_status shows what moved.")
        if plan.unknown_wrapper or status == "settling":
            raise _over(plan, store.now)
        for attempt in plan.waiting:
            sent = attempt.filing or (attempt.seen_hash and not attempt.missing)
            if sent or (not attempt.only_approves and attempt.release_key not in released):
                raise _wallet_was_asked(plan)
        if successor:
            _check_replaceable(plan)
        if status in (*SIGNABLE, "unknown"):
            _give_up_requests(plan)
            plan.cancelled, plan.replaced_by = True, successor

    return (await context.plans.update(plan_id, record))[0]


def _check_replaceable(plan: Plan) -> None:
    if plan.moved_money:
        message = f"{plan.id} has already moved money, so another plan cannot take its place."
        raise WetinkError("plan_finished", message, "Finish or cancel it. plan_status shows where.")
    if plan.doubt:
        raise _in_doubt(plan.doubt)
    if plan.outstanding:
        raise _wallet_was_asked(plan)


def _give_up_requests(plan: Plan) -> None:
    for attempt in plan.unresolved:
        # A message that was not posted never will be, so nothing can happen twice.
        state: AttemptState = "withdrawn" if attempt.steps[0].message else "released"
        if attempt.state != state and not attempt.filing:
            attempt.state = state
            plan.record(f"attempt_{state}", attempt.id)


def _check_plan(plan: Plan, consent: Consent, now: int) -> None:
    if not is_signable(plan, now):
        raise _over(plan, now)
    if blocking(plan, consent.released):
        raise _wallet_was_asked(plan)
    if plan.doubt and is_in_doubt(plan):
        raise _in_doubt(plan.doubt)
    if len(plan.attempts) >= MOST_ATTEMPTS + len(payment_steps(plan.baseline.steps)):
        message = f"This plan has been tried {MOST_ATTEMPTS} times."
        raise WetinkError("too_many_attempts", message, NEW_PLAN)


def _policy_refusal(warnings: Sequence[PlanWarning], consent: Consent) -> WetinkError | None:
    for each in filter(is_policy, warnings):
        if each.level == "halt":
            hint = "Nothing was sent. The link works again once the policy allows it."
            return WetinkError("plan_halted", each.message, hint)
        if each.tick not in consent.ticked:
            return WetinkError("review_needed", each.message, TICK_IT)
    return None


def _log_refusal(warnings: Sequence[PlanWarning], plan: Plan, store: StoreTransaction) -> None:
    """Once for a run of the same refusal, or whoever holds the link could fill the disk."""
    detail = f"{decision(warnings)} (attempt refused)"
    if store.events(plan.id)[-1].detail != detail:
        plan.record("policy", detail)


def _consented_steps(fresh: Rebuild, consent: Consent) -> tuple[Step, ...]:
    draft = fresh.draft
    if draft.halted:
        raise WetinkError("plan_halted", draft.warnings[0].message, NEW_PLAN)
    if fresh.drift == "changed":
        raise WetinkError("plan_halted", CONTRACTS_CHANGED, NEW_PLAN)
    if consent.form == "safe_file" and fresh.account.kind != "safe":
        raise WetinkError("not_a_safe", "This plan's owner is not a Safe.", LOOK_AGAIN)
    if consent.form == "safe_file" and draft.only_messages:
        raise WetinkError("not_a_safe", "A message cannot be signed from a file.", LOOK_AGAIN)
    if not fresh.agreed:
        raise WetinkError("price_moved", "The price has moved past the limit shown.", LOOK_AGAIN)
    if unticked := [each for each in draft.reviews if each.tick not in consent.ticked]:
        raise WetinkError("review_needed", unticked[0].message, TICK_IT)
    if draft.steps[0].id != consent.step_id:
        raise WetinkError("plan_moved", "The next step is no longer the one shown.", LOOK_AGAIN)
    leg = tuple(step for step in draft.steps if step.leg == draft.steps[0].leg)
    return leg if consent.form != "step" and all(step.has_calldata for step in leg) else leg[:1]


def _lapses_at(step: Step, plan: Plan, fresh: Rebuild) -> int:
    """A call with no deadline can be mined for ever. An approval moves nothing if it is."""
    if step.deadline:
        return step.deadline
    return max(plan.expires_at, fresh.deadline) + (0 if step.is_approval else UNDATED_SECONDS)


def _check_no_twin(plan: Plan, step: Step, store: StoreTransaction) -> None:
    """Two open requests with the same bytes could not be told apart on the chain."""
    if step.relayed or (step.message.secret if step.message else step.is_approval):
        return
    key = key_of(step)
    for rival in store.rivals(plan, [key]):
        # One that is past signing would block for a week; `similar_plan` asks the person about it.
        asked = rival.attempts if step.deadline else rival.unresolved
        steps = [each for attempt in asked for each in attempt.steps]
        if step.deadline and key in map(key_of, [*steps, *rival.baseline.steps]):
            raise _SameBytesError
        if (
            not step.message
            and is_signable(rival, store.now)
            and any((each.chain_id, each.call) == (step.chain_id, step.call) for each in steps)
        ):
            raise WetinkError(
                "twin_open",
                f"A wallet has already been asked for this very call, under {rival.id}.",
                "Finish that plan, or put it away on its page. A different amount also works.",
            )


def own_attempt(plan: Plan, attempt_id: str, secret: str) -> Attempt:
    attempt = plan.attempt(attempt_id)
    if attempt is None or not attempt.opened_with(secret):
        message = "Only the browser that asked the wallet can answer for it."
        raise WetinkError("not_your_attempt", message, "Nothing was changed.")
    return attempt


def _in_doubt(doubt: Doubt) -> WetinkError:
    message = f"{CANNOT_TELL} this has been sent already. {doubt.message}"
    return WetinkError("search_failed", message, "Nothing more was sent. Try again in a moment.")


def _wallet_was_asked(plan: Plan) -> WetinkError:
    return WetinkError(
        "attempt_open",
        "A wallet has been asked to sign this plan, and the request may still go through.",
        "Confirm or reject it in the wallet. If it is not there, the plan's page can put it away.",
    )


def _over(plan: Plan, now: int) -> WetinkError:
    status = plan.status_at(now)
    if status == "halted":
        message = f"This plan is halted: {plan.baseline.warnings[0].message}"
        return WetinkError("plan_halted", message, "Mend the cause, then prepare a new plan.")
    if plan.with_venue:
        hint = "Do not send it again. prepare_cancel_orders takes an order off the book."
        hint = plan.intent.advice_while_posted or hint
        return WetinkError("plan_settling", "This is signed, and in the venue's hands.", hint)
    if status == "settling":
        message = "The money has left and is on its way. That cannot be undone."
        return WetinkError("plan_settling", message, "Do not send it again: call await_signature.")
    if plan.unknown_wrapper and status != "confirmed":
        return WetinkError("plan_finished", plan.unknown_wrapper.describe(), "Call get_positions.")
    state = "past signing" if status in (*SIGNABLE, "unknown") else status
    hint = "Do not send it again." if status == "confirmed" else "A new plan is needed."
    if status == "unknown" or (plan.may_have_moved and status != "confirmed"):
        hint = "It may yet prove to have been sent. Check its status before preparing it again."
    return WetinkError("plan_finished", f"This plan is {state}.", hint)
