"""The intents that a stored plan can hold, told apart by their action."""

from typing import Annotated

from pydantic import Field

from planner.core.intents.cash_out import CashOutIntent
from planner.core.intents.market import AnyMarketIntent
from planner.core.intents.vault import ClaimIntent, RevokeIntent, VaultIntent

AnyIntent = Annotated[
    VaultIntent | ClaimIntent | RevokeIntent | CashOutIntent | AnyMarketIntent,
    Field(discriminator="action"),
]
