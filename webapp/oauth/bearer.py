"""Lets a call to /mcp through as the account that its token was granted by."""

from mcp.server.auth.middleware.auth_context import AuthContextMiddleware
from mcp.server.auth.middleware.bearer_auth import AuthenticatedUser, RequireAuthMiddleware
from pydantic import AnyHttpUrl
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from planner.context import Context
from planner.errors import WetinkError, or_error
from webapp.guard import MCP, bearer_token, slow_down
from webapp.oauth.provider import Provider
from webapp.rate_limit import RateLimit

RESOURCE_METADATA = "/.well-known/oauth-protected-resource"


class SignedIn:
    def __init__(self, context: Context, provider: Provider, app: ASGIApp) -> None:
        self._context = context
        self._provider = provider
        self._rate = RateLimit()
        metadata = AnyHttpUrl(provider.origin + RESOURCE_METADATA + MCP)
        # The first answers 401 when there is no user. With the second, the SDK ties an
        # elicitation's state to the caller.
        self._app = RequireAuthMiddleware(AuthContextMiddleware(app), [], metadata)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        shown = bearer_token(Headers(scope=scope))
        token = await self._provider.load_access_token(shown) if shown else None
        if token is None:
            await self._app(scope, receive, send)
            return
        account, most = token.grant.account, self._context.settings.rate_limit
        if seconds := self._rate.delay(account, most):
            await slow_down("account", most, seconds)(scope, receive, send)
            return
        stands: bool | WetinkError = True

        async def send_if_granted(message: Message) -> None:
            """An answer made after a disconnection could hold a link that was not revoked."""
            nonlocal stands
            if message["type"] == "http.response.start":
                stands = await or_error(self._provider.grants.stands(token.grant))
            if stands is True:
                await send(message)

        with self._context.as_account(account):
            await self._app({**scope, "user": AuthenticatedUser(token)}, receive, send_if_granted)
        if isinstance(stands, WetinkError):
            raise stands
        if not stands:
            await self._app(scope, receive, send)
