"""Auto Finance (Tokemak) Autopools."""

from planner.registry import VenueSpec

SPEC = VenueSpec(
    name="autopools",
    kind="vaults",
    factory=f"{__name__}.venue:create",
    probes=f"{__name__}.probes:probes",
    trap=f"{__name__}.traps:trap",
)
