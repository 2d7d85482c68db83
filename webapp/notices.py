"""What every page says when the config file is broken, or a restart is due."""

from fastapi import APIRouter

from planner.config.notices import Notice
from planner.context import Context


def notices_router(context: Context) -> APIRouter:
    router = APIRouter()
    # It takes no link, so paths and processes are named only to this computer's own browser.
    exposed = context.settings.hosted or context.settings.public_url is not None

    @router.get("/api/notices")
    async def notices() -> list[Notice]:
        return await context.config.notices("public" if exposed else "operator")

    return router
