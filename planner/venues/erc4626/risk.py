"""What a maker's API adds to the facts that the chain gave. It replaces none of them."""

from dataclasses import replace
from typing import TypeVar

from planner.products.vaults.insights import Unknown
from planner.products.vaults.risk import CHAIN, Known, RiskFacts
from planner.venues.erc4626.makers.records import Entry

T = TypeVar("T")


def with_entry(facts: RiskFacts, entry: Entry | Unknown, source: str) -> RiskFacts:
    def said(value: T | None) -> Known[T] | Unknown:
        if isinstance(entry, Unknown):
            return entry
        return Unknown(f"{source} does not give it.") if value is None else Known(value, source)

    known = Entry(None, None, None) if isinstance(entry, Unknown) else entry
    warnings = said(known.warnings)
    if isinstance(own := facts.warnings, Known):
        warnings = (
            Known([*own.value, *warnings.value], f"{CHAIN} and {source}")
            if isinstance(warnings, Known)
            else replace(own, note=f"Any others from {source} are unknown.")
        )
    return replace(
        facts, created_at=said(known.created_at), warnings=warnings, liquidity=said(known.liquidity)
    )
