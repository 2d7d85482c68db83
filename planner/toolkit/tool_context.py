"""What every tool module shares: its collaborators, argument types and annotations."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Annotated

from mcp.types import ToolAnnotations
from pydantic import Field, StrictFloat, StrictInt

from planner.context import Context
from planner.lifecycle.follow import LONGEST_WAIT_SECONDS, Follower
from planner.toolkit.page_origin import PageOrigin

# Strict, or `true` would pass as 1 and a long integer would be rounded.
TypedAmount = str | StrictInt | StrictFloat
TypedChain = str | StrictInt

ChainArg = Annotated[TypedChain, Field(description='Name or id, such as "base" or "8453"')]
AnyChainArg = Annotated[TypedChain | None, Field(description="Name or id. Default: every chain")]
PlanIdArg = Annotated[str, Field(description="From a prepare tool or list_plans")]
WaitArg = Annotated[float, Field(ge=0, description="Seconds to wait; it ends within 45")]
DEFAULT_WAIT = LONGEST_WAIT_SECONDS - 3

READS_CHAIN = ToolAnnotations(read_only_hint=True, open_world_hint=True)
READS_STORE = ToolAnnotations(read_only_hint=True, open_world_hint=False)


def stores(*, idempotent: bool, chain: bool, destructive: bool = False) -> ToolAnnotations:
    """For a tool that writes to Wetink's own store. None can write to a chain."""
    return ToolAnnotations(
        read_only_hint=False,
        destructive_hint=destructive,
        idempotent_hint=idempotent,
        open_world_hint=chain,
    )


@dataclass(frozen=True)
class ToolContext:
    context: Context
    follower: Follower
    page_origin: Callable[[], Awaitable[PageOrigin]]
