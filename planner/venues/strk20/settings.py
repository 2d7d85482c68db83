"""This venue's key of the policy. It is left out of the shared tools' schemas."""

from typing import Any

from pydantic import BaseModel, Field
from pydantic.json_schema import SkipJsonSchema

from planner.config.policy_values import Usd
from planner.values import Frozen

PROFILES: dict[str, dict[str, Any]] = {
    name: {"privacy_cap_usd": 100} for name in ("default", "agent", "user", "conservative")
}


class Policy(Frozen):
    privacy_cap_usd: Usd | None = None


class Limits(BaseModel):
    privacy_cap_usd: SkipJsonSchema[str | None] = Field(
        default=None, exclude_if=lambda it: it is None
    )
