"""Who may see the console: a browser that has come by a valid link.

It is given two things and must show both. The cookie is out of any script's reach, and expires.
But cookies ignore ports, so every other server on 127.0.0.1 can be sent it. The key lives in
localStorage, which belongs to this port alone.
"""

import hmac
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import TypeVar

from fastapi import Request, Response
from itsdangerous import BadData, URLSafeSerializer

from planner.context import Context
from planner.core.plan import UNFINISHED, Plan
from planner.errors import WetinkError
from planner.store.console_link import ConsoleTokens, claimed_account, claimed_owner, derived
from planner.store.grants import LONGEST_SECONDS

T = TypeVar("T")

API = "/api/console"
ACCESS_SECONDS = 30 * 24 * 60 * 60


@dataclass(frozen=True)
class SignedCookie:
    name: str
    serializer: URLSafeSerializer
    seconds: int
    secure: bool

    def set(self, response: Response, value: object) -> None:
        response.set_cookie(
            self.name,
            self.serializer.dumps(value),
            max_age=self.seconds,
            path=API,
            httponly=True,
            samesite="strict",
            secure=self.secure,
        )

    def read(self, request: Request, default: T) -> T:
        try:
            value: T = self.serializer.loads(request.cookies.get(self.name, ""))
        except BadData:
            return default
        return value


class Access:
    def __init__(self, context: Context, seal_key: str) -> None:
        settings = context.settings
        self._context, self._accounts = context, settings.oauth
        self._now = context.plans.now
        self._hosted, self._anonymous = settings.hosted, settings.anonymous
        self._tokens = ConsoleTokens(context.key_values, seal_key)
        # Two state folders on one computer would otherwise overwrite each other's cookie.
        name = f"wetink_{derived(seal_key, 'console:name')[:12]}"
        secure = (settings.public_url or "").startswith("https:")
        self._cookie = SignedCookie(
            name, URLSafeSerializer(seal_key, salt="console:cookie"), ACCESS_SECONDS, secure
        )
        self._signer = SignedCookie(
            f"{name}_signer", URLSafeSerializer(seal_key, "console:signer"), LONGEST_SECONDS, secure
        )

    async def enter(self, response: Response, token: str) -> str:
        """For the console's link or a plan's: sets the cookie, and returns the key."""
        context, account = self._context, None
        if self._accounts:
            account = await context.accounts.of_link(token) or claimed_account(token)
            if account is None:
                raise _unknown_link()
        with context.as_account(account):
            plan = await context.plans.by_link(token)
            owner = account or (
                plan.intent.owner if plan and self._hosted else self._claimed(token)
            )
            # Before the check, so that a revocation in between leaves a key that opens nothing.
            key = await self._tokens.current(owner, "browser")
            if not await (self._is_recent(plan, owner) if plan else self._is_valid(token, "link")):
                raise _unknown_link()
        self._cookie.set(response, self._now() + ACCESS_SECONDS)
        return key

    async def sign_in(self, response: Response, address: str) -> str | None:
        """As `enter`, for a browser in which a wallet of the account has just signed in."""
        self._signer.set(response, (address, self._now() + LONGEST_SECONDS))
        return await self._let_in(response, address)

    async def renew(self, request: Request, response: Response) -> str | None:
        """The key to go on with after a change that ended the link, if this browser signed in.

        Any other caller may be an app that has disconnected itself, so as to stay on unseen.
        """
        address, until = self._signer.read(request, ("", 0))
        return await self._let_in(response, address) if self._now() < until else None

    @asynccontextmanager
    async def admitted(self, request: Request, key: str) -> AsyncIterator[None]:
        """Within it, all is done in the account, or for the owner, whose key it is."""
        whose = self._claimed(key)
        account, owner = (whose, None) if self._accounts else (None, whose)
        with self._context.as_account(account):
            until = self._cookie.read(request, 0)
            if self._now() >= until or not await self._is_valid(key, "browser"):
                raise WetinkError(
                    "no_access",
                    "This browser has not come by a link, or its access has ended.",
                    "Ask your agent for the console's link.",
                )
            with self._context.acting_for(owner):
                yield

    async def revoke(self) -> None:
        """Ends every link and key, the asker's too: whoever stole one could be the one asking."""
        if self._anonymous:
            message = "Anyone can ask this server for the console of any address."
            raise WetinkError("no_access", message, "There is nothing to revoke.")
        owner = self._context.database.account or self._context.named_owner
        await self._tokens.revoke(owner, self._now())

    async def _is_recent(self, plan: Plan, owner: str | None) -> bool:
        """An old link, left in a chat log or read in the console, must not open it for ever."""
        revoked = await self._tokens.last_revocation(owner)
        if revoked and (plan.linked_since or plan.created_at) <= revoked.at:
            return False
        is_live = plan.status in UNFINISHED and plan.status != "unknown"
        return is_live or self._now() < plan.expires_at

    async def _is_valid(self, token: str, purpose: str) -> bool:
        owner = self._claimed(token)
        if self._hosted != bool(owner):
            return False
        return hmac.compare_digest(token, await self._tokens.current(owner, purpose))

    def _claimed(self, token: str) -> str | None:
        if self._accounts:
            return claimed_account(token)
        return claimed_owner(token) if self._hosted else None

    async def _let_in(self, response: Response, address: str) -> str | None:
        """None unless that wallet is in the account."""
        # Before the check, so that a removal in between leaves a key that opens nothing.
        key = await self._tokens.current(self._context.database.scope, "browser")
        if all(each.address != address for each in await self._context.linked_wallets()):
            return None
        self._cookie.set(response, self._now() + ACCESS_SECONDS)
        return key


def _unknown_link() -> WetinkError:
    return WetinkError(
        "unknown_link",
        "This link is damaged or revoked, or another Wetink made it.",
        "Copy the whole link again, or get a new one.",
    )
