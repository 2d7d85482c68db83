"""A vault's risk facts in words for a person, on the signing page or in a terminal."""

from collections.abc import Callable, Iterator
from datetime import date
from decimal import Decimal
from typing import Any, TypeVar

from planner.products.vaults.insights import DAY_SECONDS
from planner.products.vaults.results.risk import (
    Age,
    Cash,
    ControllerResult,
    Fact,
    Fall,
    Fees,
    Risk,
    WarningResult,
)
from planner.products.vaults.risk import MakersWarning
from planner.toolkit.common import Amount
from planner.values import Frozen

T = TypeVar("T")

UNREAD = "It could not be read just now."
# Rounding alone leaves a few units of bad debt. Less than this part of the vault raises no alert.
DUST_PART = 10**6


class RiskLine(Frozen):
    label: str
    text: str
    # What it means, and where it is from; or why it is unknown.
    detail: str | None = None
    address: str | None = None


class RiskAlert(Frozen):
    title: str
    text: str


class RiskWords(Frozen):
    title: str
    # What must not be hidden in a fold.
    alerts: list[RiskAlert]
    lines: list[RiskLine]


def risk_words(symbol: str, risk: Risk) -> RiskWords:
    lines = [
        *_controllers(risk.controllers),
        _line("Notice of changes", risk.timelock_seconds, _delay),
        _line("Fees", risk.fees, _fees),
        _line("Size", risk.size, _tokens),
        _line("Age", risk.age, _age),
        _line("Worst fall in value", risk.worst_fall, _fall),
        _line("Could leave right now", risk.can_leave_now, _cash),
        _line(
            "Lost to bad loans", risk.bad_debt, lambda it: _tokens(it) if int(it.raw) else "None"
        ),
        _line("Its maker's warnings", risk.makers_warnings, _warnings),
    ]
    unread = any(isinstance(fact, Fact) and fact.failed for _, fact in risk)
    title = f"What are the risks of {symbol}?" + " Some facts could not be read." * unread
    return RiskWords(title=title, alerts=list(_alerts(symbol, risk)), lines=lines)


def _alerts(symbol: str, risk: Risk) -> Iterator[RiskAlert]:
    warned = risk.makers_warnings
    grave = [it.text for it in warned.value or () if MakersWarning(it.level, it.text).is_grave]
    if grave:
        quoted = ", ".join(f"“{text}”" for text in grave)
        text = f"From {warned.source}: {quoted}."
        yield RiskAlert(title=f"The maker of {symbol} warns about it", text=text)
    lost, size = risk.bad_debt.value, risk.size.value
    if lost and int(lost.raw) * DUST_PART > (int(size.raw) if size else 0):
        text = f"{_tokens(lost)} that it lent will not be paid back. {risk.bad_debt.note or ''}"
        yield RiskAlert(title=f"{symbol} has lost money", text=text.strip())


def _line(label: str, fact: Fact[T], words: Callable[[T], str]) -> RiskLine:
    text = "Unknown" if fact.value is None else words(fact.value)
    return RiskLine(label=label, text=text, detail=_detail(fact))


def _detail(fact: Fact[Any]) -> str | None:
    if fact.value is None:
        return UNREAD if fact.failed else fact.reason
    return f"{fact.note or ''} From {fact.source}.".strip()


def _controllers(fact: Fact[list[ControllerResult]]) -> list[RiskLine]:
    if not fact.value:
        return [_line("Who controls it", fact, lambda _: "It names nobody")]
    return [
        RiskLine(
            label=f"Its {each.role}",
            text=_holder(each),
            detail=_detail(fact) if each is fact.value[-1] else None,
            address=each.address,
        )
        for each in fact.value
    ]


def _holder(controller: ControllerResult) -> str:
    if controller.held_by == "multisig":
        if controller.signatures == 1:
            return "A shared account that one key can use alone"
        return f"A shared account that needs {controller.signatures} signatures"
    words = {"single_key": "A single key", "contract": "A contract, with rules of its own"}
    return words.get(controller.held_by or "", "An account of unknown kind")


def _delay(seconds: int) -> str:
    """Rounded down, so that it never promises more notice than there is."""
    for unit, length in (("day", DAY_SECONDS), ("hour", 3_600), ("minute", 60), ("second", 1)):
        if seconds >= length:
            return _count(seconds // length, unit)
    return "None"


def _fees(fees: Fees) -> str:
    parts = (
        (fees.performance_percent, "of gains"),
        (fees.management_percent, "of your money a year"),
    )
    return ", and ".join(f"{rate}% {of}" for rate, of in parts if Decimal(rate)) or "None"


def _age(age: Age) -> str:
    return f"{_count(age.days, 'day')}, since {_day(age.created)}"


def _fall(fall: Fall) -> str:
    span = f"in the last {_count(fall.over_days, 'day')}" if fall.over_days > 1 else "in a day"
    if fall.low_on is None:
        return f"None seen {span}"
    return f"{fall.percent}% {span}, reached on {_day(fall.low_on)}"


def _cash(cash: Cash) -> str:
    return _tokens(cash.amount) + (f", or {cash.percent}% of it" if cash.percent else "")


def _warnings(warnings: list[WarningResult]) -> str:
    return ", ".join(f"“{each.text}” ({each.level})" for each in warnings) or "None"


def _tokens(amount: Amount) -> str:
    whole = Decimal(amount.decimal)
    number = f"{int(whole):,}" if whole >= 1000 else f"{Decimal(f'{whole:.4g}').normalize():f}"
    return f"{number} {amount.symbol}"


def _count(number: int, unit: str) -> str:
    return f"{number:,} {unit}{'s' * (number != 1)}"


def _day(iso: str) -> str:
    return date.fromisoformat(iso).strftime("%d %b %Y").lstrip("0")
