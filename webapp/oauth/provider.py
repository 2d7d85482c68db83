"""The storage behind the SDK's handlers. They check PKCE, the client and the redirect."""

import re
import secrets

from mcp.server.auth.provider import (
    AccessToken,
    AuthorizationCode,
    AuthorizationParams,
    AuthorizeError,
    OAuthAuthorizationServerProvider,
    RefreshToken,
    TokenError,
)
from mcp.shared.auth import DEFAULT_GRANT_TYPES, OAuthClientInformationFull, OAuthToken
from pydantic import AnyUrl, ValidationError

from planner.store.console_link import derived
from planner.store.database import Database
from planner.store.grants import ACCESS_SECONDS, Grant, Grants, Tokens, family_of_token
from planner.store.logins import Authorization, Login, Logins
from webapp.guard import MCP
from webapp.oauth.clients import Client, registration_of

SCOPE = "wetink"
LOGIN = "/login"
LONGEST_STATE = 2048
CLIENT_ID = re.compile(r"[0-9a-f-]{36}")
S256_CHALLENGE = re.compile(r"[A-Za-z0-9_-]{43}")


class Code(AuthorizationCode):
    grant: Grant


class Refresh(RefreshToken):
    grant: Grant


class Access(AccessToken):
    grant: Grant


class Provider(OAuthAuthorizationServerProvider[Code, Refresh, Access]):
    def __init__(self, database: Database, seal_key: str, origin: str) -> None:
        self.origin = origin
        self.resource = origin + MCP
        self.logins = Logins(database)
        self.grants = Grants(database)
        self._database = database
        self._seal_key = seal_key

    def derive(self, purpose: str, source: str) -> str:
        return derived(self._seal_key, f"oauth:{purpose}:{source}")

    def is_ours(self, resource: str | None) -> bool:
        """A client that names no resource can mean only this one."""
        try:
            named = str(AnyUrl(resource or self.resource))
        except ValidationError:
            return False
        return named.removesuffix("/") in (self.resource, self.origin)

    async def register_client(self, client_info: OAuthClientInformationFull) -> None:
        registration = registration_of(client_info)
        await self.logins.register(client_info.client_id, registration)
        # The SDK answers with this same object.
        client_info.client_secret = self._secret(client_info.client_id, registration.auth_method)
        client_info.redirect_uris = [AnyUrl(each) for each in registration.redirect_uris]
        client_info.scope, client_info.grant_types = SCOPE, list(DEFAULT_GRANT_TYPES)

    async def get_client(self, client_id: str) -> Client | None:
        if not (CLIENT_ID.fullmatch(client_id) and (stored := await self.logins.client(client_id))):
            return None
        return Client(
            client_id=client_id,
            client_name=stored.name,
            client_secret=self._secret(client_id, stored.auth_method),
            token_endpoint_auth_method=stored.auth_method,
            redirect_uris=[AnyUrl(each) for each in stored.redirect_uris],
        )

    async def authorize(
        self, client: OAuthClientInformationFull, params: AuthorizationParams
    ) -> str:
        if not self.is_ours(params.resource):
            raise AuthorizeError("invalid_target", "The resource is not this server")
        if not S256_CHALLENGE.fullmatch(params.code_challenge):
            raise AuthorizeError("invalid_request", "The code challenge is not an S256 hash")
        if len(params.state or "") > LONGEST_STATE:
            raise AuthorizeError("invalid_request", f"The state is over {LONGEST_STATE} characters")
        asked = Authorization(
            client_id=client.client_id,
            client_name=client.client_name or "",
            redirect_uri=str(params.redirect_uri),
            names_redirect=params.redirect_uri_provided_explicitly,
            code_challenge=params.code_challenge,
            resource=self.resource,
        )
        login_id, nonce = secrets.token_urlsafe(16), secrets.token_hex(16)
        now = self._database.now()
        login = Login(authorization=asked, state=params.state, nonce=nonce, began_at=now)
        await self.logins.begin(login_id, login)
        return f"{LOGIN}#{login_id}"

    async def load_authorization_code(
        self, client: OAuthClientInformationFull, authorization_code: str
    ) -> Code | None:
        if not (grant := self._held_by(client, await self.grants.by_code(authorization_code))):
            return None
        asked = grant.authorization
        return Code(
            grant=grant,
            code=authorization_code,
            client_id=asked.client_id,
            scopes=[SCOPE],
            expires_at=grant.expires_at,
            code_challenge=asked.code_challenge,
            redirect_uri=AnyUrl(asked.redirect_uri),
            redirect_uri_provided_explicitly=asked.names_redirect,
        )

    async def exchange_authorization_code(
        self, client: OAuthClientInformationFull, authorization_code: Code
    ) -> OAuthToken:
        del client
        # The secret part keeps the first tokens from following from the family alone.
        tokens = self._tokens_after(f"{secrets.token_hex(16)}.{secrets.token_hex(16)}")
        if not await self.grants.redeem(authorization_code.grant, tokens):
            raise TokenError("invalid_grant", "The code was used before. Its grant is revoked.")
        return _answer(tokens)

    async def load_refresh_token(
        self, client: OAuthClientInformationFull, refresh_token: str
    ) -> Refresh | None:
        if not (grant := self._held_by(client, await self.grants.by_refresh_token(refresh_token))):
            return None
        return Refresh(grant=grant, token=refresh_token, client_id=client.client_id, scopes=[SCOPE])

    async def exchange_refresh_token(
        self, client: OAuthClientInformationFull, refresh_token: Refresh, scopes: list[str]
    ) -> OAuthToken:
        del client, scopes
        tokens = self._tokens_after(refresh_token.token)
        if not await self.grants.rotate(refresh_token.grant, refresh_token.token, tokens):
            raise TokenError("invalid_grant", "The token was used before. Its grant is revoked.")
        return _answer(tokens)

    async def load_access_token(self, token: str) -> Access | None:
        grant = await self.grants.by_access_token(token)
        # Two servers at different addresses may share a store.
        if not grant or grant.authorization.resource != self.resource:
            return None
        return Access(
            grant=grant,
            token=token,
            client_id=grant.authorization.client_id,
            scopes=[SCOPE],
            resource=self.resource,
            subject=grant.account,
        )

    async def revoke_token(self, token: Access | Refresh) -> None:
        await self.grants.revoke(token.grant)

    def _held_by(self, client: OAuthClientInformationFull, grant: Grant | None) -> Grant | None:
        asked = grant.authorization if grant else None
        is_held = asked and (asked.client_id, asked.resource) == (client.client_id, self.resource)
        return grant if is_held else None

    def _secret(self, client_id: str, auth_method: str) -> str | None:
        """The SDK compares it in the clear, so it is worked out each time and never stored."""
        return None if auth_method == "none" else self.derive("client", client_id)

    def _tokens_after(self, refresh: str) -> Tokens:
        return Tokens(
            access=self.derive("access", refresh),
            refresh=f"{family_of_token(refresh)}.{self.derive('refresh', refresh)}",
        )


def _answer(tokens: Tokens) -> OAuthToken:
    return OAuthToken(
        access_token=tokens.access,
        refresh_token=tokens.refresh,
        expires_in=ACCESS_SECONDS,
        scope=SCOPE,
    )
