"""The bridge's key of a chain's table."""

from pydantic import Field, StrictInt

from planner.values import Frozen


class Cctp(Frozen):
    """A chain's place in Circle's bridge. The times are typical, for a burn on this chain."""

    # Not the chain id, and Ethereum's is 0.
    domain: StrictInt = Field(ge=0, lt=2**32)
    standard_seconds: StrictInt = Field(ge=0)
    # None where Fast transfers are not offered.
    fast_seconds: StrictInt | None = Field(default=None, ge=0)


class Chain(Frozen):
    cctp: Cctp | None = None


def cctp_of(chain: Frozen) -> Cctp | None:
    assert isinstance(chain, Chain)
    return chain.cctp
