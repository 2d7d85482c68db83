"""This venue's keys of the config file, and its fields of shared results.

Each model adds to the shared one of its name.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from ipaddress import ip_address
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, HttpUrl, StrictInt

from planner.config.catalog import Address
from planner.config.policy_values import Usd, lower
from planner.errors import WetinkError
from planner.values import Frozen
from planner.venues.x402.results import PurchaseReport, PurchaseStatus

SOURCES = "x402_sources"
PROFILES: dict[str, dict[str, Any]] = {
    "default": {"purchase_budget_usd": 5},
    "agent": {"purchase_budget_usd": 5},
    "user": {"purchase_budget_usd": 5},
    "conservative": {"purchase_budget_usd": 1},
}


def _name(typed: str) -> str:
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,23}", typed):
        raise ValueError("name a source with up to 24 lower-case letters, digits, _ and -")
    return typed


def _encrypted(url: HttpUrl) -> HttpUrl:
    local = url.host == "localhost"
    with suppress(ValueError):
        local = local or ip_address((url.host or "").strip("[]")).is_loopback
    if url.scheme != "https" and not local:
        raise ValueError("use https, or anyone on the way could read the query and the payment")
    return url


class Source(Frozen):
    # It may hold a key, so only its host is ever shown, or copied into a plan.
    url: Annotated[HttpUrl, AfterValidator(_encrypted)] = Field(repr=False)
    price_cap_usd: Usd = Field(gt=0)
    network: StrictInt | str
    payee: Address
    # The query is one parameter of the URL, or the one field of a JSON body.
    method: Annotated[Literal["get", "post"], BeforeValidator(lower)] = "get"
    query_field: str = Field(default="query", min_length=1, max_length=64)
    description: str = Field(default="", max_length=300)
    # How much of an answer the agent is given.
    reply_bytes: StrictInt = Field(default=6000, ge=100, le=100_000)

    @property
    def host(self) -> str:
        return self.url.host or ""


class Options(Frozen):
    x402_sources: dict[Annotated[str, AfterValidator(_name)], Source] = Field(default_factory=dict)


class Policy(Frozen):
    purchase_budget_usd: Usd | None = None


class Limits(BaseModel):
    purchase_budget_usd: str | None


class PolicyStatus(BaseModel):
    purchases: PurchaseStatus | None = Field(default=None, exclude_if=lambda it: it is None)


class PlanReport(BaseModel):
    purchase: PurchaseReport | None = Field(default=None, exclude_if=lambda it: it is None)


def faults(
    options: Options, find_chain: Callable[[int | str], object]
) -> Iterator[tuple[tuple[str, ...], str]]:
    for name, source in options.x402_sources.items():
        try:
            find_chain(source.network)
        except WetinkError as error:
            yield (SOURCES, name, "network"), f"there is no such chain. {error.hint}"
