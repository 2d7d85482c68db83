"""Rewards: what each pool owes, and claiming them, in one transaction where the router can.

They are read from the rewarders, since the Lens panics once any pool has an extra rewarder.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from collections.abc import Sequence as Many
from dataclasses import dataclass

from planner.chains.evm.abi.codec import checksum
from planner.chains.evm.rpc.multicall import Read, Readings
from planner.chains.evm.rpc.speculative_reads import ReadSet
from planner.config.catalog import Chain
from planner.core.build import Build, Terms
from planner.core.effects import receiving, transfer_between
from planner.core.step import Effect, Step
from planner.core.warnings import warning
from planner.products.vaults.intents import ClaimIntent
from planner.products.vaults.interface import Reward
from planner.products.vaults.rules import balance_read
from planner.values import Token
from planner.venues.autopools import abi
from planner.venues.autopools.build import router_step
from planner.venues.autopools.direct import rewarder_step
from planner.venues.autopools.layout import Layout, registry
from planner.venues.autopools.sequences import Sequence


@dataclass(frozen=True)
class Due:
    layout: Layout
    # The rewarder that holds the stake, and the one that pays: itself, or an extra one of its.
    rewarder: str
    payer: str
    reward: Reward


def reward_reads(
    look: ReadSet, layout: Layout, holder: str
) -> list[tuple[str, Token | None, Read]]:
    """For each rewarder, its own reward and then each extra one."""
    look(Read(registry(look), abi.TOKE))
    found = [
        (rewarder, look.token(look(Read(it, abi.REWARD_TOKEN))), Read(it, abi.EARNED, (holder,)))
        for rewarder in layout.rewarders
        for it in (rewarder, *map(checksum, look(Read(rewarder, abi.EXTRA_REWARDS)) or ()))
    ]
    for *_, earned in found:
        look.want(earned, Read(earned.to, abi.LOCK_DURATION))
    return found


def balance_reads(look: ReadSet, layout: Layout, holder: str) -> dict[Token, Read]:
    """For what has been claimed, and lies in the wallet."""
    paid = (token for _, token, _ in reward_reads(look, layout, holder))
    return {token: balance_read(token.address, holder) for token in paid if token}


def dues(look: ReadSet, layout: Layout, holder: str, readings: Readings) -> list[Due] | None:
    if any(readings.get(Read(each, abi.EXTRA_REWARDS)) is None for each in layout.rewarders):
        return None
    toke, found = readings.get(Read(registry(look), abi.TOKE)), []
    for rewarder, token, earned in reward_reads(look, layout, holder):
        if token is None or (amount := readings.get(earned)) is None:
            return None
        # Any rewarder can have a lock set, but it holds TOKE alone.
        has_lock = bool(readings.get(Read(earned.to, abi.LOCK_DURATION)))
        reward = Reward(token, amount, locked=has_lock and toke in (None, token.address))
        found.append(Due(layout, rewarder, earned.to, reward))
    return [due for due in found if due.reward.amount]


def totals(owed: Iterable[Due]) -> tuple[Reward, ...]:
    sums: Counter[tuple[Token, bool]] = Counter()
    for reward in (due.reward for due in owed):
        sums[reward.token, reward.locked] += reward.amount
    return tuple(Reward(token, amount, locked) for (token, locked), amount in sums.items())


def build_claim(
    chain: Chain, owed: Many[Due], intent: ClaimIntent, done: Collection[str], terms: Terms
) -> Build:
    """`done` holds the ids of the settled steps, whose rewards have begun to grow again."""
    locked = [due for due in owed if due.reward.locked]
    payable = [due for due in owed if not due.reward.locked]
    warnings = dict.fromkeys(
        warning(
            "rewards_locked",
            "warn",
            f"Claiming the {due.reward.token.symbol} of {due.layout.share.symbol} may lock it up "
            "instead of paying it, so it is left out.",
        )
        for due in locked
    )
    locking = {due.rewarder for due in locked}
    routed = [due for due in payable if due.layout.registered and due.rewarder not in locking]
    direct = [due for due in payable if due not in routed]

    steps = list(_direct_steps(chain, direct, locking, intent.owner, terms))
    if routed:
        steps.insert(0, _routed_step(chain, routed, intent, terms, alone=not (steps or done)))
    if not (steps := [step for step in steps if step.id not in done]):
        nothing = warning("nothing_to_claim", "halt", "There are no rewards to be paid out.")
        return Build(summary=f"Claim rewards on {chain.name}.", warnings=(nothing, *warnings))
    amounts = " and ".join(each.token.show(each.amount) for each in totals(payable))
    pools = ", ".join(dict.fromkeys(due.layout.share.symbol for due in payable))
    return Build(
        summary=f"Claim about {amounts} from {pools} on {chain.name}.",
        steps=tuple(steps),
        warnings=tuple(warnings),
    )


def _routed_step(
    chain: Chain, owed: Many[Due], intent: ClaimIntent, terms: Terms, *, alone: bool
) -> Step:
    owner, stakes = intent.owner, dict.fromkeys((due.layout, due.rewarder) for due in owed)
    if alone:
        effects = [_payment(reward, owner, terms) for reward in totals(owed)]
    else:
        effects = [_payment(due.reward, owner, terms, due.payer) for due in owed]
    calls = [abi.CLAIM.encode(layout.pool, rewarder, owner) for layout, rewarder in stakes]
    layouts = [layout for layout, _ in stakes]
    return router_step(chain, layouts, "claim", owner, Sequence(calls, effects), terms.deadline)


def _direct_steps(
    chain: Chain, owed: Many[Due], locking: Collection[str], owner: str, terms: Terms
) -> Iterator[Step]:
    """A rewarder pays its extra rewards along with its own, unless one of them all is locked."""
    calls: dict[str, list[Due]] = {}
    for due in owed:
        calls.setdefault(due.payer if due.rewarder in locking else due.rewarder, []).append(due)
    for to, paid in sorted(calls.items()):
        if to == paid[0].rewarder:
            data = abi.GET_REWARD.encode(owner, owner, to not in locking)
        else:
            data = abi.GET_EXTRA_REWARD.encode(owner, owner)
        effects = [_payment(due.reward, owner, terms, due.payer) for due in paid]
        yield rewarder_step(chain, f"claim_{to}", paid[0].layout.share, to, data, effects)


def _payment(reward: Reward, owner: str, terms: Terms, payer: str | None = None) -> Effect:
    """Rewards only grow, but no contract promises that."""
    token, amount = reward.token, reward.amount
    its = (
        {"origin": payer, "witness": transfer_between(token.address, payer, owner)} if payer else {}
    )
    effect = receiving(token, owner, amount, amount, enforced=False, **its)
    return effect.model_copy(update={"limit": max(amount, terms.agreed.get(effect.key, 0))})
