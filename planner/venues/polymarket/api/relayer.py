"""Polymarket's relayer: only it can deploy a deposit wallet, or run a batch through one."""

from typing import Annotated, Any

import httpx
from pydantic import BaseModel, Field, SecretStr
from pydantic_core import to_json

from planner.chains.evm.abi.typed_data import TypedData
from planner.chains.evm.rpc.node import Node
from planner.core.submission import SubmitResult
from planner.errors import WetinkError
from planner.text import clean
from planner.venues.polymarket.api.clob import SignedOutError, refusal_in
from planner.venues.polymarket.api.credentials import UNAUTHORISED, ApiKey, CredentialStore
from planner.venues.polymarket.api.replies import Handle, Sentence
from planner.venues.polymarket.contracts import Contracts
from planner.venues.polymarket.track.lapsing import TOO_LATE

FAILED = ("STATE_FAILED", "STATE_INVALID")
SUBMIT = "/submit"
WANTS_KEY = "it wants a Relayer key. Make one on Polymarket's site, and add it to Wetink's settings"
# The relayer refuses a batch whose deadline is nearer than this.
LEAST_SECONDS_LEFT = 300


class _Nonce(BaseModel):
    nonce: int = Field(ge=0, lt=2**256)


class _Submitted(BaseModel):
    id: Annotated[Handle, Field(alias="transactionID", pattern=r"^[\w-]+$")]


class _Relayed(BaseModel):
    state: str
    error_msg: Sentence | None = None


async def next_nonce(node: Node, owner: str) -> int:
    found: _Nonce = await node.services.ask(
        "polymarket_relayer",
        _Nonce,
        path="/v1/account/transactions/params",
        query={"address": owner, "type": "WALLET"},
    )
    return found.nonce


async def failure_of(node: Node, reply: SubmitResult | None) -> str | None:
    """Why the relayer says that it gave up. Its silence shows nothing."""
    if reply is None or "id" not in reply.data:
        return None
    path = f"/v1/account/transactions/{reply.data['id']}"
    try:
        found: _Relayed = await node.services.ask("polymarket_relayer", _Relayed, path=path)
    except WetinkError:
        return None
    return (found.error_msg or "it gave no reason") if found.state in FAILED else None


class Relayer:
    def __init__(self, credential_store: CredentialStore, key: SecretStr | None) -> None:
        self._credential_store, self._key = credential_store, key
        self._services = credential_store.node.services
        self._private: list[str] = []

    async def deploy(self) -> SubmitResult:
        return await self._submit({"type": "WALLET-CREATE"})

    async def run(self, batch: TypedData, signature: str) -> SubmitResult:
        signed = batch.message
        if int(str(signed["deadline"])) - self._credential_store.node.now() < LEAST_SECONDS_LEFT:
            return TOO_LATE
        calls = {name: signed[name] for name in ("deadline", "calls")}
        return await self._submit(
            {
                "type": "WALLET",
                "nonce": signed["nonce"],
                "signature": signature,
                "depositWalletParams": {"depositWallet": signed["wallet"], **calls},
            }
        )

    async def _submit(self, request: dict[str, Any]) -> SubmitResult:
        factory = Contracts(self._credential_store.node.chain)["wallet_factory"]
        body = to_json(
            {"from": self._credential_store.owner, "to": factory, "metadata": "Wetink"} | request
        )
        credential_store = self._credential_store
        if self._key:
            self._private.append(key := self._key.get_secret_value())
            headers = {"RELAYER_API_KEY": key, "RELAYER_API_KEY_ADDRESS": credential_store.owner}
            return self._read(
                await self._services.send("polymarket_relayer", "POST", SUBMIT, None, body, headers)
            )
        for renew in (False, True):
            try:
                builder = await self._builder_key(renew=renew)
            except WetinkError as error:
                return SubmitResult(taken=False, words=error.message)
            reply = await credential_store.as_builder(
                builder, "polymarket_relayer", "POST", SUBMIT, body
            )
            # A key that was refused got nothing run, so the same bytes can go with a new one.
            if reply.status_code != UNAUTHORISED:
                break
        return self._read(reply)

    async def _builder_key(self, *, renew: bool) -> ApiKey:
        if (credentials := await self._credential_store.get()) is None:
            raise SignedOutError
        builder = await self._credential_store.builder_key(credentials, renew=renew)
        self._private += builder.model_dump().values()
        return builder

    def _read(self, reply: httpx.Response) -> SubmitResult:
        if (words := refusal_in(reply)) is not None:
            for secret in self._private:
                words = words.replace(secret, "…")
            if reply.status_code == UNAUTHORISED:
                words = WANTS_KEY
            return SubmitResult(taken=False, words=clean(words, 160))
        submitted: _Submitted = self._services.parse("polymarket_relayer", _Submitted, reply)
        return SubmitResult(taken=True, data={"id": submitted.id})
