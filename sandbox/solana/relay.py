"""What the Solana demo wallet may ask of a node. Its key is public: only the sandbox will do."""

import httpx
from pydantic import BaseModel, Field

from sandbox.node import rpc
from sandbox.relay import CHAIN_DISCONNECTED, RefusedError, is_loopback
from sandbox.solana.addresses import GENESIS


class Signed(BaseModel, extra="forbid"):
    transaction: str = Field(pattern=r"^[A-Za-z0-9+/]+=*$")


def relay(body: bytes, url: str) -> str:
    """The transaction's signature. A bad body raises pydantic's ValidationError."""
    signed = Signed.model_validate_json(body)
    if not is_loopback(url):
        raise RefusedError(CHAIN_DISCONNECTED, "The demo wallet talks to this computer only.")
    with httpx.Client(trust_env=False) as http:
        # Asked every time, since another node may have taken over the port.
        if rpc(http, url, "getGenesisHash") != GENESIS:
            raise RefusedError(CHAIN_DISCONNECTED, "The node is not running this sandbox chain.")
        return str(rpc(http, url, "sendTransaction", signed.transaction, {"encoding": "base64"}))
