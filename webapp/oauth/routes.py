"""The OAuth endpoints: the SDK's handlers, and what they leave unchecked.

None allows cross-origin calls, since the guard would refuse a web page at /mcp anyway.
"""

import json
from collections.abc import Callable
from functools import partial
from urllib.parse import parse_qsl, urlsplit

from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.responses import JSONResponse
from fastapi.templating import Jinja2Templates
from mcp.server.auth.handlers.authorize import AuthorizationHandler
from mcp.server.auth.handlers.register import RegistrationHandler
from mcp.server.auth.handlers.revoke import RevocationHandler
from mcp.server.auth.handlers.token import TokenHandler
from mcp.server.auth.middleware.client_auth import ClientAuthenticator
from mcp.server.auth.routes import build_metadata
from mcp.server.auth.settings import ClientRegistrationOptions, RevocationOptions
from pydantic import AnyHttpUrl
from starlette.types import ASGIApp

from planner.context import Context
from planner.text import harmless
from webapp.console_access import Access
from webapp.guard import AUTHORIZE, MCP, REGISTER, REVOKE, TOKEN
from webapp.oauth.bearer import RESOURCE_METADATA, SignedIn
from webapp.oauth.console_apps import apps_router
from webapp.oauth.login import bind_to_browser, login_router
from webapp.oauth.provider import LOGIN, SCOPE, Provider
from webapp.view_models import Json

REGISTERING = ClientRegistrationOptions(enabled=True)


async def add_oauth(app: FastAPI, context: Context, origin: str) -> Callable[[ASGIApp], ASGIApp]:
    """Returns what /mcp must be wrapped in."""
    key = await context.seal_key()
    provider, access = Provider(context.database, key, origin), Access(context, key)
    app.include_router(_metadata_router(provider))
    app.include_router(_endpoints_router(provider, app.state.templates))
    app.include_router(login_router(context, provider, access))
    app.include_router(apps_router(provider.grants, access))
    return partial(SignedIn, context, provider)


def _metadata_router(provider: Provider) -> APIRouter:
    router, origin = APIRouter(), provider.origin
    built = build_metadata(AnyHttpUrl(origin), None, REGISTERING, RevocationOptions(enabled=True))

    @router.get("/.well-known/oauth-authorization-server")
    async def authorization_server() -> Json:
        # Clients compare the issuer as text, so it must not gain a slash.
        return built.model_dump(mode="json", exclude_none=True) | {
            "issuer": origin,
            "scopes_supported": [SCOPE],
            "authorization_response_iss_parameter_supported": True,
        }

    @router.get(RESOURCE_METADATA)
    @router.get(RESOURCE_METADATA + MCP)
    async def protected_resource() -> Json:
        return {
            "resource": provider.resource,
            "resource_name": "Wetink",
            "authorization_servers": [origin],
            "scopes_supported": [SCOPE],
            "bearer_methods_supported": ["header"],
        }

    return router


def _endpoints_router(provider: Provider, templates: Jinja2Templates) -> APIRouter:
    router, clients = APIRouter(), ClientAuthenticator(provider)

    @router.post(REGISTER)
    async def register(request: Request) -> Response:
        return await RegistrationHandler(provider, REGISTERING).handle(request)

    @router.get(AUTHORIZE)
    async def authorize(request: Request) -> Response:
        response = await AuthorizationHandler(provider).handle(request)
        location = response.headers.get("location", "")
        if location.startswith(f"{LOGIN}#"):
            bind_to_browser(response, provider, urlsplit(location).fragment)
            return response
        # Anyone can register any address, so following an error to it would be an open redirect.
        query = dict(parse_qsl(urlsplit(location).query))
        refusal = query if location else json.loads(bytes(response.body))
        shown = {
            "hosted": True,
            "error": refusal["error"],
            "cause": harmless(refusal["error_description"], 160),
        }
        status = 503 if refusal["error"] == "server_error" else 400
        return templates.TemplateResponse(request, "login_refused.html", shown, status)

    @router.post(TOKEN)
    async def token(request: Request) -> Response:
        named = (await request.form()).getlist("resource")
        if not all(provider.is_ours(str(each)) for each in named):
            cause = f"This server gives tokens for {provider.resource} only."
            return JSONResponse({"error": "invalid_target", "error_description": cause}, 400)
        response: Response = await TokenHandler(provider, clients).handle(request)
        return response

    @router.post(REVOKE)
    async def revoke(request: Request) -> Response:
        return await RevocationHandler(provider, clients).handle(request)

    return router
