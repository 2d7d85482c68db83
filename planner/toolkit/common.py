"""The shapes that results share."""

from collections.abc import Iterable
from typing import Annotated

from pydantic import BaseModel, Field

from planner.config.catalog import Chain
from planner.core.build import Fee
from planner.text import decimal
from planner.values import Token

# The name of a linked wallet. A hosted server keeps no names, and leaves it out.
WalletName = Annotated[str | None, Field(exclude_if=lambda name: name is None)]
# The server adds it to a read of the default wallet, when there are others.
WalletNote = WalletName


class Amount(BaseModel):
    # Strings, since JavaScript rounds a JSON number above 2^53.
    raw: str
    decimal: str
    symbol: str
    token: str


class FeeResult(BaseModel):
    name: str
    amount: Amount


class Tx(BaseModel):
    hash: str
    chain_id: int
    url: str | None


class NextAction(BaseModel):
    tool: str
    arguments: dict[str, str]
    why: str


class Gap(BaseModel):
    chain_id: int
    vault: str | None = None
    reason: str


def amount(token: Token, raw: int) -> Amount:
    return Amount(
        raw=str(raw),
        decimal=decimal(raw, token.decimals),
        symbol=token.symbol,
        token="native" if token.is_native else token.address,
    )


def known_amount(token: Token, raw: int | None) -> Amount | None:
    return None if raw is None else amount(token, raw)


def tx(chain: Chain, tx_hash: str) -> Tx:
    return Tx(hash=tx_hash, chain_id=chain.id, url=chain.tx_url(tx_hash))


def fee_results(fees: Iterable[Fee]) -> list[FeeResult]:
    return [FeeResult(name=fee.name, amount=amount(fee.token, fee.amount)) for fee in fees]
