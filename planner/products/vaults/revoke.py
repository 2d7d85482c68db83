"""Setting allowances back to zero. It belongs to no venue."""

from collections.abc import Collection, Mapping

from planner.chains.evm.approvals import approve_step
from planner.config.catalog import Chain
from planner.core.build import Build, Terms
from planner.core.effects import show
from planner.core.step import Step
from planner.products.vaults.intents import RevokeIntent
from planner.values import Grant


def build_revoke(
    chain: Chain,
    intent: RevokeIntent,
    allowed: Mapping[Grant, int | None],
    done: Collection[str],
    _terms: Terms,
) -> Build:
    steps = [
        _step(chain, intent.owner, f"revoke_{number}", grant, allowed[grant])
        for number, grant in enumerate(intent.grants, 1)
    ]
    grants = ", ".join(_describe(each, allowed[each]) for each in intent.grants)
    return Build(
        summary=f"Set the allowance to zero on {chain.name}: {grants}.",
        steps=tuple(step for step in steps if step.id not in done),
    )


def _step(chain: Chain, owner: str, step_id: str, grant: Grant, allowed: int | None) -> Step:
    step = approve_step(chain, owner, grant.token, grant.spender, 0)
    effect = step.effects[0].model_copy(update={"available": allowed, "note": grant.spender_name})
    title = f"Revoke {grant.token.symbol}"
    return step.model_copy(
        update={"id": step_id, "is_approval": False, "title": title, "effects": (effect,)}
    )


def _describe(grant: Grant, allowed: int | None) -> str:
    what = grant.token.symbol if allowed is None else show(grant.token, allowed)
    name = f" ({grant.spender_name})" if grant.spender_name else ""
    return f"{what} for {grant.spender}{name}"
