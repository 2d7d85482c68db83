"""Circle's USDC bridge, CCTP V2, with its forwarding service."""

from planner.registry import VenueSpec

SPEC = VenueSpec(
    name="cctp",
    title="Circle",
    factory=f"{__name__}.venue:create",
    probes=f"{__name__}.probes:probes",
    also_probes=("solana", "starknet"),
    settings=f"{__name__}.settings",
    trap=f"{__name__}.traps:trap",
    hops=f"{__name__}.hops:hops",
)
