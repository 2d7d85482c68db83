"""A call and its result as the docs print them, with `…` wherever something is left out."""

import json
import re
import textwrap
from collections.abc import Sequence
from typing import Any

from scripts.update_docs.stories import Call

WIDTH = 96
LEFT_OUT = "…"
CALLDATA = re.compile(r"(0x[0-9a-f]{8})[0-9a-f]{64,}")


def excerpt(call: Call, paths: Sequence[str]) -> str:
    arguments = ", ".join(f"{name}={_flat(value)}" for name, value in call.arguments.items())
    shown = _laid_out(_picked(call.result, [path.split(".") for path in paths]), "", 0)
    return f"```text\n{call.tool}({arguments})\n{shown}\n```"


def _picked(value: Any, paths: list[list[str]]) -> Any:
    """`steps.to` is that field of every step, and `steps.0.to` of the first. No path is all."""
    paths = [path for path in paths if path]
    if isinstance(value, list):
        if paths and paths[0][0] == "0":
            first = _picked(value[0], [path[1:] for path in paths])
            return [first, ...] if value[1:] else [first]
        return [_picked(item, paths) for item in value]
    if not isinstance(value, dict):
        return value
    if not paths and {"raw", "decimal"} <= value.keys():
        paths = [["decimal"], ["symbol"]]
    wanted = {path[0] for path in paths} or value.keys()
    if missing := wanted - value.keys():
        raise KeyError(f"The docs show {sorted(missing)}, but the result has {list(value)}")
    kept = {
        key: _picked(item, [path[1:] for path in paths if path[0] == key])
        for key, item in value.items()
        if key in wanted
    }
    return kept if len(kept) == len(value) else kept | {...: ...}


def _flat(value: Any) -> str:
    if value is ...:
        return LEFT_OUT
    if isinstance(value, list | dict):
        opening, closing = "[]" if isinstance(value, list) else "{}"
        return opening + ", ".join(label + _flat(item) for label, item in _items(value)) + closing
    return CALLDATA.sub(rf"\1{LEFT_OUT}", json.dumps(value, ensure_ascii=False))


def _laid_out(value: Any, indent: str, label_width: int) -> str:
    flat = _flat(value)
    start, inner = len(indent) + label_width, indent + "  "
    if start + len(flat) <= WIDTH:
        return flat
    if not isinstance(value, list | dict):
        wrapper = textwrap.TextWrapper(
            WIDTH, " " * start, inner, break_long_words=False, break_on_hyphens=False
        )
        return wrapper.fill(flat).lstrip()
    lines = [inner + label + _laid_out(item, inner, len(label)) for label, item in _items(value)]
    body = ",\n".join(lines).replace(f",\n{inner}{LEFT_OUT}", f", {LEFT_OUT}")
    return f"{flat[0]}\n{body}\n{indent}{flat[-1]}"


def _items(value: list[Any] | dict[Any, Any]) -> list[tuple[str, Any]]:
    if isinstance(value, list):
        return [("", item) for item in value]
    return [("" if key is ... else f'"{key}": ', item) for key, item in value.items()]
