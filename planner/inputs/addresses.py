"""Addresses of any chain family: any honest spelling in, the family's own out."""

from planner import registry
from planner.errors import WetinkError
from planner.registry import EVM
from planner.text import quoted


def family_of(typed: str) -> str:
    """By its form. What is no family's is taken for a faulty EVM address."""
    text, families = typed.strip(), registry.families().items()
    return next((name for name, it in families if it.module("parse").is_address(text)), EVM)


def parse_address(typed: str, family: str = EVM) -> str:
    text, spec = typed.strip(), registry.families()[family]
    try:
        address: str = spec.module("parse").parse_address(text)
    except ValueError as error:
        cause, other = str(error), registry.families()[family_of(text)]
        hint = "Copy the whole address again from its source. Do not repair it by hand."
        if other is not spec and other.module("parse").is_address(text):
            form = f"{other.title}'s form" + f" or is {other.same_form}" * bool(other.same_form)
            cause = f"it is in {form}, and this must be in {spec.title}'s"
            hint = "Ask the user whether they meant another chain, or another address."
        elif "…" in text or ".." in text:
            cause = "it is shortened"
        message = f"The address {quoted(text)} is refused: {cause}."
        raise WetinkError("invalid_address", message, hint) from None
    return address


def parse_any_address(typed: str) -> str:
    return parse_address(typed, family_of(typed))


def looks_like_address(typed: str) -> bool:
    bare = typed.strip().rpartition(":")[2]
    return (bare.lower().startswith("0x") or family_of(bare) != EVM) and not is_ens_name(typed)


def is_ens_name(typed: str) -> bool:
    labels = typed.strip().split(".")
    return len(labels) > 1 and all(labels)
