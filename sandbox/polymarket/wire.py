"""Requests, refusals and the field types that the stand-in APIs share."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass
from email.message import Message
from http import HTTPStatus
from typing import Annotated, Any

from eth_utils.address import to_checksum_address
from pydantic import AfterValidator, Field

Address = Annotated[str, Field(pattern=r"^0x[0-9a-fA-F]{40}$"), AfterValidator(to_checksum_address)]
Digits = Annotated[str, Field(pattern=r"^[0-9]{1,78}$")]
Hex = Annotated[str, Field(pattern=r"^0x([0-9a-fA-F]{2})*$")]
Word = Annotated[str, Field(pattern=r"^0x[0-9a-fA-F]{64}$")]


class ApiError(Exception):
    def __init__(
        self, status: int, message: str, *, retry_after: int | None = None, as_page: bool = False
    ) -> None:
        super().__init__(message)
        self.status, self.retry_after = status, retry_after
        # A gateway answers in HTML.
        self.as_page = as_page or status == HTTPStatus.GATEWAY_TIMEOUT


class HangUpError(Exception):
    """The connection is closed with no reply."""


@dataclass(frozen=True)
class Request:
    method: str
    # Under the service's base URL, without the query.
    path: str
    query: dict[str, list[str]]
    headers: Message
    body: bytes

    def get(self, name: str, default: str = "") -> str:
        return self.query.get(name, [default])[0]

    def need(self, name: str) -> str:
        if name not in self.query:
            raise ApiError(400, f"{name} is required")
        return self.get(name)

    def one_of(self, name: str, *choices: str) -> str:
        """The first is the default."""
        if (value := self.get(name, choices[0])) not in choices:
            raise ApiError(400, f"invalid {name}")
        return value

    def allows(self, name: str, *values: object) -> bool:
        """Whether a filter is absent, or names one of these values."""
        wanted = {each.lower() for each in self.query.get(name, [])}
        return not wanted or any(str(value).lower() in wanted for value in values)

    def header(self, name: str) -> str:
        return self.headers.get(name, "")


def page(rows: Sequence[Any], cursor: str, size: int) -> tuple[list[Any], str | None]:
    """The rows at a cursor, and the next cursor if there are more."""
    start = int(base64.b64decode(cursor, validate=True)) if cursor else 0
    if start < 0 or size < 1:
        raise ApiError(400, "invalid cursor or limit")
    end = start + size
    following = base64.b64encode(str(end).encode()).decode() if end < len(rows) else None
    return list(rows[start:end]), following


def unhex(data: str) -> bytes:
    return bytes.fromhex(data.removeprefix("0x"))
