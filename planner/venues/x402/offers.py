"""What a seller asks for, in either version of the protocol, and the header that pays it."""

import base64
import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

import httpx
from pydantic import BaseModel, Field, JsonValue, ValidationError

from planner.chains.evm.abi.codec import checksum
from planner.chains.evm.abi.typed_data import TypedData
from planner.config.catalog import Chain
from planner.errors import WetinkError
from planner.values import Frozen, Token
from planner.venues.x402.authorization import domain_of
from planner.venues.x402.seller import Reply, ask
from planner.venues.x402.settings import Source

OFFER_SECONDS = 8.0
# The chosen entry is stored with the plan, and sent back in a header.
MOST_ENTRY_BYTES = 4096
PAYMENT_HEADERS = {1: "X-PAYMENT", 2: "PAYMENT-SIGNATURE"}

Entry = dict[str, JsonValue]
Hex = Annotated[str, Field(pattern=r"^0x[0-9a-fA-F]{40}$")]


class Offers(BaseModel):
    version: Literal[1, 2] = Field(alias="x402Version")
    accepts: list[Entry] = Field(max_length=64)
    error: JsonValue = None


class _Extra(BaseModel):
    name: str = Field(max_length=100)
    version: str = Field(max_length=100)
    method: Literal["eip3009"] = Field(default="eip3009", alias="assetTransferMethod")


class _Terms(BaseModel):
    amount: str = Field(pattern=r"^[1-9][0-9]{0,29}$")
    payee: Hex = Field(alias="payTo")
    extra: _Extra


class Acceptance(Frozen):
    """What a payment must repeat of the offer."""

    version: Literal[1, 2]
    # JSON, kept as text: nested in a plan, a seller's could be too deep to read back.
    repeated: str


@dataclass(frozen=True)
class Offer:
    price: int
    payee: str
    domain: TypedData
    acceptance: Acceptance


def offers_in(reply: Reply) -> Offers | None:
    header = reply.headers.get("payment-required")
    try:
        return Offers.model_validate_json(base64.b64decode(header) if header else reply.body)
    except ValueError:
        return None


async def fetch_offers(source: Source, query: str) -> Offers:
    reply = await ask(source, query, OFFER_SECONDS)
    if reply.status == httpx.codes.PAYMENT_REQUIRED:
        if offers := offers_in(reply):
            return offers
        raise _unusable(source, "asks for payment in a form that Wetink cannot read")
    if httpx.codes.is_redirect(reply.status):
        raise _unusable(source, "points to another address, and Wetink follows no redirect")
    if httpx.codes.is_success(reply.status):
        raise _unusable(source, "answered without asking for payment")
    message = f"The seller at {source.host} answered HTTP {reply.status}, and named no price."
    raise WetinkError("service_unavailable", message, "Try again later, or with another query.")


def choose(offers: Offers, source: Source, chain: Chain, token: Token, separator: bytes) -> Offer:
    """The cheapest that pays the source's payee, or else another's, which the caller refuses."""

    def require(found: Sequence[object], cause: str) -> None:
        if not found:
            raise _unusable(source, cause)

    networks = _networks(chain, offers.version)
    entries = [it for it in offers.accepts if it.get("network") in networks]
    require(entries, f"takes no payment on {chain.name}")
    entries = [it for it in entries if str(it.get("asset")).lower() == token.address.lower()]
    require(entries, f"does not take {chain.name}'s own USDC")
    entries = [it for it in entries if it.get("scheme") == "exact"]
    require(entries, "names no exact price")
    read = [offer for it in entries if (offer := _read(it, offers.version, chain, token))]
    require(read, "does not ask for a plain signed transfer of an amount above zero")
    read = [it for it in read if it.domain.domain_separator == separator]
    require(read, "asks for a signature that is not one for USDC itself")
    return min(read, key=lambda it: (it.payee != source.payee, it.price))


def payment_header(acceptance: Acceptance, signed: TypedData, signature: str) -> dict[str, str]:
    payload = {"signature": signature, "authorization": signed.message}
    repeated = json.loads(acceptance.repeated)
    payment = {"x402Version": acceptance.version, **repeated, "payload": payload}
    encoded = base64.b64encode(json.dumps(payment).encode()).decode()
    return {PAYMENT_HEADERS[acceptance.version]: encoded}


def _networks(chain: Chain, version: int) -> list[str]:
    """Version 1 goes by names. The signature holds the chain's id, whatever it is called."""
    names = [name.lower().replace(" ", "-") for name in (chain.name, *chain.aliases)]
    return names if version == 1 else [f"eip155:{chain.id}"]


def _read(entry: Entry, version: Literal[1, 2], chain: Chain, token: Token) -> Offer | None:
    repeated: Entry = {"accepted": entry}
    if version == 1:
        repeated = {"scheme": entry["scheme"], "network": entry["network"]}
        entry = entry | {"amount": entry.get("maxAmountRequired")}
    try:
        terms = _Terms.model_validate(entry)
    except ValidationError:
        return None
    if len(text := json.dumps(repeated)) > MOST_ENTRY_BYTES:
        return None
    domain = domain_of(chain.id, token.address, terms.extra.name, terms.extra.version)
    acceptance = Acceptance(version=version, repeated=text)
    return Offer(int(terms.amount), checksum(terms.payee), domain, acceptance)


def _unusable(source: Source, cause: str) -> WetinkError:
    message = f"The seller at {source.host} {cause}."
    return WetinkError("offer_unusable", message, "Nothing was paid. Check the source's settings.")
