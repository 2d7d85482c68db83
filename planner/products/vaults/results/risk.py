"""A vault's risks, as facts with their sources. A percentage is a decimal string."""

from typing import Annotated, Generic, Literal, TypeVar

from pydantic import BaseModel, Field

from planner.toolkit.common import Amount

T = TypeVar("T")

Remark = Annotated[str | None, Field(exclude_if=lambda text: text is None)]


class Fact(BaseModel, Generic[T]):
    value: T | None
    source: Remark = None
    note: Remark = None
    # Why the value is None.
    reason: Remark = None
    # The reason is a node's or a service's failure, in words that are not for a page.
    failed: bool = Field(default=False, exclude=True)


class Fees(BaseModel):
    # Of the gains, and of the assets each year.
    performance_percent: str
    management_percent: str


class ControllerResult(BaseModel):
    role: str
    address: str
    # None when the node would not say.
    held_by: Literal["single_key", "multisig", "contract"] | None
    # How many must sign, where that is known.
    signatures: int | None


class Age(BaseModel):
    created: str
    days: int


class Fall(BaseModel):
    percent: str
    # The dates of the high and of the low after it. None if it never fell.
    high_on: str | None
    low_on: str | None
    # How far back the prices go, and how many there are.
    over_days: int
    prices: int


class Cash(BaseModel):
    amount: Amount
    # Of the vault's size.
    percent: str | None


class WarningResult(BaseModel):
    level: Literal["red", "yellow"]
    text: str


class Risk(BaseModel):
    kind: str | None
    controllers: Fact[list[ControllerResult]]
    timelock_seconds: Fact[int]
    fees: Fact[Fees]
    size: Fact[Amount]
    age: Fact[Age]
    worst_fall: Fact[Fall]
    can_leave_now: Fact[Cash]
    # None when no wallet is linked.
    wallet_can_withdraw: Fact[Amount] | None
    bad_debt: Fact[Amount]
    makers_warnings: Fact[list[WarningResult]]
