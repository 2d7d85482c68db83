"""Polymarket: orders and relayed batches that the owner signs as typed data."""

from planner.registry import VenueSpec

SPEC = VenueSpec(
    name="polymarket",
    kind="signatures",
    factory=f"{__name__}.venue:create",
    probes=f"{__name__}.probes:probes",
    opt_in=True,
    trap=f"{__name__}.traps:trap",
    read_tools=f"{__name__}.tools.reads:register",
    write_tools=f"{__name__}.tools.plans:register",
)
