"""What would tie the pool's two ends together, as far as the store and the chain show it."""

import asyncio
from collections.abc import Collection, Iterator, Sequence

from planner.context import Context
from planner.core.intent import Intent
from planner.core.plan import Plan
from planner.core.step import effects_of
from planner.core.warnings import PlanWarning, warning
from planner.lifecycle.accounts import linked_names
from planner.text import timestamp
from planner.venues.strk20.intents import ShieldIntent, UnshieldIntent

# So many of each wallet's signed plans are read.
PLANS_READ = 100
SOON_SECONDS = 7 * 24 * 60 * 60
# Two amounts are alike if they differ by one part in so many, or less.
ALIKE_PARTS = 10
TIES = "Anyone can see that, and may tie this money to you."


async def remarks(context: Context, intent: Intent) -> list[PlanWarning]:
    linked = await linked_names(context)
    if not isinstance(intent, UnshieldIntent):
        return await _ties(context, intent, linked)
    past = await _past(context, {intent.owner, *linked})
    found = [*_like_amount(intent, past, context.plans.now())]
    if intent.receiver == intent.owner or intent.receiver in linked:
        message = (
            "The receiver is one of your linked wallets. If it is known to be yours, or has dealt "
            "with one that is, the pool hides nothing about this money."
        )
        found.append(warning("privacy_linked", "warn", message))
    if intent.receiver != intent.owner:
        found += await _history(context, intent, past)
    return found


async def _past(context: Context, owners: Collection[str]) -> list[Plan]:
    plans = await context.plans.look(
        lambda store: [plan for owner in sorted(owners) for plan in store.signed(owner, PLANS_READ)]
    )
    return [plan for plan in plans if plan.moved_money]


async def _ties(context: Context, intent: Intent, linked: Collection[str]) -> list[PlanWarning]:
    """Any other plan that pays between a known wallet and an address that was unshielded to."""
    if not (payees := {each for each in intent.payees if not intent.is_own(each)}):
        return []
    shielding = [it.address for it in await context.linked_wallets("starknet")]
    past = (plan.intent for plan in await _past(context, shielding))
    fresh = {
        it.receiver for it in past if isinstance(it, UnshieldIntent) and it.receiver != it.owner
    }
    tied = payees & fresh
    if intent.owner in fresh and payees & set(linked):
        tied.add(intent.owner)
    words = "got money out of the privacy pool. This ties it to another of your wallets, in public."
    return [warning("privacy_linked", "warn", f"{each} {words}") for each in sorted(tied)]


def _like_amount(intent: UnshieldIntent, past: Sequence[Plan], now: int) -> Iterator[PlanWarning]:
    for plan in past:
        for done in plan.successes:
            if not isinstance(plan.intent.leg_of(done.step), ShieldIntent):
                continue
            amount, at = done.step.effects[0].limit, done.block_time or now
            if now - at < SOON_SECONDS and abs(amount - intent.amount) * ALIKE_PARTS <= amount:
                message = (
                    f"You shielded a like amount, {intent.token.show(amount)}, on {timestamp(at)}. "
                    f"{TIES} Another amount, or a longer wait, is harder to match."
                )
                yield warning("privacy_like_amount", "warn", message)
                return


async def _history(
    context: Context, intent: UnshieldIntent, past: Sequence[Plan]
) -> list[PlanWarning]:
    receiver, client = intent.receiver, context.client(intent.to_chain_id)
    chain, head = client.chain, await client.head(receiver)
    (nonce, _), held = await asyncio.gather(
        client.floors(receiver, head), client.balance(receiver, chain.usdc or intent.token)
    )
    paid = [
        (plan, effect)
        for plan in past
        for effect in effects_of(each.step for each in plan.successes)
        if effect.kind == "receive" and effect.party == receiver
    ]
    found = []
    if paid or nonce or held or any(plan.intent.owner == receiver for plan in past):
        message = f"The receiver's address has been used before. {TIES} A new one shows less."
        found.append(warning("privacy_reused", "warn", message))
    coin = f"{chain.native_symbol} for network fees"
    if payer := next((plan.intent.owner for plan, it in paid if it.token.is_native), None):
        message = f"Your wallet {payer} has sent the receiver money for network fees. {TIES}"
    elif head.native_balance:
        message = f"The receiver has {coin}. If a known wallet of yours sent it, that ties the two."
    else:
        message = (
            f"The receiver has no {coin}, and needs some to move this USDC on. Sending it from a "
            "known wallet of yours would tie the two together, in public."
        )
    return [
        *found,
        warning("privacy_gas", "warn" if payer or head.native_balance else "info", message),
    ]
