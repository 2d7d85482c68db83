"""Signing in to a hosted Wetink: an OAuth client by hand, and the login page's requests."""

import base64
import hashlib
import secrets
from contextlib import asynccontextmanager
from urllib.parse import parse_qsl, urlsplit

import httpx

from tests.support.hosting import remote_agent

REDIRECT = "https://app.example/callback"


def query_of(url):
    return dict(parse_qsl(urlsplit(url).query))


class LoginPage:
    """What the page posts, from the browser that `http` stands for."""

    def __init__(self, http, origin, token):
        self.http, self.origin, self.token = http, origin, token

    @classmethod
    async def open(cls, http, url):
        page = (await http.get(url, follow_redirects=True)).raise_for_status()
        return cls(http, *str(page.url).split("/login#"))

    async def post(self, route, **body):
        return await self.http.post(
            f"{self.origin}/api/login/{route}",
            json={"token": self.token} | body,
            headers={"origin": self.origin},
        )

    async def ok(self, route, **body):
        response = await self.post(route, **body)
        assert response.status_code == 200, response.text
        return response.json()

    async def message(self, address, chain_id=31337):
        return (await self.ok("message", address=address, chain_id=chain_id))["text"]

    async def sign_in(self, address, sign, chain_id=31337):
        """Returns where the browser is sent next."""
        signature = sign(await self.message(address, chain_id))
        return (await self.ok("signed", signature=signature))["url"]


class App:
    """An MCP client's side of OAuth. Keywords override what it sends, and None leaves one out."""

    def __init__(self, http, origin):
        self.http, self.origin = http, origin
        self.verifier = secrets.token_urlsafe(48)

    async def try_to_register(self, **changes):
        usual = {
            "client_name": "Test app",
            "redirect_uris": [REDIRECT],
            "token_endpoint_auth_method": "none",
        }
        return await self.http.post(f"{self.origin}/register", json=usual | changes)

    async def register(self, **changes):
        self.info = (await self.try_to_register(**changes)).raise_for_status().json()
        self.redirect = self.info["redirect_uris"][0]
        return self

    def authorize_url(self, **changes):
        digest = hashlib.sha256(self.verifier.encode()).digest()
        usual = {
            "response_type": "code",
            "client_id": self.info["client_id"],
            "redirect_uri": self.redirect,
            "code_challenge": base64.urlsafe_b64encode(digest).decode().rstrip("="),
            "code_challenge_method": "S256",
            "state": "the app's state",
        }
        return str(httpx.URL(f"{self.origin}/authorize", params=_given(usual | changes)))

    async def begin(self, **changes):
        return await LoginPage.open(self.http, self.authorize_url(**changes))

    async def code(self, address, sign, chain_id=31337):
        return query_of(await (await self.begin()).sign_in(address, sign, chain_id))["code"]

    async def post(self, route, at=None, **form):
        usual = {key: self.info.get(key) for key in ("client_id", "client_secret")}
        return await self.http.post(f"{at or self.origin}/{route}", data=_given(usual | form))

    async def exchange(self, code, **changes):
        usual = {"code": code, "code_verifier": self.verifier, "redirect_uri": self.redirect}
        return await self.post("token", grant_type="authorization_code", **usual | changes)

    async def refresh(self, tokens, **changes):
        form = {"grant_type": "refresh_token", "refresh_token": tokens["refresh_token"]}
        return await self.post("token", **form | changes)

    async def tokens(self, address, sign, chain_id=31337):
        code = await self.code(address, sign, chain_id)
        return (await self.exchange(code)).raise_for_status().json()


def _given(fields):
    return {key: value for key, value in fields.items() if value is not None}


async def access_token(origin, address, sign, chain_id=31337):
    """The whole flow. `sign` is given the message, and returns its signature."""
    async with httpx.AsyncClient(timeout=30) as http:
        app = await App(http, origin).register()
        return (await app.tokens(address, sign, chain_id))["access_token"]


@asynccontextmanager
async def signed_in_agent(origin, address, sign, chain_id=31337, **client_options):
    token = await access_token(origin, address, sign, chain_id)
    async with remote_agent(origin, token, **client_options) as agent:
        yield agent
