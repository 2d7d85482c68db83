"""Aave V3: supplying to its reserves and withdrawing from them. Each aToken is a vault."""

from planner.registry import VenueSpec

SPEC = VenueSpec(
    name="aave",
    title="Aave",
    factory=f"{__name__}.venue:create",
    probes=f"{__name__}.probes:probes",
    has_vaults=True,
    shares_back_loans=True,
)
