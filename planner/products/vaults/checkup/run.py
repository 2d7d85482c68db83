"""Does anything need the owner? What changed since the last time, and what stands open."""

import asyncio
from collections.abc import Sequence

from pydantic import BaseModel, ValidationError

from planner.context import Context
from planner.core.plan import UNFINISHED
from planner.inputs.addresses import family_of
from planner.products.earnings.new_deposits import gain_on_deposits
from planner.products.vaults.checkup import open_items
from planner.products.vaults.checkup.changes import Mark, compare
from planner.products.vaults.insights import Yield
from planner.products.vaults.reads.listing import key, read_yields
from planner.products.vaults.reads.positions import held_vaults, positions_in, total_note
from planner.products.vaults.reads.scan import Survey, chains_of, distinct, survey_all
from planner.products.vaults.reads.wallets import total_of
from planner.products.vaults.results.checkup import Checkup, Earning, Item, WalletCheckup
from planner.products.vaults.results.positions import Positions
from planner.registry import EVM
from planner.store.wallets import LinkedWallet
from planner.text import timestamp
from planner.toolkit.common import Gap
from planner.toolkit.owner_tools import acts_for_owner

MOST_PLANS = 200


class Baseline(BaseModel):
    at: int | None = None
    # Also for vaults with no shares: without a mark, a position is not known to be new.
    marks: dict[str, Mark] = {}


async def check_up(context: Context, wallets: Sequence[LinkedWallet]) -> Checkup:
    chains = context.settings.enabled_chains
    # All are read before any baseline moves, or an error would use up another wallet's news.
    surveys = await asyncio.gather(
        *(survey_all(context, chains_of(it.address, chains), it.address) for it in wallets)
    )
    pairs = list(zip(wallets, surveys, strict=True))
    checkups = await asyncio.gather(*(_check(context, it.address, seen) for it, seen in pairs))
    found = checkups[0]
    if len(wallets) > 1:
        held = [positions_in(seen, chains, it.address) for it, seen in pairs]
        found = _joined(wallets, checkups, held)
        assert found.all_wallets is not None
        found.all_wallets.note = total_note(surveys)
    found.summary = summary_of(context, found)
    return found


def summary_of(context: Context, found: Checkup, *, watch_news: bool = False) -> str:
    urgent = sum(item.level == "attention" for item in found.items)
    nothing = "Nothing else" if watch_news else "Nothing"
    said = ["A watch has news."] if watch_news else []
    if urgent:
        said += ["1 thing needs attention." if urgent == 1 else f"{urgent} things need attention."]
    elif found.gaps:
        said += [f"{nothing} urgent is in what could be read."]
    else:
        said += [f"{nothing} needs attention."]
    if found.gaps:
        said += ["The check is not complete: see the gaps."]
    # Only vaults have changes and earnings to compare.
    rows: Sequence[Checkup | WalletCheckup] = found.wallets or [found]
    checked = [it.last_checked_at for it in rows if family_of(it.address) == EVM]
    if checked and not any(checked) and not context.settings.anonymous:
        said += ["Changes and earnings show from the next checkup on."]
    return " ".join(said)


def _joined(
    wallets: Sequence[LinkedWallet], checkups: Sequence[Checkup], held: Sequence[Positions]
) -> Checkup:
    rows = []
    for wallet, checkup, positions in zip(wallets, checkups, held, strict=True):
        for earning in checkup.earnings:
            earning.wallet = wallet.name
        for item in checkup.items:
            item.wallet = wallet.name
            if acts_for_owner(item.next_action.tool):
                item.next_action.arguments["wallet"] = wallet.name
        own = checkup.model_dump(include={"address", "needs_attention", "last_checked_at"})
        rows.append(WalletCheckup(wallet=wallet.name, usd=positions.total.usd, **own))
    return _checkup(
        checkups[0].address,
        checkups[0].last_checked_at,
        [item for each in checkups for item in each.items],
        [earning for each in checkups for earning in each.earnings],
        distinct(gap for each in checkups for gap in each.gaps),
    ).model_copy(update={"wallets": rows, "all_wallets": total_of(held)})


async def _check(context: Context, owner: str, seen: Survey) -> Checkup:
    held = held_vaults(seen)
    (yields, no_yield), rewards, plans, (of_venues, unread) = await asyncio.gather(
        read_yields(context, held),
        asyncio.gather(
            *(
                open_items.rewards_item(context, seen, owner, each)
                for each in open_items.claimable(held)
            )
        ),
        context.plans.newest(MOST_PLANS, UNFINISHED, owner),
        _of_venues(context, owner),
    )
    last, changes, earnings = await _since_last(context, owner, seen, yields)
    items = [
        *(open_items.plan_item(context, plan) for plan in plans),
        *open_items.closed_vaults(context, held),
        *open_items.past_stakes(context, held),
        *changes,
        *rewards,
        *open_items.locked_rewards(held),
        *open_items.allowances(context, seen, plans),
        *of_venues,
    ]
    last_at = None if last is None else timestamp(last)
    return _checkup(owner, last_at, items, earnings, seen.gaps + no_yield + unread)


async def _of_venues(context: Context, owner: str) -> tuple[list[Item], list[Gap]]:
    own = (it for it in context.specs if it.checkup and it.family == family_of(owner))
    found = await asyncio.gather(
        *(it.load("checkup")(context, owner) for it in own if context.settings.is_on(it.name))
    )
    return [it for items, _ in found for it in items], [it for _, gaps in found for it in gaps]


def _checkup(
    owner: str, last_at: str | None, items: list[Item], earnings: list[Earning], gaps: list[Gap]
) -> Checkup:
    """It has no summary yet."""
    items.sort(key=lambda item: (item.code != "plan_partial", item.level != "attention"))
    urgent = any(item.level == "attention" for item in items)
    return Checkup(
        address=owner,
        summary="",
        needs_attention=True if urgent else None if gaps else False,
        last_checked_at=last_at,
        items=items,
        earnings=earnings,
        gaps=gaps,
    )


async def _since_last(
    context: Context, owner: str, seen: Survey, yields: dict[tuple[int, str], Yield]
) -> tuple[int | None, list[Item], list[Earning]]:
    """Moves the baseline on, for the vaults that were read and no others."""
    try:
        baseline = Baseline.model_validate_json(
            await context.key_values.last_checkup(owner) or "{}"
        )
    except ValidationError:
        baseline = Baseline()
    last, now = baseline.at, context.plans.now()
    items, earnings = [], []
    for found in (each for each in seen.found if each.state.price is not None):
        name = f"{found.chain.id}:{found.address}"
        gain = None
        if before := baseline.marks.get(name):
            gain = await gain_on_deposits(context, owner, found, before.at, before.shares)
        mark, changes, earned = compare(found, yields.get(key(found)), before, now, gain)
        baseline.marks[name], baseline.at = mark, now
        items += changes
        earnings += [earned] if earned else []
    if seen.coins:
        baseline.at = now
    await context.key_values.keep_checkup(owner, baseline.model_dump_json())
    return last, items, earnings
