"""An intent cut down to the ceilings that its halts name."""

from collections.abc import Iterable

from planner.core.intents.cash_out import CashOutIntent
from planner.core.intents.stored import AnyIntent
from planner.core.intents.vault import VaultIntent
from planner.core.warnings import PlanWarning
from planner.values import Token


def smaller(
    intent: AnyIntent, warnings: Iterable[PlanWarning]
) -> VaultIntent | CashOutIntent | None:
    """None with no ceiling, with one of nothing, or with one in another token than the amount's."""
    if not isinstance(intent, VaultIntent | CashOutIntent):
        return None
    ceilings = [each.ceiling for each in warnings if each.ceiling]
    most = min((each.amount for each in ceilings if each.token == unit(intent)), default=0)
    if not most:
        return None
    size = {"amount": most, "shares": None}
    if isinstance(intent, VaultIntent):
        return intent.model_copy(update=size)
    leave = intent.exit.model_copy(update=size) if intent.exit else None
    return intent.model_copy(update={"amount": most, "exit": leave})


def unit(intent: VaultIntent | CashOutIntent) -> Token:
    """The token that `intent.amount` counts."""
    if isinstance(intent, CashOutIntent):
        return intent.token
    return intent.paid_in if intent.action == "deposit" else intent.asset
