"""Uniswap V3, quoted from its own contracts, with no key and no quote service."""

from planner.registry import VenueSpec

SPEC = VenueSpec(
    name="uniswap",
    title="Uniswap",
    factory=f"{__name__}.venue:create",
    probes=f"{__name__}.probes:probes",
    hops=f"{__name__}.hops:hops",
)
