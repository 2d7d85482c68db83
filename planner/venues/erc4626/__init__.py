"""Plain ERC-4626 vaults, called directly."""

from planner.registry import VenueSpec

SPEC = VenueSpec(
    name="erc4626",
    title="ERC-4626",
    factory=f"{__name__}.venue:create",
    probes=f"{__name__}.probes:probes",
    has_vaults=True,
)
