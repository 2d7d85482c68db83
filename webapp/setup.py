"""`/setup`: the walkthrough. Anyone who reaches it may read it, so it reads nothing stored."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse
from fastapi.templating import Jinja2Templates

from planner.config.invocation import PATH_VARIABLES
from planner.config.settings import Settings
from planner.text import money
from webapp.app import _folder
from webapp.page_facts import is_private, page_facts

BEARER = "Bearer YOUR_API_KEY"
# An entry of its own, so that practising leaves the one for real money as it is.
PRACTICE_NAME = "wetink-sandbox"


@dataclass(frozen=True)
class Client:
    """How one MCP client is set up by hand."""

    # As `wetink install --client` takes it.
    id: str
    title: str
    file: str
    text: str


Clients = Callable[[Settings, str | None], Mapping[str, Sequence[Client]]]


def setup_router(current: Callable[[], Settings], clients: Clients) -> APIRouter:
    """`clients` gives them by mode, for an entry of the usual name or of another."""
    router, templates = APIRouter(), Jinja2Templates(_folder("templates"))

    @router.get("/setup")
    async def setup(request: Request) -> HTMLResponse:
        settings = current()
        facts = page_facts(settings)
        if settings.hosted:
            origin = settings.public_url or str(request.base_url).rstrip("/")
            facts["remote"] = _remote(f"{origin}/mcp", keyed=settings.api_key is not None)
        else:
            practice = all(chain.is_sandbox for chain in settings.enabled_chains)
            # Only a private page's command carries the config that makes it play money.
            name = PRACTICE_NAME if practice and is_private(settings) else None
            facts |= {"clients": clients(settings, name), "practice_name": name}
            facts["private"] = _private(settings) if is_private(settings) else None
        return templates.TemplateResponse(request, "setup.html", facts)

    return router


def _private(settings: Settings) -> dict[str, object]:
    cap = settings.policy.plan_cap_usd
    return {
        "config": settings.file,
        "cap": None if cap is None else money(cap),
        "left_out": sorted(settings.sources.variables.keys() - {"WETINK_MODE", *PATH_VARIABLES}),
    }


def _remote(url: str, *, keyed: bool) -> dict[str, str | None]:
    command = f"claude mcp add --transport http wetink {url}"
    server: dict[str, object] = {"url": url}
    if keyed:
        command += f' --header "Authorization: {BEARER}"'
        server["headers"] = {"Authorization": BEARER}
    return {
        "url": url,
        "header": f"Authorization: {BEARER}" if keyed else None,
        "command": command,
        "json": json.dumps({"mcpServers": {"wetink": server}}, indent=2),
    }
