"""A stand-in for the routes of PNL's HTTP API that Wetink uses, with their limits and refusals."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from decimal import Decimal
from email.utils import formatdate
from functools import partial
from hashlib import sha256

import httpx
from solders.signature import Signature

from sandbox.solana.addresses import key
from sandbox.solana.chain import LocalSolana
from sandbox.solana.pnl.accounts import NO_WINS, REFUND, UNRESOLVED, YES_WINS
from sandbox.solana.pnl.program import DAY
from sandbox.solana.pnl.site import Pnl, iso
from sandbox.solana.server import serve
from sandbox.solana.shapes import Json

STATUSES = {
    "active": UNRESOLVED,
    "expired": UNRESOLVED,
    "yesWins": YES_WINS,
    "noWins": NO_WINS,
    "refund": REFUND,
}
DRAFT_FIELDS = "name description category projectType projectStage tokenSymbol teamSize"
MOST_DRAFT_BYTES = 16 * 1024
RUBBISH = {"success": True, "data": {"markets": 7}, "notifications": "soon", "draftId": []}


class ApiError(Exception):
    def __init__(self, status: int, message: str, **more: str) -> None:
        super().__init__(message)
        self.status, self.body = status, {"success": False, "error": message, **more}


def _list(pnl: Pnl, request: httpx.Request) -> Json:
    query = request.url.params
    status, page = query.get("status", "active"), max(1, int(query.get("page", 1)))
    limit = min(100, max(1, int(query.get("limit", 25))))
    pnl.sync()
    found = [
        it
        for it in reversed(pnl.listings)
        if STATUSES.get(status) in (None, it.state.resolution)
        and (status != "expired" or it.state.expiry <= pnl.chain.now())
    ]
    markets = [pnl.describe(it, in_full=False) for it in found[(page - 1) * limit :][:limit]]
    pages, total = -(-len(found) // limit), {"totalCount": len(found)}
    pagination = {"page": page, "limit": limit, "totalPages": pages, "hasMore": page < pages}
    data = {"markets": markets, "total": len(markets), "pagination": pagination | total}
    return {"success": True, "data": data | total}


def _market(pnl: Pnl, request: httpx.Request) -> Json:
    if not (listing := pnl.listing(request.url.path.rpartition("/")[2])):
        raise ApiError(404, "Market not found", errorCode="NOT_FOUND")
    pnl.sync()
    return {"success": True, "data": pnl.describe(listing, in_full=True)}


def _notifications(pnl: Pnl, request: httpx.Request) -> Json:
    query = request.url.params
    if not query.get("wallet"):
        raise ApiError(400, "Wallet address is required")
    limit, offset = int(query.get("limit", 50)), int(query.get("offset", 0))
    own = [it for it in reversed(pnl.notifications) if it["userId"] == query["wallet"]]
    unread = [it for it in own if not it["isRead"]]
    rows = unread if query.get("unread") == "true" else own
    counts = {"total": len(rows), "unreadCount": len(unread), "limit": limit, "offset": offset}
    return {"notifications": rows[offset:][:limit], **counts}


def _draft(pnl: Pnl, request: httpx.Request) -> Json:
    """As loose as the real one, which leaves lengths and choices to the form."""
    body = json.loads(request.content)
    if not isinstance(payload := body.get("payload"), dict):
        raise ApiError(400, "payload is required")
    given = {name for name, value in payload.items() if value is not None and str(value).strip()}
    if missing := [name for name in DRAFT_FIELDS.split() if name not in given]:
        raise ApiError(400, f"missing required field(s): {', '.join(missing)}")
    if len(json.dumps(payload, ensure_ascii=False, separators=(",", ":"))) > MOST_DRAFT_BYTES:
        raise ApiError(413, f"payload too large (max {MOST_DRAFT_BYTES} bytes)")
    pnl.drafts[draft_id := pnl.new_id()] = body
    link, expires = f"{pnl.url}/create?draft={draft_id}", iso(pnl.chain.now() + DAY)
    return {"success": True, "draftId": draft_id, "deepLink": link, "expiresAt": expires}


def _require_signed(pnl: Pnl, wallet: str, nonce: str, signed: str, challenge: str) -> None:
    try:
        signer, signature = key(wallet), Signature.from_string(signed)
    except ValueError as error:
        raise ApiError(400, "walletAddress or signature is not valid base58") from error
    if not (stamp := re.match(r"(\d+)-", nonce)):
        raise ApiError(400, 'nonce must be in the form "<unix-ms>-<hex>"')
    if not -60 <= pnl.chain.now() - int(stamp[1]) // 1000 <= 300:
        raise ApiError(401, "nonce expired")
    if not signature.verify(signer, challenge.encode()):
        raise ApiError(401, "signature does not verify for this wallet")


def _complete_claim(pnl: Pnl, request: httpx.Request) -> Json:
    body = json.loads(request.content, parse_float=Decimal)
    wallet, nonce, signed = (body.pop(name, "") for name in ("walletAddress", "nonce", "signature"))
    if not (wallet and nonce and signed and body.get("txSignature") and body.get("marketId")):
        raise ApiError(400, "a required field is missing")
    # JavaScript writes a number of this size with no exponent and no trailing zeros.
    fields = (
        f'"{name}":{f"{it.normalize():f}" if isinstance(it, Decimal) else json.dumps(it)}'
        for name, it in sorted(body.items())
    )
    digest = sha256(f"{{{','.join(fields)}}}".encode()).hexdigest()[:16]
    challenge = f"pnl-mcp:complete-claim:{body['txSignature']}:{digest}:{nonce}"
    _require_signed(pnl, wallet, nonce, signed, challenge)
    if (claim := pnl.chain.transactions.get(body["txSignature"])) is None:
        raise ApiError(404, "transaction not found on-chain")
    if claim.error or str(claim.keys[0]) != wallet:
        raise ApiError(400, "the transaction failed, or is another wallet's")
    if listed := pnl.listing(body["marketId"]) is not None:
        pnl.marked_claimed[wallet, body["marketId"]] = body.get("claimAmount", 0)
    return {"success": True, "data": {"marketId": body["marketId"], "participantMatched": listed}}


def _profile(pnl: Pnl, request: httpx.Request) -> Json:
    body = json.loads(request.content)
    names = ("walletAddress", "username", "nonce", "signature")
    wallet, username, nonce, signed = values = [body.get(name, "").strip() for name in names]
    if not all(values):
        raise ApiError(400, "walletAddress, username, nonce, and signature are required")
    if not re.fullmatch(r"[A-Za-z0-9_-]{3,20}", username):
        raise ApiError(400, "username must be 3-20 characters, letters/numbers/_/- only")
    _require_signed(pnl, wallet, nonce, signed, f"pnl-set-username:{username}:{wallet}:{nonce}")
    if any(name == username and holder != wallet for holder, name in pnl.usernames.items()):
        raise ApiError(409, "username is already taken by another wallet")
    pnl.usernames[wallet] = username
    return {"success": True, "data": {"walletAddress": wallet, "username": username}}


# Each with the requests that it allows in a minute.
ROUTES: dict[str, tuple[Callable[[Pnl, httpx.Request], Json], int | None]] = {
    "GET /api/markets/list": (_list, 60),
    "GET /api/markets/[^/]+": (_market, 600),
    "GET /api/notifications": (_notifications, None),
    "POST /api/markets/drafts": (_draft, 60),
    "POST /api/mcp/markets/complete-claim": (_complete_claim, 30),
    "POST /api/mcp/profile": (_profile, 20),
}


def respond(pnl: Pnl, request: httpx.Request) -> httpx.Response:
    with pnl.chain.lock:
        pnl.requests.append((request.method, request.url.raw_path.decode(), request.content))
        reply = _route(pnl, request)
    reply.headers["Date"] = formatdate(pnl.chain.now(), usegmt=True)
    return reply


def _route(pnl: Pnl, request: httpx.Request) -> httpx.Response:
    if pnl.down:
        return httpx.Response(503, html="<h1>Service unavailable</h1>")
    if pnl.rubbish:
        return httpx.Response(200, json=RUBBISH)
    asked = f"{request.method} {request.url.path}"
    if not (route := next((it for it in ROUTES if re.fullmatch(it, asked)), None)):
        return httpx.Response(404, html="<h1>The sandbox has PNL's API, but not its pages.</h1>")
    answer, most = ROUTES[route]
    if wait := pnl.retry_after or (most and _wait(pnl, route, most)):
        body = {"success": False, "error": f"Rate limit exceeded. Try again in {wait}s."}
        return httpx.Response(429, headers={"Retry-After": str(wait)}, json=body)
    try:
        return httpx.Response(200, json=answer(pnl, request))
    except ApiError as error:
        return httpx.Response(error.status, json=error.body)
    except (AttributeError, ValueError):
        return httpx.Response(500, json={"success": False, "error": "internal"})


def _wait(pnl: Pnl, route: str, most: int) -> int:
    now = pnl.chain.now()
    ends, used = pnl.windows.get(route, (now, 0))
    if ends <= now:
        ends, used = now + 60, 0
    pnl.windows[route] = (ends, used + 1)
    return ends - now if used >= most else 0


@contextmanager
def open_pnl(chain: LocalSolana) -> Iterator[Pnl]:
    """Load the program, and serve the API on loopback until the block ends."""
    pnl = Pnl(chain)
    with serve(partial(respond, pnl)) as pnl.url:
        yield pnl
