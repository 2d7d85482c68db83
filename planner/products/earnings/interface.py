"""What a venue may add to a statement. One that does not is described by what its plans moved."""

from collections.abc import Collection
from typing import Literal, Protocol, runtime_checkable

from planner.config.catalog import Chain
from planner.core.intent import Intent

RowKind = Literal[
    "opening",
    "deposit",
    "exit",
    "transfer",
    "claim",
    "swap",
    "bridge",
    "payment",
    "trade",
    "gas",
    "unexplained",
]


@runtime_checkable
class InStatements(Protocol):
    def row_kind(self, intent: Intent) -> RowKind:
        """For one of its own intents."""

    def dollar_tokens(self, chain: Chain) -> Collection[str]:
        """The addresses of its own tokens that are pegged to the dollar."""
