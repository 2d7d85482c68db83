"""The routes that serve the demo wallets. The app checks Host, origin and size."""

from collections.abc import Callable
from pathlib import Path

import httpx
from fastapi import APIRouter, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import FileResponse, JSONResponse
from pydantic import ValidationError

from sandbox.node import RpcError
from sandbox.relay import (
    CHAIN_DISCONNECTED,
    INTERNAL_ERROR,
    INVALID_PARAMS,
    RefusedError,
    WalletRequest,
    relay,
)

STATIC = Path(__file__).with_name("static")
MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css"}


def wallet_router(rpc_urls: dict[int, str]) -> APIRouter:
    router = _serving("wallet.js", "dialog.js", "wallet.css")

    @router.post("/rpc")
    async def rpc(request: Request) -> JSONResponse:
        body = await request.body()
        return await _relayed(lambda: relay(WalletRequest.model_validate_json(body), rpc_urls))

    return router


def solana_wallet_router(rpc_url: str) -> APIRouter:
    """Beside `wallet_router`, which serves what the two wallets share."""
    # Imported here, since it needs the optional extra.
    from sandbox.solana import relay as solana

    router = _serving("solana-wallet.js")

    @router.post("/solana")
    async def send(request: Request) -> JSONResponse:
        body = await request.body()
        return await _relayed(lambda: solana.relay(body, rpc_url))

    return router


def _serving(*names: str) -> APIRouter:
    router = APIRouter(prefix="/sandbox")

    def serve(path: Path) -> None:
        @router.get(f"/{path.name}")
        async def file() -> FileResponse:
            return FileResponse(path, media_type=MEDIA_TYPES[path.suffix])

    for name in names:
        serve(STATIC / name)
    return router


async def _relayed(ask: Callable[[], object]) -> JSONResponse:
    try:
        return JSONResponse({"result": await run_in_threadpool(ask)})
    except ValidationError:
        return _error(400, INVALID_PARAMS, "The demo wallet cannot read this request.")
    except RefusedError as refusal:
        return _error(403, refusal.code, str(refusal))
    except RpcError as error:
        return _error(502, error.code or INTERNAL_ERROR, str(error))
    except (httpx.HTTPError, ValueError):
        return _error(502, CHAIN_DISCONNECTED, "The sandbox chain is not answering.")


def _error(status: int, code: int, message: str) -> JSONResponse:
    return JSONResponse({"error": {"code": code, "message": message}}, status)
