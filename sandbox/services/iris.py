"""Circle's Iris API: fees, the Fast allowance, attested messages and re-attestation."""

import re
from datetime import UTC, datetime
from http import HTTPStatus
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from sandbox.cctp import FAST, FORWARD_HOOK, STANDARD, read, rewrite
from sandbox.services.bridge import Bridge, Transfer

Reply = tuple[HTTPStatus, Any]
NOT_FOUND = HTTPStatus.NOT_FOUND, {"error": "Message not found for provided parameters"}


def answer(bridge: Bridge, method: str, url: str) -> Reply:
    parts = urlsplit(url)
    query = dict(parse_qsl(parts.query))
    with bridge.lock:
        match method, *parts.path.split("/")[1:]:
            case "GET", "v2", "burn", "USDC", "fees", source, destination:
                return _forced(bridge.fees_status) or _fees(bridge, source, destination, query)
            case "GET", "v2", "fastBurn", "USDC", "allowance":
                return _forced(bridge.fees_status) or _allowance(bridge)
            case "GET", "v2", "messages", source:
                return _forced(bridge.status) or _messages(bridge, int(source), query)
            case "POST", "v2", "reattest", nonce:
                return _forced(bridge.status) or _reattest(bridge, nonce)
    return HTTPStatus.NOT_FOUND, {"error": "No such route."}


def _forced(status: int | None) -> Reply | None:
    if status is None:
        return None
    if status == HTTPStatus.NOT_FOUND:
        return NOT_FOUND
    return HTTPStatus(status), {"error": HTTPStatus(status).phrase}


def _fees(bridge: Bridge, source: str, destination: str, query: dict[str, str]) -> Reply:
    known = int(source) in bridge.sources and int(destination) in bridge.destinations
    if not known or source == destination:
        raise ValueError("Invalid source or destination domain")
    # Standard comes first and in strings, so that a reader must pick by threshold and parse both.
    standard: dict[str, Any] = {"finalityThreshold": STANDARD, "minimumFee": bridge.standard_bps}
    fast: dict[str, Any] = {"finalityThreshold": FAST, "minimumFee": float(bridge.fast_bps)}
    if query.get("forward") == "true":
        if not bridge.destinations[int(destination)].is_forward_hook(FORWARD_HOOK):
            raise ValueError("Forwarding is not offered to that domain")
        high = bridge.forward_fee + bridge.setup_fee * (
            query.get("includeRecipientSetup") == "true"
        )
        fast["forwardFee"] = {"low": high * 98 // 100, "med": high * 99 // 100, "high": high}
        standard["forwardFee"] = {level: str(fee) for level, fee in fast["forwardFee"].items()}
    return HTTPStatus.OK, [standard, fast]


def _allowance(bridge: Bridge) -> Reply:
    now = datetime.now(UTC).isoformat()
    return HTTPStatus.OK, {"allowance": bridge.fast_allowance / 10**6, "lastUpdated": now}


def _messages(bridge: Bridge, source: int, query: dict[str, str]) -> Reply:
    if source not in bridge.sources:
        raise ValueError("Invalid source domain")
    if "nonce" in query:
        known = bridge.transfers.get(_word(query["nonce"]))
        transfers = [known] if known and known.source.id == source else []
    else:
        burn_hash = "0x" + _word(query.get("transactionHash", "")).hex()
        transfers = bridge.burns_in(bridge.sources[source], burn_hash)
    # Indexing takes the first half of the wait for the attestation.
    if not transfers or not bridge.has_waited(transfers[0].seen_at, stages=0.5):
        return NOT_FOUND
    for transfer in transfers:
        bridge.advance(transfer)
    return HTTPStatus.OK, {"messages": [_told(bridge, transfer) for transfer in transfers]}


def _reattest(bridge: Bridge, nonce: str) -> Reply:
    transfer = bridge.transfers.get(_word(nonce))
    if transfer is None or transfer.attested_at is None:
        return NOT_FOUND
    bridge.sign(transfer)
    return HTTPStatus.OK, {"message": "Re-attestation requested.", "nonce": nonce}


def _word(text: str) -> bytes:
    if not re.fullmatch(r"0x[0-9a-fA-F]{64}", text):
        raise ValueError("Give a transactionHash or a nonce of 32 bytes in hex")
    return bytes.fromhex(text[2:])


def _entry(bridge: Bridge, transfer: Transfer) -> dict[str, Any]:
    entry = {
        "status": "pending_confirmations" if transfer.attested_at is None else "complete",
        "message": "0x" + transfer.message.hex(),
        "attestation": transfer.attestation or "PENDING",
        "eventNonce": "0x" + transfer.nonce.hex(),
        "cctpVersion": 2,
        "decodedMessage": None,
        "delayReason": transfer.delay_reason,
    }
    forwarding = {
        "forwardState": transfer.forward_state,
        "forwardErrorCode": transfer.forward_error,
        "forwardTxHash": None if bridge.omit_forward_hash else transfer.forward_hash,
    }
    return entry | {key: value for key, value in forwarding.items() if value}


def _told(bridge: Bridge, transfer: Transfer) -> dict[str, Any]:
    """The entry as `forge` has it. Altered bytes keep the true signature, so they cannot mint."""
    entry, forge = _entry(bridge, transfer), bridge.forge
    if forge is None or transfer.attested_at is None:
        return entry
    if callable(forge):
        return forge(entry)

    def altered(**values: int) -> dict[str, Any]:
        message = rewrite(transfer.message, **values)
        nonce = f"0x{read(message, 'nonce'):064x}"
        return entry | {"message": "0x" + message.hex(), "eventNonce": nonce}

    match forge:
        case "recipient":
            return altered(mintRecipient=int(transfer.source.node.stranger, 16))
        case "amount":
            return altered(amount=read(transfer.message, "amount") + 1)
        case "zero_nonce":
            return altered(nonce=0)
        case "attestation":
            return entry | {"attestation": "0x" + "1b" * 65}
        case "earlier_nonce":
            twins = [each for each in _minted(bridge) if each.emitted == transfer.emitted]
            return _entry(bridge, twins[0]) if twins else entry
        case "forward_hash":
            hashes = [each.forward_hash for each in _minted(bridge) if each is not transfer]
            other = next(filter(None, hashes), None)
            return entry | {"forwardState": "COMPLETE", "forwardTxHash": other} if other else entry


def _minted(bridge: Bridge) -> list[Transfer]:
    return [each for each in bridge.transfers.values() if each.destination.is_minted(each.nonce)]
