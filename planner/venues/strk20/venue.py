"""What the lifecycle asks of the pool. Every process loads this, so it imports little."""

from collections.abc import Mapping, Sequence
from pkgutil import resolve_name
from typing import Any

from planner.config.catalog import Chain
from planner.context import Context
from planner.core.settlement import Settlement
from planner.venues.strk20 import SPEC


class PrivacyPool:
    name = SPEC.name
    errors: Mapping[str, str] = {
        "PAUSED": "the privacy pool was paused",
        "PROOF_EXPIRED": "the wallet's proof had expired",
    }

    def __init__(self, _context: Context) -> None:
        pass

    def read_receipt(
        self, chain: Chain, settlement: Settlement, others: Sequence[Any]
    ) -> Settlement:
        fees = resolve_name(f"{__package__}.pool:fees_in")(chain, others)
        return settlement.model_copy(update={"fees": fees})
