"""This venue's key of the policy, and its fields of shared results.

Each model adds to the shared one of its name. The fields are left out of the shared tools' schemas,
which are the same whether or not this venue is on.
"""

import re
from fractions import Fraction
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, Field
from pydantic.json_schema import SkipJsonSchema

from planner.chains.solana import SPEC as SOLANA
from planner.text import decimal
from planner.values import Frozen


def _lamports(typed: object) -> int:
    if not re.fullmatch(r"[0-9]{1,9}(\.[0-9]{1,9})?", text := str(typed).strip()):
        raise ValueError("write whole SOL, as in 2 or 0.5; false switches a limit off")
    return int(Fraction(text) * 10**SOLANA.coin_decimals)


def _in_sol(lamports: object) -> object:
    return decimal(lamports, SOLANA.coin_decimals) if isinstance(lamports, int) else lamports


class Policy(Frozen):
    vote_cap_sol: Annotated[int, BeforeValidator(_lamports)] | None = None


class Limits(BaseModel):
    vote_cap_sol: SkipJsonSchema[Annotated[str | None, BeforeValidator(_in_sol)]] = Field(
        default=None, exclude_if=lambda it: it is None
    )


class PitchReport(BaseModel):
    stage: Literal["unsigned", "sending", "drafted", "on_chain", "ended"]
    # Where the person publishes the draft, while it lasts.
    link: str | None = None
    link_expires_at: str | None = None
    market: str | None = None


class PlanReport(BaseModel):
    pitch: SkipJsonSchema[PitchReport | None] = Field(
        default=None, exclude_if=lambda it: it is None
    )
