"""Hands the installer's snippets to `/setup`, which may not import them."""

import os
from collections.abc import Callable
from typing import get_args

from fastapi import APIRouter

from planner.config.settings import Settings
from planner.tools.instructions import Mode
from webapp.setup import Client, setup_router


def setup_page(current: Callable[[], Settings]) -> APIRouter:
    return setup_router(current, _clients)


def _clients(settings: Settings, name: str | None) -> dict[str, list[Client]]:
    # Imported here so that no start waits for the installer.
    from wetink.install.clients import SERVER_NAME
    from wetink.install.places import Computer
    from wetink.install.snippets import snippets

    computer = Computer(environ={**os.environ, **settings.sources.variables})
    return {
        mode: [
            Client(it.client, it.title, str(it.where), it.document)
            for it in snippets(mode, computer, name or SERVER_NAME)
        ]
        for mode in get_args(Mode)
    }
