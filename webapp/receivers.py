"""The callback that saves and removes receivers by a wallet's signature."""

from fastapi import APIRouter

from planner.context import Context
from webapp.console_access import Access


def receivers_router(context: Context, access: Access) -> APIRouter:
    return APIRouter()
