"""What the agent is told of purchases. Dollars are decimal strings."""

from typing import Literal

from pydantic import BaseModel

# "pending": the seller has the authorisation, and the chain has yet to show either outcome.
Payment = Literal["unsigned", "pending", "paid", "not_paid"]
# "failed": the seller replied without an answer. "lost": no whole reply reached Wetink.
Delivery = Literal["not_requested", "pending", "delivered", "failed", "lost"]


class SellerReply(BaseModel):
    caution: str
    http_status: int
    # Whether there was more than this.
    cut: bool
    untrusted_text: str


class PurchaseReport(BaseModel):
    source: str
    payment: Payment
    delivery: Delivery
    reply: SellerReply | None


class SourceResult(BaseModel):
    name: str
    description: str
    chain: str
    price_cap_usd: str


class PurchaseStatus(BaseModel):
    spent_usd: str | None
    reserved_usd: str | None
    # Null when purchases have no budget of their own.
    left_usd: str | None
    sources: list[SourceResult]
