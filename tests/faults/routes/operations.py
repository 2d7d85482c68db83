"""Each route and tool of an app as a schemathesis operation, and how a body is sent to it."""

import json
from urllib.parse import quote, urlencode

import schemathesis
from fastapi.routing import iter_route_contexts
from mcp.server.auth.handlers.authorize import AuthorizationRequest
from mcp.server.auth.handlers.revoke import RevocationRequest
from mcp.server.auth.handlers.token import AuthorizationCodeRequest, RefreshTokenRequest
from mcp.shared.auth import OAuthClientMetadata
from mcp.types import JSONRPCRequest

from sandbox.relay import WalletRequest
from sandbox.solana.relay import Signed
from scripts.freeze_release.surface import openapi
from webapp.guard import AUTHORIZE, FORM, JSON, MCP, OAUTH_BODIES, REGISTER, REVOKE, TOKEN

TOOL = f"{MCP}/"
# These read the request themselves, so FastAPI does not know what they take.
READ_BY_HAND = {
    MCP: [JSONRPCRequest],
    REGISTER: [OAuthClientMetadata],
    AUTHORIZE: [AuthorizationRequest],
    TOKEN: [AuthorizationCodeRequest, RefreshTokenRequest],
    REVOKE: [RevocationRequest],
    "/sandbox/rpc": [WalletRequest],
    "/sandbox/solana": [Signed],
}


def routes_of(app):
    """From the router itself, which also has those that the OpenAPI document leaves out."""
    for route in iter_route_contexts(app.routes):
        yield from ((method, route.path) for method in sorted(route.methods or ["GET"]))


def operations(app, tools):
    """Each with the names of its body's fields."""
    document = openapi(app)
    schemas, paths = document["components"]["schemas"], {}

    def taking(schema):
        body = {"required": True, "content": {JSON: {"schema": schema}}}
        return {"requestBody": body, "responses": {}}

    for method, path in routes_of(app):
        described = document["paths"].get(path, {}).get(method.lower(), {"responses": {}})
        if models := READ_BY_HAND.get(path):
            shapes = [
                it.model_json_schema(ref_template="#/components/schemas/{model}") for it in models
            ]
            for shape in shapes:
                schemas |= shape.pop("$defs", {})
            fields = {name: it for shape in shapes for name, it in shape["properties"].items()}
            described = taking(shapes[0] | {"properties": fields})
        assert method != "POST" or "requestBody" in described, f"Add {path} to READ_BY_HAND."
        paths.setdefault(path, {})[method.lower()] = described
    paths |= {TOOL + tool.name: {"post": taking(tool.input_schema)} for tool in tools}

    for found in schemathesis.openapi.from_dict(document | {"paths": paths}).get_all_operations():
        operation = found.ok()
        body = paths[operation.path][operation.method].get("requestBody")
        schema = body["content"][JSON]["schema"] if body else {}
        schema = schemas.get(schema.get("$ref", "").rpartition("/")[2], schema)
        yield operation, list(schema.get("properties", ()))


async def send(http, operation, body):
    """A GET's body is its query, or if it is text, the rest of its path. Bytes go as they are."""
    method, path = operation.method.upper(), operation.path
    if path.startswith(TOOL):
        if isinstance(body, dict) and "await" in path:
            body = body | {"wait_seconds": 0}
        call = {"name": path.removeprefix(TOOL), "arguments": body}
        path, body = MCP, {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}
    if method != "POST":
        # httpx refuses a longer URL, as a server would.
        rest = f"/{quote(_encoded(body))}" if isinstance(body, str) else f"?{_form(body)}"
        return await http.request(method, path + rest[:16_000])
    kind = OAUTH_BODIES.get(path, JSON)
    if not isinstance(body, bytes):
        body = _form(body) if kind == FORM else json.dumps(body, default=repr)
    return await http.post(path, content=body, headers={"content-type": kind})


def _form(body):
    fields = body.items() if isinstance(body, dict) else [(body, "")]
    return urlencode([(_encoded(name), _encoded(it)) for name, it in fields if it is not None])


def _encoded(value):
    return value if isinstance(value, bytes) else str(value).encode("utf-8", "surrogatepass")
