"""The relayer, which deploys deposit wallets and submits the batches that their owners signed."""

import json
from collections.abc import Callable
from functools import partial
from typing import Any, Literal

from eth_abi.abi import decode
from eth_utils.address import to_checksum_address
from pydantic import Field

from sandbox.node import RpcError
from sandbox.polymarket.auth import check_relayer_access
from sandbox.polymarket.contracts import UNLIMITED
from sandbox.polymarket.records import Body, Relayed
from sandbox.polymarket.state import State
from sandbox.polymarket.wire import Address, ApiError, Digits, HangUpError, Hex, Request, unhex

BATCH_ABI = "(address,uint256,uint256,(address,uint256,bytes)[])"
APPROVE = "0x095ea7b3"
LEAST_SECONDS_LEFT = 300


class Call(Body):
    target: Address
    value: Digits
    data: Hex


class WalletParams(Body):
    deposit_wallet: Address
    deadline: Digits
    calls: list[Call] = Field(min_length=1)


class Submission(Body):
    type: Literal["WALLET", "WALLET-CREATE"]
    sender: Address = Field(alias="from")
    to: Address


class SignedBatch(Submission):
    nonce: Digits
    signature: Hex
    deposit_wallet_params: WalletParams


def deployed(state: State, request: Request) -> Any:
    return {"deployed": state.contracts.has_code(to_checksum_address(request.need("address")))}


def params(state: State, request: Request) -> Any:
    if request.need("type") != "WALLET":
        raise ApiError(400, "invalid type")
    owner = to_checksum_address(request.need("address"))
    wallet = state.contracts.wallet_of(owner)
    nonce = state.chain.call(wallet, "nonce()") if state.contracts.has_code(wallet) else 0
    return {"address": owner, "nonce": str(nonce)}


def submit(state: State, request: Request) -> Any:
    state.submitted.append(json.loads(request.body))
    check_relayer_access(state, request)
    asked = Submission.model_validate_json(request.body)
    if asked.to != state.at.wallet_factory:
        raise ApiError(400, "invalid to address")
    if asked.type == "WALLET":
        relayed = Relayed(_batch(state, SignedBatch.model_validate_json(request.body)))
    else:
        relayed = Relayed(_creation(state, asked.sender))

    mishap, state.next_batch = state.next_batch, None
    if mishap == "lost":
        raise HangUpError
    state.relayed[relayed.id] = relayed
    if mishap == "failed":
        relayed.state, relayed.error = "STATE_FAILED", "transaction could not be mined"
    elif mishap != "held":
        mine(relayed)
    if mishap == "reply_dropped":
        raise HangUpError
    return {"transactionID": relayed.id, "state": "STATE_NEW"}


def transaction(state: State, _: Request, transaction_id: str) -> Any:
    if not (found := state.relayed.get(transaction_id)):
        raise ApiError(404, "transaction not found")
    return {
        "transaction_id": found.id,
        "transaction_hash": found.transaction_hash,
        "state": found.state,
        "error_msg": found.error,
    }


def mine(relayed: Relayed) -> None:
    try:
        relayed.transaction_hash, relayed.state = relayed.send(), "STATE_CONFIRMED"
    except RpcError as error:
        relayed.state, relayed.error = "STATE_FAILED", str(error)


def _creation(state: State, owner: str) -> Callable[[], str]:
    if state.contracts.has_code(state.contracts.wallet_of(owner)):
        raise ApiError(400, "wallet already deployed")
    return partial(state.contracts.create_wallet, owner, uups=False)


def _batch(state: State, asked: SignedBatch) -> Callable[[], str]:
    chain, contracts, details = state.chain, state.contracts, asked.deposit_wallet_params
    wallet = details.deposit_wallet
    if not contracts.has_code(wallet):
        raise ApiError(400, "wallet is not deployed")
    if contracts.owner_of(wallet) != asked.sender:
        raise ApiError(400, "from is not the owner of the wallet")
    if int(asked.nonce) != chain.call(wallet, "nonce()"):
        raise ApiError(400, "invalid nonce")
    if int(details.deadline) < chain.now() + LEAST_SECONDS_LEFT:
        raise ApiError(400, "deadline too soon")
    for call in details.calls:
        _check_call(state, call)
    calls = [(call.target, int(call.value), unhex(call.data)) for call in details.calls]
    signed = ((wallet, int(asked.nonce), int(details.deadline), calls), unhex(asked.signature))
    if not chain.call(wallet, f"isSigned({BATCH_ABI},bytes)", *signed):
        raise ApiError(400, "invalid signature")
    signature = f"proxy({BATCH_ABI},bytes)"
    return partial(chain.send, asked.to, signature, *signed, sender=contracts.operator)


def _check_call(state: State, call: Call) -> None:
    if call.target == state.at.pusd and call.data.lower().startswith(APPROVE):
        spender, amount = decode(["address", "uint256"], unhex(call.data)[4:])
        if to_checksum_address(spender) in state.at.order_spenders and amount != UNLIMITED:
            raise ApiError(400, "call blocked: the approval must be for the maximum amount")
