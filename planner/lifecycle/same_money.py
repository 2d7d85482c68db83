"""Whether plans that each pass alone would between them spend more than there is."""

import asyncio
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from planner.context import Context
from planner.core.build import Build
from planner.core.plan import Plan
from planner.core.step import Effect, Step
from planner.errors import WetinkError
from planner.values import Token


@dataclass(frozen=True)
class Holding:
    chain_id: int
    holder: str
    token_key: str


@dataclass(frozen=True)
class Claim:
    plan_id: str
    holding: Holding
    spend: Effect

    @property
    def ledgers(self) -> frozenset[str]:
        """Staked shares and loose ones are kept apart, and a withdrawal can draw on both."""
        return frozenset(self.spend.ledgers or (self.spend.token.address,))


async def refuse_double_spends(
    context: Context, members: Sequence[Plan], ahead: Mapping[str, Build]
) -> None:
    """`ahead` is what each member that can still be signed has left to do, by its id.

    Nothing that one member receives counts for another, since they may be signed in any order.
    """
    claims = [it for plan in members if plan.id in ahead for it in _claims(plan, ahead[plan.id])]
    pools = {(claim.holding, claim.ledgers): claim for claim in claims}
    contested = {}
    for (holding, ledgers), widest in pools.items():
        rivals = [it for it in claims if it.holding == holding and it.ledgers <= ledgers]
        if len({it.plan_id for it in rivals}) > 1:
            contested[widest] = rivals
    owner = members[0].intent.owner
    balances = await asyncio.gather(*(_available(context, owner, it) for it in contested))
    for (widest, rivals), available in zip(contested.items(), balances, strict=True):
        if (needed := sum(it.spend.needed for it in rivals)) > available:
            ids, token = dict.fromkeys(it.plan_id for it in rivals), widest.spend.token
            raise WetinkError(
                "same_money",
                f"{', '.join(ids)} would spend the same money: together they need "
                f"{token.show(needed, up=True)} on "
                f"{context.chain_of(widest.holding.chain_id).name}, and there is "
                f"{token.show(available)} to spend.",
                "No group was made. Leave one out, or prepare them again with smaller amounts.",
            )


def _claims(plan: Plan, build: Build) -> Iterator[Claim]:
    for step in build.actions:
        # What an earlier leg pays out is the wallet's own money only once it has been paid.
        funded = plan.moved_money and step.leg == build.actions[0].leg
        for effect in (each for each in step.effects if not each.private):
            if effect.kind == "spend" and (effect.bounded or funded) and not step.relayed:
                yield Claim(plan.id, _holding(plan, step, effect.token), effect)


def _holding(plan: Plan, step: Step, token: Token) -> Holding:
    return Holding(step.chain_id, step.actor or plan.intent.signer_on(step.chain_id), token.key)


async def _available(context: Context, owner: str, claim: Claim) -> int:
    if claim.spend.available is not None:
        return claim.spend.available
    holding, token = claim.holding, claim.spend.token
    held, in_flight = await asyncio.gather(
        context.client(holding.chain_id).balance(holding.holder, token, sorted(claim.ledgers)),
        context.plans.look(lambda store: store.in_flight(owner)),
    )
    return max(0, held - sum(_committed(plan, holding) for plan in in_flight))


def _committed(plan: Plan, holding: Holding) -> int:
    """What a plan's request that a venue holds, such as a resting order, may still take."""
    left = 0
    for attempt in (each for each in plan.unresolved if each.filing):
        step = attempt.steps[-1]
        fills = (each for each in plan.successes if each.attempt_id == attempt.id)
        amounts = [(effect, effect.limit) for effect in step.effects]
        amounts += [(seen.effect, -(seen.amount or 0)) for it in fills for seen in it.observations]
        left += sum(
            amount
            for effect, amount in amounts
            if effect.kind == "spend" and _holding(plan, step, effect.token) == holding
        )
    return max(0, left)
