"""How much of the chain's own coin a step moved, on a chain that leaves no log of it."""

from planner.core.effects import Observation
from planner.core.plan import Plan
from planner.core.settlement import Settlement
from planner.values import more

# Further above its quote than this, a rise in the balance is taken to include other money.
SURPLUS_BPS = 100


def exact_amount(seen: Observation) -> int | None:
    """What the logs show, or else the value that the call itself carried."""
    carried = seen.effect.token.is_native and seen.effect.kind == "spend"
    return seen.effect.limit if seen.amount is None and carried else seen.amount


def amount_by_balance(plan: Plan, mined: Settlement, seen: Observation) -> int | None:
    """The rise in the receiver's balance over the block, before gas.

    Other transactions can be in that block, so it is an estimate, and None where it is implausible.
    """
    effect = seen.effect
    if effect.kind != "receive" or seen.balance_before is None or seen.balance_after is None:
        return None
    rise = seen.balance_after - seen.balance_before
    if mined.nonce is not None and effect.party == plan.intent.owner:
        rise += sum(each.gas_paid or 0 for each in plan.settlements if each.hash == mined.hash)
    return rise if effect.limit <= rise <= more(effect.expected, SURPLUS_BPS) else None
