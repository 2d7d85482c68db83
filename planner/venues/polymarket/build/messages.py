"""The typed data that an owner signs for Polymarket, and the form in which it is posted."""

from collections.abc import Sequence
from typing import Any, cast

from planner.chains.evm.abi.codec import to_bytes, to_hex
from planner.chains.evm.abi.typed_data import TypedData, fields
from planner.values import Call
from planner.venues.polymarket.contracts import System
from planner.venues.polymarket.markets import Side
from planner.venues.polymarket.wallets import TradingWallet

ZERO_WORD = "0x" + "00" * 32
SIDES = ("buy", "sell")
SIGNATURE_TYPES = {"safe": 2, "deposit": 3}
ORDER = fields(
    "uint256 salt,address maker,address signer,uint256 tokenId,uint256 makerAmount,"
    "uint256 takerAmount,uint8 side,uint8 signatureType,uint256 timestamp,bytes32 metadata,"
    "bytes32 builder"
)
WRAPPER = fields(
    "Order contents,string name,string version,uint256 chainId,address verifyingContract,"
    "bytes32 salt"
)
BATCH = fields("address wallet,uint256 nonce,uint256 deadline,Call[] calls")
CALL = fields("address target,uint256 value,bytes data")
CANCEL = fields("address wallet,string orders,string request")


def plain_order(
    chain_id: int,
    system: System,
    wallet: TradingWallet,
    owner: str,
    *,
    token_id: str,
    side: Side,
    amounts: tuple[int, int],
    salt: int,
    milliseconds: int,
) -> TypedData:
    """Its digest is the order's id, whichever form the owner signs."""
    return TypedData(
        domain={
            "name": "Polymarket CTF Exchange",
            "version": system.version,
            "chainId": chain_id,
            "verifyingContract": system.exchange,
        },
        structs={"Order": ORDER},
        primary="Order",
        message={
            "salt": str(salt),
            "maker": wallet.address,
            "signer": wallet.address if wallet.kind == "deposit" else owner,
            "tokenId": token_id,
            "makerAmount": str(amounts[0]),
            "takerAmount": str(amounts[1]),
            "side": SIDES.index(side),
            "signatureType": SIGNATURE_TYPES[wallet.kind],
            "timestamp": str(milliseconds),
            "metadata": ZERO_WORD,
            "builder": ZERO_WORD,
        },
    )


def to_be_signed(order: TypedData, wallet: TradingWallet) -> TypedData:
    """A deposit wallet takes ERC-7739's wrapper, under the exchange's own domain."""
    if wallet.kind != "deposit":
        return order
    about_wallet = _wallet_domain(cast("int", order.domain["chainId"]), wallet.address)
    return TypedData(
        domain=order.domain,
        structs={"TypedDataSign": WRAPPER, "Order": ORDER},
        primary="TypedDataSign",
        message={"contents": order.message, **about_wallet, "salt": ZERO_WORD},
    )


def order_fields(signed: TypedData) -> dict[str, Any]:
    return cast("dict[str, Any]", signed.message.get("contents", signed.message))


def posted_order(signed: TypedData, signature: str, expiration: int) -> dict[str, Any]:
    order = order_fields(signed)
    if signed.primary != "Order":
        kind = signed.type_string("Order").encode()
        tail = signed.domain_separator + signed.struct_hash("Order", order) + kind
        signature = to_hex(to_bytes(signature) + tail + len(kind).to_bytes(2))
    return order | {
        "salt": int(order["salt"]),
        "side": SIDES[order["side"]].upper(),
        "expiration": str(expiration),
        "signature": signature,
    }


def batch(
    chain_id: int, wallet: str, nonce: int, deadline: int, calls: Sequence[Call]
) -> TypedData:
    return TypedData(
        domain=_wallet_domain(chain_id, wallet),
        structs={"Batch": BATCH, "Call": CALL},
        primary="Batch",
        message={
            "wallet": wallet,
            "nonce": str(nonce),
            "deadline": str(deadline),
            "calls": [{"target": it.to, "value": str(it.value), "data": it.data} for it in calls],
        },
    )


def cancellation(chain_id: int, wallet: str, orders: Sequence[str], request: str) -> TypedData:
    """Polymarket wants no signature for this. Wetink does: a click could be the agent's."""
    return TypedData(
        domain={"name": "Wetink", "version": "1", "chainId": chain_id},
        structs={"CancelOrders": CANCEL},
        primary="CancelOrders",
        message={"wallet": wallet, "orders": " ".join(orders) or "all", "request": request},
    )


def _wallet_domain(chain_id: int, wallet: str) -> dict[str, Any]:
    return {
        "name": "DepositWallet",
        "version": "1",
        "chainId": chain_id,
        "verifyingContract": wallet,
    }
