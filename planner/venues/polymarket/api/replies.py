"""The odd types in Polymarket's replies, made regular at the edge."""

from collections.abc import Iterable
from contextlib import suppress
from decimal import Decimal, DecimalException
from typing import Annotated, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    Field,
    StringConstraints,
    ValidationError,
    model_validator,
)
from pydantic_core import from_json

from planner.text import clean
from planner.venues.polymarket.markets import ONE

LARGEST = Decimal(10**15)


class Row(BaseModel):
    """An entry of a list. Polymarket writes a missing field as null or leaves it out, alike."""

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, entry: object) -> object:
        if isinstance(entry, dict):
            return {name: value for name, value in entry.items() if value is not None}
        return entry


R = TypeVar("R", bound=Row)
# A page's entries, before each is read by itself.
Entries = list[dict[str, object]]


def readable(shape: type[R], entries: Iterable[object]) -> list[R]:
    """One odd entry does not hide the rest. A caller that needs them all must count them."""
    rows = []
    for entry in entries:
        with suppress(ValidationError):
            rows.append(shape.model_validate(entry))
    return rows


def _millionths(value: object) -> int:
    """From a JSON number or a string, of which an empty one is nothing."""
    try:
        number = Decimal(str(value) or 0)
        if abs(number) < LARGEST:
            return int(number * ONE)
    except DecimalException:
        pass
    raise ValueError("not a number")


def _unquoted(value: object) -> object:
    return from_json(value) if isinstance(value, str) else value


Signed = Annotated[int, BeforeValidator(_millionths)]
Millionths = Annotated[Signed, Field(ge=0)]
# A list that may arrive as JSON inside a string.
Unquoted = BeforeValidator(_unquoted)
TokenId = Annotated[str, StringConstraints(pattern=r"^[0-9]{1,78}$")]
Name = Annotated[str, AfterValidator(lambda text: clean(text, 40))]
Sentence = Annotated[str, AfterValidator(lambda text: clean(text, 200))]
# It goes into a path or a header.
# Not \w, which takes in all of Unicode: repeated 200 times, that compiles to 19 MiB.
Handle = Annotated[str, StringConstraints(pattern=r"^[0-9A-Za-z_=+/-]{1,200}$")]
