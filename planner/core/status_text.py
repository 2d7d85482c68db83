"""Where a plan stands, in words. The agent and the page are told the same."""

from collections import Counter

from planner.core.attempt import Attempt
from planner.core.effects import Observation, show
from planner.core.leftovers import slippage_room, unstaked_left
from planner.core.payments import has_paid, tally, who_is_paid
from planner.core.plan import UNFINISHED, Plan
from planner.core.progress import moved, outcomes
from planner.core.submission import SubmissionStatus
from planner.core.warnings import PlanWarning, warning
from planner.text import timestamp
from planner.values import Grant, Token

CANNOT_TELL = "Wetink cannot tell yet whether"
NOT_ARRIVED = "Has not arrived"
CONTRACTS_CHANGED = "A contract, token or receiver is no longer the one that was drafted."


def outcome_warnings(plan: Plan) -> list[PlanWarning]:
    found = [remark for each in plan.settlements for remark in each.warnings]
    found += [remark for _, its in plan.filed for remark in its.warnings]
    sent = Counter((s.step.id, s.step.title) for s in outcomes(plan) if not s.step.is_approval)
    for (_, title), count in sent.items():
        if count > 1:
            message = f"{title} was mined {count} times, so the money moved {count} times."
            found.insert(0, warning("sent_twice", "warn", message))
    if plan.unknown_wrapper and plan.status != "confirmed":
        found.append(warning("unknown_wrapper", "warn", plan.unknown_wrapper.describe()))
    for attempt in plan.undecided:
        if attempt.setback:
            found.append(warning("setback", "warn", attempt.setback))
    if left_open := outstanding_request(plan):
        found.append(warning("request_outstanding", "warn", left_open))
    if plan.twin_sent and any(each.moves_money for each in plan.waiting):
        message = (
            f"The same request has just gone through as {plan.twin_sent}. Unless you meant to make "
            "it twice, reject this one in your wallet or Safe, and delete any file of it."
        )
        found.append(warning("twin_sent", "warn", message))
    if plan.doubt and plan.doubt.kind == "pending" and not plan.waiting:
        found.append(warning("transaction_pending", "warn", plan.doubt.message))
    if plan.status not in (*UNFINISHED, "unverified"):
        found += _allowance_left(plan)
    return found + unstaked_left(plan)


def withholding(plan: Plan) -> list[PlanWarning]:
    message = (
        "The calldata is left out: with other plans' calls that are out and unexpired, it could "
        "pass today's budget. The signing page still works."
    )
    return [warning("calldata_withheld", "info", message)] if plan.over_budget else []


def outstanding_request(plan: Plan) -> str | None:
    """What to do about a request that could still move money, beside the plan's outcome."""
    left = plan.outstanding or _unanswered_retries(plan)
    if not left:
        return None
    risk = (
        "money moves a second time" if left[-1].steps[-1].id in plan.done_steps else "money moves"
    )
    if left[-1].account == "safe":
        return (
            "A request for this plan may still be with the Safe's signers. If it is executed, "
            f"{risk}. Reject it in the Safe's queue, and delete any copy of its file."
        )
    return (
        f"A request for this plan may still be in a wallet. If it is confirmed, {risk}. "
        "Reject it there."
    )


def _unanswered_retries(plan: Plan) -> list[Attempt]:
    """The same bytes were given out twice, so what was mined may be the "rejected" request."""
    rejected = [each.steps[-1].call for each in plan.attempts if each.state == "rejected"]
    return [
        attempt
        for each in plan.successes
        if (attempt := plan.attempt(each.attempt_id)) and attempt.moves_money and not attempt.hints
        if attempt.steps[-1].call in rejected and len(plan.attempts) > 1 and plan.exposed
    ]


def broken_promise(plan: Plan) -> str | None:
    """The limit that a mined step broke, where no contract enforced it."""
    actions = (each for each in outcomes(plan) if not each.step.is_approval)
    for seen in reversed([seen for each in actions for seen in each.observations]):
        if seen.amount is not None and seen.breaks_limit and seen.effect.bounded:
            token, limit = seen.effect.token, seen.effect.limit
            gap = token.show(abs(seen.amount - limit), up=True)
            if seen.effect.kind == "receive":
                return f"What arrived is {gap} under the promised minimum of {token.show(limit)}."
            most = token.show(limit, up=True)
            return f"What was paid is {gap} over the promised maximum of {most}."
    return None


def partial_fill(plan: Plan) -> str | None:
    remarks = (remark for _, its in plan.filed for remark in its.warnings)
    return next((each.message for each in remarks if each.code == "partial_fill"), None)


def whereabouts(plan: Plan) -> str | None:
    """Where the money of a plan that is half done is now."""
    if not plan.moved_money or plan.status in ("confirmed", "settling", "cancelled"):
        return None
    if has_paid(plan):
        return f"{tally(plan)} {who_is_paid(plan)}"
    if plan.intent.is_route:
        held, place = _held(plan)
        if is_in_wallet(plan):
            return f"Part of the way: {held} is now in {place}."
        return f"Part of the way: {held} went into {place}, and may have left it since."
    if is_in_wallet(plan):
        return f"Half done: {_amounts(plan)}, now in the wallet."
    return f"Half done: {_amounts(plan)}. That went into the wallet, and may have left it since."


def _ends_part_filled(plan: Plan) -> bool:
    return partial_fill(plan) is not None and plan.baseline.actions[-1].message is not None


def _held(plan: Plan) -> tuple[str, str]:
    """What the last leg that is done paid, and where that is."""
    *_, seen = (it for it in moved(plan) if it.effect.kind == "receive" and it.effect.bounded)
    amount = seen.effect.limit if seen.amount is None else seen.amount
    return seen.effect.token.show(amount), plan.intent.place_of(seen.effect)


def is_in_wallet(plan: Plan) -> bool:
    """Whether nothing suggests that what a half-done plan's first leg paid has moved on."""
    sent = any(each.moves_money and (each.hints or each.seen_hash) for each in plan.unresolved)
    spent = plan.obstacle and plan.obstacle.code in ("insufficient_balance", "funds_moved")
    return not (sent or spent or plan.doubt or plan.unknown_wrapper or has_paid(plan))


def describe(plan: Plan) -> str:
    blocked = plan.obstacle.message if plan.obstacle and plan.is_blocked else None
    now = f"It cannot be signed now. {blocked}" if blocked else standing(plan)
    return " ".join(
        filter(None, [broken_promise(plan), partial_fill(plan), whereabouts(plan), now])
    )


def venues_account(plan: Plan) -> SubmissionStatus | None:
    """Where it stands, if its venue words that itself."""
    return next((its for _, its in plan.filed[-1:] if its.headline), None)


def standing(plan: Plan) -> str:
    if own := venues_account(plan):
        return own.note
    last = plan.attempts[-1].filing if plan.attempts else None
    note = last.standing.note if last else ""
    match plan.status:
        case "confirmed" if not plan.moved_money and note:
            return note
        case "settling" | "sent" if note:
            return f"{note} So far on the chain: {_amounts(plan)}." if plan.moved_money else note
        case "failed" | "cancelled" if not plan.moved_money and (turned_down := plan.turned_down):
            return turned_down.note
        case "confirmed" if has_paid(plan):
            return f"Confirmed on the chain. {who_is_paid(plan)}"
        case "cancelled" if has_paid(plan):
            rest = " The rest stays in the wallet." * plan.intent.is_route
            return f"Stopped half-way. {tally(plan)} {who_is_paid(plan)}{rest}"
        case "confirmed" if plan.intent.is_route:
            paid = next(seen for seen in moved(plan) if seen.effect.kind == "spend")
            start = _moved(plan, paid, relayed=False)
            held, place = _held(plan)
            unspent = f" What the order left unused stays in {place}." * _ends_part_filled(plan)
            return f"Confirmed on the chain: {start}, and {held} is now in {place}.{unspent}"
        case "confirmed":
            return f"Confirmed on the chain: {_amounts(plan)}."
        case "settling":
            transit = plan.transits.get(next(iter(plan.awaited)))
            stuck = plan.by_hand or plan.is_stalled
            left = "The money has left" + ("." if stuck else ", and is on its way.")
            return f"{left} {transit.note}" if transit else left
        case "partial":
            failed = plan.failure
            why = f"{failed.step.title} failed: {failed.reason}. " if failed else ""
            if last and last.standing.outcome in ("refused", "cancelled"):
                why = f"{note} "
            unsure = f" {CANNOT_TELL} the rest was sent." if plan.doubt else ""
            return f"{why}This plan's link finishes it, and does not expire.{unsure}"
        case "cancelled" if plan.moved_money and plan.may_have_moved:
            return f"Stopped half-way: {_amounts(plan)}. {CANNOT_TELL} the rest will be sent."
        case "cancelled" if plan.moved_money and plan.intent.is_route:
            held, place = _held(plan)
            if is_in_wallet(plan):
                return f"Stopped part of the way: {held} stays in {place}."
            return f"Stopped part of the way: {held} went into {place}, and may have left it."
        case "cancelled" if plan.moved_money:
            return f"Stopped half-way: {_amounts(plan)}, which stays in the wallet."
        case "failed" | "cancelled" if failure := plan.failure:
            said = f"{failure.step.title} did not go through: {failure.reason}."
            if plan.may_have_moved:
                return f"{said} {CANNOT_TELL} another request for it moves money."
            return f"{said} Nothing but the network fee was spent on it."
        case "unverified":
            return _waiting(plan)
        case "halted":
            return f"Halted: {plan.baseline.warnings[0].message}"
        case "cancelled":
            ended = f"replaced by {plan.replaced_by}" if plan.replaced_by else "cancelled"
            return f"The plan was {ended}{_unsent(plan)}"
        case "expired":
            return f"The plan expired{_unsent(plan)}"
        case "unknown":
            return f"The time to sign is over. {CANNOT_TELL} it was sent. Do not send it again yet."
        case "rejected" if plan.doubt:
            return (
                f"The wallet said that the request was rejected. {CANNOT_TELL} it was sent anyway."
            )
        case "rejected":
            return "The request was rejected in the wallet. The link still works until it expires."
    return _waiting(plan)


def _unsent(plan: Plan) -> str:
    """How a sentence about a plan's end goes on. Only a finished search says "no money moved"."""
    if plan.outstanding:
        return ", but its request may still go through. Wetink goes on watching for it."
    if plan.doubt:
        return f". {CANNOT_TELL} it was sent before that, and goes on looking."
    if plan.exposed:
        return ". Wetink has seen no money move for it, and goes on looking for a while."
    asked = [each for each in plan.attempts if each.moves_money]
    if any(each.state == "lapsed" and not each.steps[-1].deadline for each in asked):
        return (
            ". A wallet was given a call with no deadline, and it was not seen on the chain. It "
            "can still be mined: remove it from the wallet, or give your agent its hash if it "
            "was sent."
        )
    given = [each.steps[-1] for each in asked] + ([] if plan.withheld else plan.handed_out)
    if any(not (step.deadline or step.is_approval) for step in given):
        return (
            ". Wetink saw no money move for it while it was looking. Its call has no deadline, so "
            "any copy of it would still work."
        )
    return f"{' unsigned' * (plan.status == 'expired')}, and no money moved."


def _waiting(plan: Plan) -> str:
    if plan.unknown_wrapper and plan.is_unattributed:
        return (
            f"{plan.unknown_wrapper.equal_amount}, but it may be someone else's. The wallet's "
            "history, or the hash that it shows, will tell."
        )
    if plan.unknown_wrapper:
        return "It seems to have gone through, but Wetink cannot prove it."
    if not plan.waiting:
        if plan.doubt:
            return f"{CANNOT_TELL} this has been sent already."
        if plan.attempts and plan.attempts[-1].state == "lapsed":
            return "The last request never went through, and its deadline has passed. Sign again."
        if plan.successes and plan.successes[-1].step.is_approval:
            done = "unstaking" if unstaked_left(plan) else "approval"
            return f"The {done} is mined. The money moves only once the next step is signed."
        return "Waiting for the owner to sign." if plan.offered else "Prepared, and not yet signed."
    attempt = plan.waiting[-1]
    step = attempt.steps[-1].title
    if plan.doubt and (plan.doubt.kind != "pending" or not attempt.seen_hash):
        return f"The wallet has been asked to sign {step}. {CANNOT_TELL} it has gone through."
    if attempt.missing:
        return (
            f"{step} was sent, but the node no longer shows it. It may have been dropped, or may "
            f"still be mined until {timestamp(attempt.lapses_at)}."
        )
    if attempt.account == "safe" and (attempt.exported or attempt.hints):
        return f"{step} is with the Safe's signers, who have {_time_left(attempt)}."
    if attempt.seen_hash:
        return f"{step} has been sent, and is waiting to be mined."
    if attempt.hints and attempt.setback:
        return f"The wallet answered for {step}, but the chain does not show that it went through."
    if attempt.hints:
        return f"The wallet answered for {step}, but the chain does not show it yet."
    return f"The wallet has been asked to sign {step}, and has not answered."


def _time_left(attempt: Attempt) -> str:
    due = attempt.steps[-1].deadline
    return f"until {timestamp(due)}" if due else "no deadline"


def _amounts(plan: Plan) -> str:
    """Leg by leg, so that money which only passed through does not read as paid twice."""
    legs: dict[int, list[str]] = {}
    for each in (each for each in outcomes(plan) if not each.step.is_approval):
        said = (_moved(plan, seen, relayed=each.step.relayed) for seen in each.observations)
        legs.setdefault(each.step.leg, []).extend(filter(None, said))
    return ", then ".join(
        " and ".join(words) if len(words) < 3 else ", ".join(words)
        for words in filter(None, legs.values())
    )


def _moved(plan: Plan, seen: Observation, *, relayed: bool) -> str | None:
    effect, token = seen.effect, seen.effect.token
    if effect.kind == "allowance":
        return f"revoked the {token.symbol} allowance of {effect.party}"
    if effect.kind == "spend":
        paid = token.show(effect.limit if seen.amount is None else seen.amount, up=True)
        unnamed = f"{paid} was sent (the chain does not show by whom)"
        return unnamed if seen.payer_unknown else f"paid {paid}"
    if seen.amount is None and not (effect.enforced or effect.at_par):
        return f"received an amount of {token.symbol} that could not be read"
    if seen.amount is None:
        return f"received at least {token.show(effect.limit)}"
    if not (seen.amount or effect.bounded):
        return None
    who = "" if plan.intent.is_own(effect.party) else f"{effect.party} "
    where = f" {effect.note}" if relayed else ""
    return f"{who}received {token.show(seen.amount)}{where}"


def _allowance_left(plan: Plan) -> list[PlanWarning]:
    left: dict[tuple[Token, str], int] = {}
    for seen in (
        seen for each in outcomes(plan) if not each.step.actor for seen in each.observations
    ):
        grant = (seen.effect.token, seen.effect.party)
        if seen.effect.kind == "allowance":
            left[grant] = seen.amount or 0
        elif seen.effect.kind == "spend" and grant in left:
            left[grant] -= seen.amount or 0
    room = slippage_room(plan)
    return [
        warning(
            "allowance_left",
            "info",
            f"This plan leaves {spender} an allowance of {show(token, amount)}. "
            "Your agent can draft a plan to clear it.",
            advice="Use prepare_revoke.",
        )
        for (token, spender), amount in left.items()
        if amount > room.get(Grant(token=token, spender=spender), 0)
    ]
