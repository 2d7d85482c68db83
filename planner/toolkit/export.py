"""A plan as a record to keep. Fields are named one by one, so no link or secret can slip in."""

import re
from collections.abc import Sequence

from pydantic import BaseModel

from planner import registry
from planner.core import progress, status_text
from planner.core.effects import Observation
from planner.core.plan import Plan
from planner.core.step import Effect, effect_key
from planner.core.warnings import PlanWarning
from planner.store.plans import Event
from planner.text import clean, decimal, timestamp
from planner.toolkit.common import Amount, known_amount

LONGEST_CELL = 8_000
# Where a spreadsheet would start a formula. Some split cells at semicolons, whatever the quotes.
FORMULA = re.compile(r"(^|;)(?=[ \"]*[-=+@\uff0d\uff1d\uff0b\uff20])")
COLUMNS = (
    *("plan_id", "created_at", "status", "action", "chain_id", "owner", "receiver"),
    *("receiver_name", "paid", "paid_symbol", "received", "received_symbol", "gas_paid"),
    *("moved", "hashes", "warnings", "summary"),
)
VERBS = {"spend": "paid", "receive": "received", "allowance": "approved"}


class Movement(BaseModel):
    kind: str
    chain_id: int
    party: str
    symbol: str
    # None when it left no log, as a payout in the chain's coin does.
    actual: Amount | None

    def describe(self) -> str:
        size = self.actual.decimal if self.actual else "an unknown amount of"
        chain = registry.chain_key(self.chain_id)
        return f"{VERBS[self.kind]} {size} {self.symbol} on chain {chain}"


class Mined(BaseModel):
    step: str
    result: str
    chain_id: int
    hash: str | None
    # In whole coins of that chain.
    gas_paid: str | None


class LoggedEvent(BaseModel):
    at: str
    kind: str
    detail: str


class PlanRecord(BaseModel):
    plan_id: str
    created_at: str
    status: str
    action: str
    chain_id: int
    owner: str
    receiver: str
    receiver_name: str | None
    # Every receiver, with the name that was typed. The two fields above are the first one's.
    payees: dict[str, str | None]
    summary: str
    moved: list[Movement]
    transactions: list[Mined]
    warnings: list[PlanWarning]
    events: list[LoggedEvent]


def plan_record(plan: Plan, events: Sequence[Event]) -> PlanRecord:
    intent = plan.intent
    return PlanRecord(
        plan_id=plan.id,
        created_at=timestamp(plan.created_at),
        status=plan.status,
        action=intent.action,
        chain_id=intent.chain_id,
        owner=intent.owner,
        receiver=intent.receiver,
        receiver_name=intent.receiver_name,
        payees=intent.payees,
        summary=plan.baseline.summary,
        moved=[
            Movement(
                kind=seen.effect.kind,
                chain_id=seen.effect.chain_id or intent.chain_id,
                party=seen.effect.party,
                symbol=seen.effect.token.symbol,
                actual=known_amount(seen.effect.token, seen.amount),
            )
            for seen in progress.moved(plan)
        ],
        transactions=[
            Mined(
                step=each.step.title,
                result=each.result,
                chain_id=each.step.chain_id,
                hash=each.hash,
                gas_paid=_coins(each.step.chain_id, each.gas_paid),
            )
            for each in plan.settlements
        ],
        warnings=[*plan.baseline.warnings, *status_text.outcome_warnings(plan)],
        events=[LoggedEvent(at=timestamp(e.at), kind=e.kind, detail=e.detail) for e in events],
    )


def spreadsheet_row(plan: Plan) -> dict[str, str]:
    record = plan_record(plan, ())
    payments = [seen for seen in progress.moved(plan) if seen.effect.bounded]
    cells = record.model_dump(include=set(COLUMNS))
    cells["receiver"] = " ".join(record.payees)
    if any(record.payees.values()):
        cells["receiver_name"] = ", ".join(name or "" for name in record.payees.values())
    cells["paid"], cells["paid_symbol"] = _total("spend", payments)
    cells["received"], cells["received_symbol"] = _total("receive", payments[::-1])
    # Another chain's gas is in another coin.
    here = [each for each in plan.settlements if each.step.chain_id == record.chain_id]
    gas = progress.gas_paid(plan.model_copy(update={"settlements": here}))
    cells["gas_paid"] = _coins(record.chain_id, gas)
    cells["moved"] = ", ".join(each.describe() for each in record.moved)
    cells["hashes"] = " ".join(dict.fromkeys(tx.hash for tx in record.transactions if tx.hash))
    cells["warnings"] = " ".join(each.code for each in record.warnings)
    return {name: inert("" if cell is None else str(cell)) for name, cell in cells.items()}


def _coins(chain_id: int, units: int | None) -> str | None:
    decimals = registry.family_of_chain(chain_id).coin_decimals
    return None if units is None else decimal(units, decimals)


def _total(kind: str, payments: Sequence[Observation]) -> tuple[str | None, str | None]:
    """All that moved of the first token to move this way."""
    first = next((seen.effect for seen in payments if seen.effect.kind == kind), None)
    if first is None:
        return None, None
    amounts = [seen.amount for seen in payments if _sum_key(seen.effect) == _sum_key(first)]
    total = decimal(sum(filter(None, amounts)), first.token.decimals)
    return "unknown" if None in amounts else total, first.token.symbol


def _sum_key(effect: Effect) -> tuple[str, bool]:
    """Payments to different payees add up."""
    if effect.origin == effect.party:
        return effect_key(effect.kind, effect.token, effect.chain_id), True
    return effect.key, False


def inert(text: str) -> str:
    return FORMULA.sub(r"\1'", clean(text, LONGEST_CELL))
