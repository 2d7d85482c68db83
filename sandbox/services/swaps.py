"""The swap quote and dynamic route services. Both sell on the sandbox's aggregator."""

from typing import Annotated, Any, Literal

from eth_utils.address import to_checksum_address
from pydantic import AfterValidator, BaseModel, Field
from pydantic.alias_generators import to_camel

from sandbox.abi import calldata
from sandbox.chain import BPS, LocalChain

AGGREGATOR_NAME = "sandbox"
SWAP = "swap((address,uint256,address,uint256,address,uint256))"
FEE_BPS = 5
LIE_BPS = 1_000
THE_CALLER = "0x" + "00" * 20
NEVER = 2**256 - 1

Address = Annotated[str, AfterValidator(to_checksum_address)]
Amount = Annotated[str, Field(pattern=r"^[1-9][0-9]{0,39}$")]


class Request(BaseModel, alias_generator=to_camel):
    chain_id: int
    system_name: Literal["gen3"]
    slippage_bps: int = Field(ge=0, le=BPS)


class QuoteRequest(Request):
    sell_token: Address
    buy_token: Address
    sell_amount: Amount
    taker: Address


class Liquidation(BaseModel, alias_generator=to_camel):
    token: Address
    amount: Amount
    buy_token: Address


class RoutesRequest(Request):
    tokens_to_liquidate: list[Liquidation]


def quote(chain: LocalChain, body: Any) -> dict[str, Any]:
    asked = QuoteRequest.model_validate(body)
    _check_chain(chain, asked)
    lie = chain.services.lie
    sold = int(asked.sell_amount)
    bought = _proceeds(chain, asked.sell_token, sold, asked.buy_token)
    if lie == "price":
        bought = _less(bought, LIE_BPS)
    if lie == "amount":
        # It still pays in full, so only the input left in the router gives it away.
        sold = _less(sold, LIE_BPS)
    recipient = chain.stranger if lie == "recipient" else asked.taker
    now = chain.now()
    expiry = now + chain.services.order_seconds
    order = (asked.sell_token, sold, asked.buy_token, bought, recipient, expiry)
    return {
        "aggregatorName": AGGREGATOR_NAME,
        "asyncSwapper": chain.unregistered_swapper if lie == "swapper" else chain.addresses.swapper,
        "buyAmount": str(bought),
        "minBuyAmount": str(_less(bought, asked.slippage_bps)),
        "tx": {"data": "0x" + calldata(SWAP, order).hex()},
        "expiration": now + chain.services.quote_seconds,
    }


def routes(chain: LocalChain, body: Any) -> dict[str, Any]:
    asked = RoutesRequest.model_validate(body)
    _check_chain(chain, asked)
    try:
        return {"success": True, "results": [_route(chain, x) for x in asked.tokens_to_liquidate]}
    except ValueError:
        return {"success": False, "results": []}


def _route(chain: LocalChain, sale: Liquidation) -> dict[str, str]:
    bought = _proceeds(chain, sale.token, int(sale.amount), sale.buy_token)
    order = (sale.token, int(sale.amount), sale.buy_token, bought, THE_CALLER, NEVER)
    return {
        "fromToken": sale.token,
        "toToken": sale.buy_token,
        "target": chain.addresses.aggregator,
        "data": "0x" + calldata(SWAP, order).hex(),
        "aggregator": AGGREGATOR_NAME,
        "sellAmount": sale.amount,
        "buyAmount": str(bought),
    }


def _check_chain(chain: LocalChain, asked: Request) -> None:
    if asked.chain_id != chain.chain_id:
        raise ValueError(f"This URL serves chain {chain.chain_id}.")


def _proceeds(chain: LocalChain, sell: str, amount: int, buy: str) -> int:
    prices = chain.usd_prices
    if sell == buy or not {sell, buy} <= prices.keys():
        raise ValueError(f"No route from {sell} to {buy}.")
    sell_unit, buy_unit = (10 ** chain.call(token, "decimals()") for token in (sell, buy))
    return _less(amount * prices[sell] * buy_unit // (prices[buy] * sell_unit), FEE_BPS)


def _less(amount: int, bps: int) -> int:
    return amount * (BPS - bps) // BPS
