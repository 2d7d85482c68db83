"""Writes the signing page's requests and answers as TypeScript types, for `tsc` to check it by."""

import json
from pathlib import Path
from typing import Any
from unittest.mock import Mock

from fastapi.openapi.utils import get_openapi

from webapp.groups import groups_router
from webapp.signing import signing_router

Schema = dict[str, Any]

TARGET = Path(__file__).parents[1] / "types" / "generated" / "signing.d.ts"
PLAIN = {
    "string": "string",
    "integer": "number",
    "number": "number",
    "boolean": "boolean",
    "null": "null",
}


def typescript(schema: Schema | bool) -> str:
    """A form that it does not know is an error, so that no field goes unchecked by accident."""
    match schema:
        case True:
            return "unknown"
        case {"$ref": reference}:
            return reference.rpartition("/")[2]
        case {"const": value}:
            return json.dumps(value)
        case {"enum": values}:
            return " | ".join(map(json.dumps, values))
        case {"anyOf": choices}:
            return " | ".join(map(typescript, choices))
        case {"prefixItems": items}:
            return f"[{', '.join(map(typescript, items))}]"
        case {"items": item}:
            return f"Array<{typescript(item)}>"
        case {"properties": fields}:
            required = schema.get("required", ())
            lines = [
                f"  {json.dumps(name)}{'' if name in required else '?'}: {typescript(field)};\n"
                for name, field in fields.items()
            ]
            return "{\n" + "".join(lines) + "}"
        case {"additionalProperties": value}:
            return f"Record<string, {typescript(value)}>"
        case {"type": kind} if kind in PLAIN:
            return PLAIN[kind]
    raise ValueError(f"No TypeScript type is known for {schema}.")


def declarations() -> str:
    # The routes are described and never called, so they need nothing behind them.
    routes = signing_router(Mock(), Mock(), Mock()).routes + groups_router(Mock(), Mock()).routes
    api = get_openapi(title="", version="0", routes=routes)
    models = api["components"]["schemas"]
    # FastAPI's own refusals, which the app replaces.
    del models["HTTPValidationError"], models["ValidationError"]
    lines = ["// Written by scripts/page_types.py.", "type Routes = {"]
    for path, methods in api["paths"].items():
        body, answer = (
            typescript(part["content"]["application/json"]["schema"])
            for part in (methods["post"]["requestBody"], methods["post"]["responses"]["200"])
        )
        lines.append(f'  "{path}": {{ body: {body}; answer: {answer} }};')
    lines += ["};", *(f"type {name} = {typescript(model)};" for name, model in models.items())]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    TARGET.parent.mkdir(exist_ok=True)
    TARGET.write_text(declarations(), "utf-8")
