"""The web app: its pages, its callbacks, and how errors leave it."""

import socket
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path

from fastapi import Depends, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.gzip import GZipMiddleware
from fastapi.responses import HTMLResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from fastapi.templating import Jinja2Templates
from starlette.exceptions import HTTPException

from planner import registry
from planner.chains.rpc.failover import NodeError
from planner.context import Context
from planner.errors import WetinkError
from planner.lifecycle.follow import Follower
from planner.text import clean
from webapp.bounds_signer import BoundsSigner
from webapp.connecting import connecting_router
from webapp.console import console_router
from webapp.console_access import Access
from webapp.console_watches import watches_router
from webapp.groups import groups_router
from webapp.guard import Guard, refuse
from webapp.health import health_router
from webapp.notices import notices_router
from webapp.page_facts import page_facts
from webapp.qr import qr_router
from webapp.receivers import receivers_router
from webapp.signing import signing_router

STATUS_OF = {
    "invalid_address": 400,
    "invalid_hash": 400,
    "bad_terms": 403,
    "no_access": 403,
    "no_account": 403,
    "not_your_attempt": 403,
    "unknown_link": 404,
    "link_expired": 410,
    "store_damaged": 503,
    "store_too_new": 503,
    "store_unavailable": 503,
}
CONFLICT = 409
# What the framework refuses before any route of ours runs.
REFUSALS = {
    400: ("bad_request", "The body is not JSON that can be read."),
    404: ("not_found", "Wetink has no such page."),
    405: ("wrong_method", "This address does not take that method."),
}


async def create_app(context: Context, follower: Follower, scripts: Sequence[str] = ()) -> FastAPI:
    """`scripts` are further same-origin modules for the pages to load."""
    settings = context.settings
    app = FastAPI(title="Wetink", openapi_url=None)
    app.add_middleware(Guard, settings=settings)
    with_console = [spec for spec in registry.built_in() if spec.console]
    for spec in with_console:
        own = StaticFiles(directory=str(spec.folder / "static"))
        app.mount(f"/static/venues/{spec.name}", GZipMiddleware(own))
    app.mount("/static", GZipMiddleware(StaticFiles(directory=_folder("static"))))
    key = await context.seal_key()
    access = Access(context, key)
    for router in (
        signing_router(context, follower, BoundsSigner(key)),
        groups_router(context, follower),
        console_router(context, access),
        receivers_router(context, access),
        watches_router(context, follower, access),
        notices_router(context),
    ):
        app.include_router(router, dependencies=[Depends(context.config.refresh)])
    app.include_router(connecting_router(context))
    app.include_router(health_router(context))
    shown = page_facts(settings) | {"scripts": scripts, "venue_sections": with_console}
    if (origin := settings.public_url) and origin.startswith("https:"):
        app.include_router(qr_router(origin))
        shown["qr"] = True
    templates = Jinja2Templates([_folder("templates"), str(files("planner.venues"))])

    def add_page(path: str, template: str) -> None:
        @app.get(path)
        @app.head(path, include_in_schema=False)  # Base Account checks the page's headers.
        async def page(request: Request) -> HTMLResponse:
            return templates.TemplateResponse(request, template, dict(shown))

    add_page("/", "console.html")
    add_page("/sign", "sign.html")
    add_page("/group", "group.html")
    add_page("/connect", "join.html" if settings.oauth else "connect.html")
    app.state.templates = templates
    if settings.oauth:
        add_page("/login", "login.html")

    @app.exception_handler(WetinkError)
    async def coded(_request: Request, error: WetinkError) -> JSONResponse:
        status = 503 if isinstance(error, NodeError) else STATUS_OF.get(error.code, CONFLICT)
        if error.code == "unknown_link" and not settings.hosted:
            error = _perhaps_elsewhere(error)
        return JSONResponse(error.as_dict(), status)

    @app.exception_handler(RequestValidationError)
    async def malformed(_request: Request, error: RequestValidationError) -> JSONResponse:
        problem = error.errors()[0]
        message = f"{clean('.'.join(map(str, problem['loc'])))}: {problem['msg']}."
        return refuse(400, "bad_request", message)

    @app.exception_handler(HTTPException)
    async def unroutable(_request: Request, error: HTTPException) -> JSONResponse:
        words = REFUSALS.get(error.status_code, ("bad_request", error.detail))
        response = refuse(error.status_code, *words)
        response.headers.update(error.headers or {})
        return response

    return app


def _perhaps_elsewhere(error: WetinkError) -> WetinkError:
    """A link made over SSH or in a container can land on this computer's own Wetink."""
    return WetinkError(
        error.code,
        f"{error.message} You have reached the one on {clean(socket.gethostname())}.",
        f"{error.hint} If your agent runs on another computer, forward its port with `ssh -L`.",
    )


def _folder(name: str) -> Path:
    """Inside the package once installed; beside it in a checkout."""
    here = Path(__file__).parent
    return here / name if (here / name).is_dir() else here.parent / name
