"""A link as a QR code, for a phone wallet's browser. Its secret arrives in a body, never a URL."""

from typing import Literal

import segno
from fastapi import APIRouter

from webapp.signing import Linked
from webapp.view_models import Json


class Scanning(Linked):
    page: Literal["sign", "group", "connect"]


def qr_router(origin: str) -> APIRouter:
    router = APIRouter()

    @router.post("/api/qr")
    def qr(body: Scanning) -> Json:
        code = segno.make_qr(f"{origin}/{body.page}#{body.token}", error="m")
        # Dark on white in either colour scheme: many scanners cannot read the reverse.
        return {"image": code.svg_data_uri(scale=6, light="#fff")}

    return router
