"""The venues that exist. Each describes itself in its package's `SPEC`."""

from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pkgutil import resolve_name
from typing import Any, Literal

# An unlisted vault goes to the first of these that knows it.
BUILT_IN = (
    "autopools",
    "erc4626",
    "cctp",
    "polymarket",
)

Kind = Literal["vaults", "relay", "signatures"]
Hook = Literal["probes", "trap", "read_tools", "write_tools"]


@dataclass(frozen=True)
class VenueSpec:
    """Code is named as "module:function", so that reading the settings loads no venue."""

    name: str
    # Whether it is a `VaultVenue`, a `RelayTracker` or a `SignatureSubmitter`.
    kind: Kind
    # (Context) -> the venue.
    factory: str
    # (Site) -> the probes of `wetink check`.
    probes: str
    # Off until the `venues` setting names it, and always on an anonymous server.
    opt_in: bool = False
    # async (Context, Node, Intent) -> why the intent's receiver must not be paid, or None.
    trap: str | None = None
    # (StrictServer, ToolContext) -> None. The second is called only in write mode.
    read_tools: str | None = None
    write_tools: str | None = None


@cache
def specs() -> tuple[VenueSpec, ...]:
    return tuple(import_module(f"planner.venues.{name}").SPEC for name in BUILT_IN)


def names(kind: Kind | None = None) -> list[str]:
    return [spec.name for spec in specs() if kind in (None, spec.kind)]


def opt_in_names() -> list[str]:
    return [spec.name for spec in specs() if spec.opt_in]


def factories(kind: Kind) -> dict[str, Any]:
    return {spec.name: resolve_name(spec.factory) for spec in specs() if spec.kind == kind}


def hooks(hook: Hook) -> dict[str, Any]:
    """That function of each venue that has it, by the venue's name."""
    return {spec.name: resolve_name(path) for spec in specs() if (path := getattr(spec, hook))}
