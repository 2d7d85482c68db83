"""The small values that every layer shares."""

from decimal import Decimal
from functools import cache
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    TypeAdapter,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
)
from pydantic.alias_generators import to_camel

from planner.text import rounded

ZERO_ADDRESS = "0x" + "00" * 20
MAX_UINT256 = 2**256 - 1
BPS = 10_000
MOST_EXPONENT = 400


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Record(BaseModel):
    """What a node or a service returns. Fields that we do not read are dropped."""

    # A process reads few kinds of these, so each validator is built at its first use.
    model_config = ConfigDict(
        frozen=True, alias_generator=to_camel, populate_by_name=True, defer_build=True
    )


def _or_none(value: object, validate: ValidatorFunctionWrapHandler) -> object:
    try:
        return validate(value)
    except ValidationError:
        return None


# For a field that can be unknown, and so is not worth losing its record over.
OrNone = WrapValidator(_or_none)


def _within_reach(number: Decimal) -> Decimal:
    if abs(number.adjusted()) > MOST_EXPONENT:
        raise ValueError("its exponent is too large")
    return number


# A service's number. "1e-999999999" is between 0 and 1, and takes hours to make a fraction of.
ServiceDecimal = Annotated[Decimal, AfterValidator(_within_reach)]


@cache
def adapter(shape: Any) -> TypeAdapter[Any]:
    return TypeAdapter(shape)


class Token(Frozen):
    address: str
    symbol: str
    decimals: int
    # Which of an ERC-1155 ledger's tokens it is, in decimal.
    id: str | None = None

    @property
    def key(self) -> str:
        return self.address if self.id is None else f"{self.address}/{self.id}"

    @property
    def is_native(self) -> bool:
        """The chain's own coin."""
        return self.address == ZERO_ADDRESS

    def show(self, raw: int, *, up: bool = False) -> str:
        return f"{rounded(raw, self.decimals, up=up)} {self.symbol}"


class Grant(Frozen):
    """A token and someone who may have an allowance of it."""

    token: Token
    spender: str
    spender_name: str | None = None


class Call(Frozen):
    """What a wallet is asked to send. `data` is lower-case hex."""

    to: str
    data: str
    value: int = 0

    def as_rpc(self, sender: str) -> dict[str, str]:
        return {"from": sender, "to": self.to, "data": self.data, "value": hex(self.value)}


def less(amount: int, bps: int) -> int:
    return amount * (BPS - bps) // BPS


def more(amount: int, bps: int) -> int:
    return amount * (BPS + bps) // BPS
