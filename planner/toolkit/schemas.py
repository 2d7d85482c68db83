"""A tool's schemas as clients are shown them. Pydantic's own decide what a call may hold."""

from typing import Any

Schema = dict[str, Any]

# An earlier type can spell whatever a later one can: "8453" is a chain, and ["0x…"] one hash.
WIDEST_FIRST = ("array", "object", "string", "number", "integer", "boolean", "null")
ERROR: Schema = {
    "title": "Error",
    "type": "object",
    "properties": {name: {"type": "string"} for name in ("code", "message", "hint")},
    "required": ["code", "message", "hint"],
}


def with_plain_types(arguments: Schema) -> Schema:
    """Gemini refuses a whole tool list over one union, reference or `const`."""
    return _plain(arguments, arguments.get("$defs", {}))


def admitting_errors(result: Schema) -> Schema:
    """The TypeScript SDK holds an error to the output schema too, and drops one that fails it."""
    success = {key: value for key, value in result.items() if key != "$defs"}
    shared = {"$defs": result["$defs"]} if "$defs" in result else {}
    return shared | {"type": "object", "anyOf": [success, ERROR]}


def _plain(schema: Schema, defined: dict[str, Schema]) -> Schema:
    plain = {key: value for key, value in schema.items() if key != "$defs" and value is not None}
    if reference := plain.pop("$ref", None):
        return _plain(defined[reference.rpartition("/")[2]] | plain, defined)
    if union := plain.pop("anyOf", None):
        forms = [_plain(form, defined) for form in union]
        return min(forms, key=lambda form: WIDEST_FIRST.index(form["type"])) | plain
    if "const" in plain:
        plain["enum"] = [plain.pop("const")]
    if "items" in plain:
        plain["items"] = _plain(plain["items"], defined)
    if fields := plain.get("properties"):
        plain["properties"] = {name: _plain(field, defined) for name, field in fields.items()}
    return plain
