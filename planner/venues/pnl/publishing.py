"""Where a posted pitch stands. Only a market on the chain shows that it was published."""

from collections.abc import Sequence
from contextlib import suppress

from planner.context import Context
from planner.core.attempt import Attempt
from planner.core.plan import Plan
from planner.core.submission import Link, SubmissionStatus
from planner.errors import WetinkError
from planner.text import moment, timestamp
from planner.values import Frozen
from planner.venues.pnl.accounts import DAY, Market
from planner.venues.pnl.chain import node_of, read_founded
from planner.venues.pnl.intents import Pitch, PitchIntent
from planner.venues.pnl.messages import unaccepted
from planner.venues.pnl.settings import PitchReport
from planner.venues.pnl.site import Site

# A form that is open when its draft expires can still be sent. And PNL pads a market's duration.
GRACE_SECONDS = 60 * 60
MOST_RIVALS = 50
NOTHING_PUBLIC = "Nothing was published, and nothing was paid."


class Before(Frozen):
    """The wallet's markets when it was asked to sign, and the chain's time then."""

    markets: tuple[str, ...]
    time: int


class Draft(Frozen):
    link: str
    expires: int


def pitch_report(plan: Plan) -> PitchReport:
    """From the store alone, so that the link shows even while no node answers."""
    if not plan.filed:
        return PitchReport(stage="unsigned")
    attempt, standing = plan.filed[-1]
    if standing.outcome == "done":
        return PitchReport(stage="on_chain", market=str(standing.notes["market"]))
    if standing.outcome != "open":
        return PitchReport(stage="ended")
    if draft := _draft_of(attempt):
        ends = timestamp(draft.expires)
        return PitchReport(stage="drafted", link=draft.link, link_expires_at=ends)
    return PitchReport(stage="sending")


async def standing_of(context: Context, plan: Plan, attempt: Attempt) -> SubmissionStatus:
    filing, node = attempt.filing, node_of(context)
    assert filing is not None
    if (draft := _draft_of(attempt)) is None:
        unknown = (
            f"It may hold the draft, but Wetink has no link to it. {NOTHING_PUBLIC} Pitching it "
            "again does no harm."
        )
        return unaccepted(filing, context.plans.now(), NOTHING_PUBLIC, unknown)
    if filing.standing.link is None and filing.standing.outcome == "open":
        # The link needs no node, and the next look reads the chain.
        return _waiting(draft, "")
    head = (await node.accounts([])).head
    founded = await read_founded(node, plan.intent.owner, head.number)
    new = {at: it for at, it in founded.items() if at not in _before(attempt).markets}
    for market in (it for it in new.values() if it and _fits(it, plan, head.timestamp)):
        if await _is_its_own(context, plan, market, head.timestamp):
            return _published(market)
    others = _others(list(new))
    if head.timestamp <= draft.expires + GRACE_SECONDS:
        return _waiting(draft, others)
    return SubmissionStatus(
        outcome="cancelled",
        headline="The draft has expired",
        note=f"PNL's draft expired on {moment(draft.expires)}, and Wetink has stopped looking."
        + (others or " The chain shows no new market of this wallet."),
        watched=False,
        spent=True,
    )


def _waiting(draft: Draft, others: str) -> SubmissionStatus:
    return SubmissionStatus(
        headline="PNL has your draft",
        note="To publish it, open it on PNL's site, check the form, and sign there with this "
        f"wallet. The draft lasts until {moment(draft.expires)}.{others}",
        link=Link(label="Open the draft on PNL", url=draft.link),
    )


def _published(market: Market) -> SubmissionStatus:
    return SubmissionStatus(
        outcome="done",
        headline="Your market is on the chain",
        note=f"The chain shows a new market, {market.address}, that this wallet founded with the "
        "pitch's target and an end that fits its duration. The chain does not hold its text, so "
        "read that on PNL.",
        watched=False,
        spent=True,
        notes={"market": market.address},
    )


def _others(addresses: Sequence[str]) -> str:
    if not addresses:
        return ""
    return (
        f" This wallet has since founded {', '.join(sorted(addresses)[:3])}, which Wetink cannot "
        "match to this pitch. If you changed the form, that may be it: do not publish it twice."
    )


def _fits(market: Market, plan: Plan, now: int) -> bool:
    if not (isinstance(plan.intent, PitchIntent) and plan.filed):
        return False
    pitch, before = plan.intent.pitch, _before(plan.filed[-1][0])
    made = market.expiry - pitch.days * DAY
    in_time = before.time - GRACE_SECONDS <= made <= now + GRACE_SECONDS
    return in_time and market.target == pitch.target and market.address not in before.markets


async def _is_its_own(context: Context, plan: Plan, market: Market, now: int) -> bool:
    """Two pitches can have the same terms. The site may tell them apart, and can prove neither."""
    assert isinstance(plan.intent, PitchIntent)
    named = await _is_named_as(context, market, plan.intent.pitch)
    waiting = await context.plans.newest(MOST_RIVALS, ("settling",), plan.intent.owner)
    rivals = [it for it in waiting if it.id != plan.id and _fits(market, it, now)]
    if named is False or (rivals and not named):
        return False
    key = f"pnl_pitch:{market.address}"
    await context.key_values.change_venue_value(key, lambda holder: holder or plan.id)
    return await context.key_values.venue_value(key) == plan.id


async def _is_named_as(context: Context, market: Market, pitch: Pitch) -> bool | None:
    """None when the site does not say, or when only one of the name and the symbol is the same."""
    with suppress(WetinkError):
        if listing := await Site(node_of(context)).listing(market.address):
            same = {listing.name == pitch.name, listing.token_symbol == pitch.symbol}
            return same.pop() if len(same) == 1 else None
    return None


def _draft_of(attempt: Attempt) -> Draft | None:
    reply = attempt.filing.reply if attempt.filing else None
    return Draft.model_validate(reply.data) if reply and reply.taken else None


def _before(attempt: Attempt) -> Before:
    message = attempt.steps[0].message
    assert message is not None
    return Before.model_validate(message.notes)
