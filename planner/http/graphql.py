"""GraphQL queries that outlive a field. A server refuses a whole query for one that it has removed,
so the query is asked again without it.
"""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any, TypeAlias

import httpx
from pydantic import BaseModel, ValidationError
from pydantic_core import to_json

from planner.config.catalog import ServiceName
from planner.http.services import Services
from planner.values import adapter

# Each field, with any arguments, and the fields that are asked of it.
Fields: TypeAlias = Mapping[str, "Fields"]

NO_SUCH_FIELD = re.compile(r"""Cannot query field ["'](\w+)["']""")
MOST_TRIES = 3


class _Error(BaseModel):
    message: str = ""


class _Reply(BaseModel):
    data: dict[str, Any] | None = None
    errors: list[_Error] | None = None


@dataclass(frozen=True)
class Answer:
    value: Any
    # The fields that the server no longer has.
    dropped: frozenset[str]


def fields(plain: str = "", **nested: Fields) -> dict[str, Fields]:
    return {**{name: {} for name in plain.split()}, **nested}


async def query(
    services: Services, name: ServiceName, shape: object, root: str, wanted: Fields
) -> Answer:
    """`root` is the one field at the top, with its arguments. Its value has the given type."""
    dropped: frozenset[str] = frozenset()
    for _ in range(MOST_TRIES):
        text = _written({root: wanted}, dropped)
        response = await services.send(name, "POST", content=to_json({"query": f"{{ {text} }}"}))
        gone = _refused_fields(response) & set(re.findall(r"\w+", text))
        if not gone or not _written({root: wanted}, dropped | gone):
            break
        dropped |= gone
    reply: _Reply = services.parse(name, _Reply, response)
    try:
        return Answer(adapter(shape).validate_python((reply.data or {}).get(_name(root))), dropped)
    except ValidationError:
        how = "refused the query" if reply.errors else "sent no usable answer"
        raise services.failed(name, f"at {response.url.host} {how}") from None


def _refused_fields(response: httpx.Response) -> set[str]:
    if response.status_code not in (HTTPStatus.OK, HTTPStatus.BAD_REQUEST):
        return set()
    try:
        errors = _Reply.model_validate_json(response.content).errors or ()
    except ValidationError:
        return set()
    return {found[1] for error in errors if (found := NO_SUCH_FIELD.search(error.message))}


def _written(wanted: Fields, dropped: Collection[str]) -> str:
    """A field goes too when nothing is left to ask of it."""
    parts = []
    for field, inner in wanted.items():
        within = _written(inner, dropped)
        if _name(field) not in dropped and (within or not inner):
            parts.append(f"{field} {{ {within} }}" if inner else field)
    return " ".join(parts)


def _name(field: str) -> str:
    return field.partition("(")[0]
