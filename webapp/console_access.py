"""Who may see the console: a browser that has come by a valid link.

It is given two things and must show both. The cookie is out of any script's reach, and expires.
But cookies ignore ports, so every other server on 127.0.0.1 can be sent it. The key lives in
localStorage, which belongs to this port alone.
"""

import hmac

from fastapi import Request, Response
from itsdangerous import BadData, URLSafeSerializer

from planner.context import Context
from planner.core.plan import UNFINISHED, Plan
from planner.errors import WetinkError
from planner.store.console_link import ConsoleTokens, claimed_owner, derived

API = "/api/console"
ACCESS_SECONDS = 30 * 24 * 60 * 60


class Access:
    def __init__(self, context: Context, seal_key: str) -> None:
        settings = context.settings
        self._now = context.plans.now
        self._hosted, self._anonymous = settings.hosted, settings.anonymous
        self._secure = (settings.public_url or "").startswith("https:")
        self._tokens = ConsoleTokens(context.key_values, seal_key)
        self._serializer = URLSafeSerializer(seal_key, salt="console:cookie")
        # Two state folders on one computer would otherwise overwrite each other's cookie.
        self._cookie = f"wetink_{derived(seal_key, 'console:name')[:12]}"

    async def enter(self, response: Response, token: str, plan: Plan | None) -> str:
        """For the console's link or that of `plan`: sets the cookie, and returns the key."""
        owner = (plan.intent.owner if plan else claimed_owner(token)) if self._hosted else None
        # Before the check, so that a revocation between the two leaves a key that opens nothing.
        key = await self._tokens.current(owner, "browser")
        if not await (self._is_recent(plan, owner) if plan else self._is_valid(token, "link")):
            raise WetinkError(
                "unknown_link",
                "This link is damaged or revoked, or another Wetink made it.",
                "Copy the whole link again, or get a new one.",
            )
        response.set_cookie(
            self._cookie,
            self._serializer.dumps(self._now() + ACCESS_SECONDS),
            max_age=ACCESS_SECONDS,
            path=API,
            httponly=True,
            samesite="strict",
            secure=self._secure,
        )
        return key

    async def admit(self, request: Request, key: str) -> str | None:
        """Returns the owner that a hosted console's key is for."""
        if self._now() >= self._expiry(request) or not await self._is_valid(key, "browser"):
            raise WetinkError(
                "no_access",
                "This browser has not come by a link, or its access has ended.",
                "Ask your agent for the console's link.",
            )
        return claimed_owner(key)

    async def revoke(self, owner: str | None) -> None:
        """Ends every link and key, the asker's too: whoever stole one could be the one asking."""
        if self._anonymous:
            message = "Anyone can ask this server for the console of any address."
            raise WetinkError("no_access", message, "There is nothing to revoke.")
        await self._tokens.revoke(owner, self._now())

    async def _is_recent(self, plan: Plan, owner: str | None) -> bool:
        """An old link, left in a chat log or read in the console, must not open it for ever."""
        revoked = await self._tokens.last_revocation(owner)
        if revoked and plan.created_at <= revoked.at:
            return False
        is_live = plan.status in UNFINISHED and plan.status != "unknown"
        return is_live or self._now() < plan.expires_at

    async def _is_valid(self, token: str, purpose: str) -> bool:
        owner = claimed_owner(token)
        expected = await self._tokens.current(owner, purpose)
        return self._hosted == bool(owner) and hmac.compare_digest(token, expected)

    def _expiry(self, request: Request) -> int:
        try:
            return int(self._serializer.loads(request.cookies.get(self._cookie, "")))
        except BadData:
            return 0
