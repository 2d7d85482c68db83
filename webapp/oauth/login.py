"""The login page's callback: a wallet signs a message that the server wrote (EIP-4361).

A sign-in needs both its link and a cookie that only the browser which began it was given.
"""

import hmac
import secrets
from typing import Annotated

from fastapi import APIRouter, Request, Response
from mcp.server.auth.provider import construct_redirect_uri
from pydantic import Field, StrictInt

from planner.chains.evm.abi.codec import to_bytes
from planner.context import Context
from planner.errors import WetinkError
from planner.inputs.addresses import parse_address
from planner.inputs.siwe import siwe_message
from planner.products.personal_signatures import check_personal_signature
from planner.store.logins import LOGIN_SECONDS, Authorization, Challenge, Login, hashed
from webapp.console_access import Access
from webapp.oauth.clients import client_view, host_of, is_local
from webapp.oauth.provider import LOGIN, Provider
from webapp.receiver_requests import Signature
from webapp.signing import Linked, Word
from webapp.view_models import Json

API = "/api/login"


class Naming(Linked):
    address: Word
    # The chain that the wallet is on, and so where a contract wallet's word is checked.
    chain_id: Annotated[StrictInt, Field(gt=0, lt=2**53)]


class Signed(Linked):
    signature: Signature


def bind_to_browser(response: Response, provider: Provider, login_id: str) -> None:
    response.set_cookie(
        _cookie_name(login_id),
        provider.derive("browser", login_id),
        max_age=LOGIN_SECONDS,
        path=API,
        httponly=True,
        samesite="strict",
        secure=provider.origin.startswith("https:"),
    )


def login_router(context: Context, provider: Provider, access: Access) -> APIRouter:
    router, logins = APIRouter(prefix=API), provider.logins

    async def admit(request: Request, login_id: str) -> Login:
        if not (login := await logins.get(login_id)):
            raise _ended()
        shown = request.cookies.get(_cookie_name(login_id), "")
        if not hmac.compare_digest(shown.encode(), provider.derive("browser", login_id).encode()):
            raise WetinkError(
                "no_access",
                "This sign-in was begun in another browser, or this one refuses cookies.",
                "If someone sent you this link, close it. Otherwise connect again from your app.",
            )
        return login

    def way_back(login: Login, **answer: str) -> Json:
        uri = login.authorization.redirect_uri
        return {
            "url": construct_redirect_uri(uri, **answer, state=login.state, iss=provider.origin)
        }

    @router.post("/view")
    async def view(body: Linked, request: Request) -> Json:
        return client_view((await admit(request, body.token)).authorization)

    @router.post("/message")
    async def message(body: Naming, request: Request) -> Json:
        login, address = await admit(request, body.token), parse_address(body.address)
        # The same for the same wallet, so that a second tab does not spoil the first one's prompt.
        text = siwe_message(
            origin=provider.origin,
            address=address,
            statement=_statement(login.authorization),
            path=LOGIN,
            chain=body.chain_id,
            nonce=login.nonce,
            issued_at=login.began_at,
            expires_at=login.expires_at,
        )
        challenge = Challenge(address=address, chain_id=body.chain_id, text=text)
        await logins.save(body.token, login.model_copy(update={"challenge": challenge}))
        return {"text": text}

    @router.post("/signed")
    async def signed(body: Signed, request: Request, response: Response) -> Json:
        login = await admit(request, body.token)
        if not (asked := login.challenge):
            raise WetinkError("bad_signature", "No wallet was asked to sign.", "Reload the page.")
        signer = await check_personal_signature(
            context, asked.address, asked.chain_id, asked.text, to_bytes(body.signature)
        )
        code = secrets.token_urlsafe(32)
        with context.as_account(await context.accounts.sign_in(signer.address, signer.chain_id)):
            if not await provider.grants.create(
                body.token, login.authorization, signer.address, code
            ):
                raise _ended()
            # Someone who was tricked into this has no agent to ask for the console's link.
            if not (key := await access.sign_in(response, signer.address)):
                raise _ended()
            return way_back(login, code=code) | {"key": key}

    @router.post("/decline")
    async def decline(body: Linked, request: Request) -> Json:
        login = await admit(request, body.token)
        if not await logins.end(body.token):
            raise _ended()
        return way_back(login, error="access_denied")

    return router


def _statement(asked: Authorization) -> str:
    """The host comes before the name, which is the client's own claim."""
    uri = asked.redirect_uri
    where = "on this device" if is_local(uri) else f"at {host_of(uri)}"
    return (
        f"Let the app {where}, which calls itself '{asked.client_name}', see my Wetink account "
        "and draft transactions for me to sign. This moves no money."
    )


def _cookie_name(login_id: str) -> str:
    """One for each sign-in, since a person may connect two apps at once."""
    return f"wetink_login_{hashed(login_id)[:12]}"


def _ended() -> WetinkError:
    return WetinkError(
        "link_expired",
        f"It was finished or declined, perhaps in another tab, or its {LOGIN_SECONDS // 60} "
        "minutes ran out.",
        "If your app is not connected, connect again from there.",
    )
