"""API credentials: getting them with one signature, signing requests with them, revoking them."""

import base64
import hmac
from collections.abc import Callable
from functools import partial
from typing import Annotated

import httpx
from pydantic import AfterValidator, AliasChoices, BaseModel, Field

from planner.chains.evm.abi.typed_data import TypedData, fields
from planner.chains.evm.rpc.node import Node
from planner.config.catalog import ServiceName
from planner.store.keyring import Keyring
from planner.venues.polymarket.api.clock import MARGIN_SECONDS, ServerClock
from planner.venues.polymarket.api.replies import Handle

CLOB_AUTH = fields("address address,string timestamp,uint256 nonce,string message")
ATTESTATION = "This message attests that I control the given wallet"
API_KEY, BUILDER_KEY = "/auth/api-key", "/auth/builder-api-key"
UNAUTHORISED = 401


def _decodable(secret: str) -> str:
    base64.urlsafe_b64decode(secret)
    return secret


class ApiKey(BaseModel):
    key: Handle = Field(validation_alias=AliasChoices("key", "apiKey"), repr=False)
    secret: Annotated[Handle, AfterValidator(_decodable)] = Field(repr=False)
    passphrase: Handle = Field(repr=False)

    def headers(self, prefix: str, now: int, method: str, path: str, body: bytes) -> dict[str, str]:
        signed = f"{now}{method}{path}".encode() + body
        mac = hmac.digest(base64.urlsafe_b64decode(self.secret), signed, "sha256")
        return {
            f"{prefix}_API_KEY": self.key,
            f"{prefix}_PASSPHRASE": self.passphrase,
            f"{prefix}_TIMESTAMP": str(now),
            f"{prefix}_SIGNATURE": base64.urlsafe_b64encode(mac).decode(),
        }


class Credentials(BaseModel):
    clob: ApiKey
    # For the relayer.
    builder: ApiKey | None = None


def sign_in_message(chain_id: int, owner: str, now: int) -> TypedData:
    return TypedData(
        domain={"name": "ClobAuthDomain", "version": "1", "chainId": chain_id},
        structs={"ClobAuth": CLOB_AUTH},
        primary="ClobAuth",
        message={"address": owner, "timestamp": str(now), "nonce": "0", "message": ATTESTATION},
    )


class CredentialStore:
    """One owner's credentials."""

    def __init__(self, node: Node, keyring: Keyring, owner: str, clock: ServerClock) -> None:
        self.node, self.owner, self.clock = node, owner, clock
        # By Wetink's own clock, which its records go by.
        self.now = clock.local()
        self._keyring = keyring
        self._name = f"polymarket:{node.chain.id}:{owner}"

    async def get(self) -> Credentials | None:
        stored = await self._keyring.get(self._name)
        return Credentials.model_validate_json(stored) if stored else None

    async def forget(self) -> None:
        await self._keyring.forget(self._name)

    async def sign_in(self, message: TypedData, signature: str) -> None:
        """The signature would fetch the credentials again, so it is kept nowhere."""
        services = self.node.services
        headers = {
            "POLY_ADDRESS": self.owner,
            "POLY_SIGNATURE": signature,
            "POLY_TIMESTAMP": str(message.message["timestamp"]),
            "POLY_NONCE": "0",
        }
        reply = await services.send("polymarket_clob", "POST", API_KEY, headers=headers)
        if reply.status_code == 400:
            path = "/auth/derive-api-key"
            reply = await services.send("polymarket_clob", "GET", path, headers=headers)
        before = await self.get()
        key = services.parse("polymarket_clob", ApiKey, reply)
        await self._keep(Credentials(clob=key, builder=before.builder if before else None))

    async def builder_key(self, credentials: Credentials, *, renew: bool = False) -> ApiKey:
        if credentials.builder is None or renew:
            reply = await self.as_trader(credentials.clob, "POST", BUILDER_KEY)
            credentials.builder = self.node.services.parse("polymarket_clob", ApiKey, reply)
            await self._keep(credentials)
        assert credentials.builder is not None
        return credentials.builder

    async def revoke(self) -> None:
        """They are forgotten only once Polymarket has ended them: else nobody here could."""
        if (credentials := await self.get()) is None:
            return
        ending = [partial(self.as_trader, credentials.clob, "DELETE", API_KEY)]
        if builder := credentials.builder:
            # Last, so that its failure cannot keep the stronger key alive.
            ending.append(
                partial(self.as_builder, builder, "polymarket_clob", "DELETE", BUILDER_KEY)
            )
        for end in ending:
            reply = await end()
            if not (reply.is_success or reply.status_code == UNAUTHORISED):
                self.node.services.parse("polymarket_clob", object, reply)
        await self.forget()

    async def as_trader(
        self,
        key: ApiKey,
        method: str,
        path: str,
        body: bytes = b"",
        query: dict[str, str] | None = None,
    ) -> httpx.Response:
        def headers(now: int) -> dict[str, str]:
            return key.headers("POLY", now, method, path, body) | {"POLY_ADDRESS": self.owner}

        return await self._stamped("polymarket_clob", method, path, query, body, headers)

    async def as_builder(
        self, key: ApiKey, service: ServiceName, method: str, path: str, body: bytes = b""
    ) -> httpx.Response:
        def headers(now: int) -> dict[str, str]:
            return key.headers("POLY_BUILDER", now, method, path, body)

        return await self._stamped(service, method, path, None, body, headers)

    async def _stamped(
        self,
        service: ServiceName,
        method: str,
        path: str,
        query: dict[str, str] | None,
        body: bytes,
        headers: Callable[[int], dict[str, str]],
    ) -> httpx.Response:
        """A 401 means that nothing was done, so if the stamp was off the same bytes go again."""
        send = partial(self.node.services.send, service, method, path, query, body)
        stamp = await self.clock.now(self.node)
        reply = await send(headers(stamp))
        if reply.status_code == UNAUTHORISED:
            await self.clock.correct(self.node)
            if abs((corrected := await self.clock.now(self.node)) - stamp) >= MARGIN_SECONDS:
                return await send(headers(corrected))
        return reply

    async def _keep(self, credentials: Credentials) -> None:
        await self._keyring.keep(self._name, credentials.model_dump_json().encode())
