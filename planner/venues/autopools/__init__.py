"""Auto Finance (Tokemak) Autopools."""

from planner.registry import VenueSpec

SPEC = VenueSpec(
    name="autopools",
    title="Autopools",
    factory=f"{__name__}.venue:create",
    probes=f"{__name__}.probes:probes",
    has_vaults=True,
    trap=f"{__name__}.traps:trap",
)
