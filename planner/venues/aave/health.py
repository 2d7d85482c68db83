"""What a debtor is told of a withdrawal, and when it is stopped."""

from fractions import Fraction

from planner.core.warnings import Ceiling, PlanWarning, warning
from planner.products.vaults.insights import Unknown
from planner.values import Token
from planner.venues.aave.loans import Loan

HALT_UNDER = Fraction("1.2")
REVIEW_UNDER = Fraction("1.5")
# The smaller withdrawal that is offered needs no review, even after a little more interest.
OFFERED = Fraction("1.505")
HIGHEST_SHOWN = 100

FACT = "Your loan's health factor"
MEANING = "Under 1, Aave sells your deposits to repay the loan, and you pay a penalty."


def health_fact(loan: Loan | Unknown, amount: int) -> tuple[str, str]:
    if isinstance(loan, Unknown):
        return FACT, "Unknown"
    return FACT, f"{_shown(loan.health)} before this, {_shown(loan.after(amount))} after it"


def health_warning(loan: Loan | Unknown, asset: Token, amount: int) -> PlanWarning:
    if isinstance(loan, Unknown):
        message = (
            f"{loan.reason}, so Wetink cannot tell whether this withdrawal would put a loan at "
            "risk. Try again later, or use Aave's own app."
        )
        return warning("health_factor_unknown", "halt", message)
    before, after = _shown(loan.health), loan.after(amount)
    if not loan.fall:
        message = (
            f"You have a loan on Aave, which this {asset.symbol} does not back. Its safety margin, "
            f"the health factor, stays at {before}. {MEANING}"
        )
        return warning("health_factor", "warn", message)
    change = (
        f"This {asset.symbol} backs your loan on Aave. Taking it out lowers the loan's safety "
        f"margin, the health factor, from {before} to {_shown(after)}. {MEANING}"
    )
    if after > 1:
        percent = min(99, int(100 - 100 / after))
        fall = f"{percent}%" if percent else "under 1%"
        change += f" That would happen if your deposits lost {fall} against what you owe."
    if after >= REVIEW_UNDER:
        return warning("health_factor", "warn", change)
    if after >= HALT_UNDER:
        return warning("health_factor_low", "review", change)
    most = loan.most(OFFERED, amount)
    way = f"Take out at most {asset.show(most)} to stay at {_shown(REVIEW_UNDER)}, or repay"
    message = (
        f"{change} Wetink goes no lower than {_shown(HALT_UNDER)}. "
        f"{way if most else 'Repay'} some of the loan first in Aave's own app."
    )
    return warning("health_factor_unsafe", "halt", message, Ceiling(token=asset, amount=most))


def _shown(health: Fraction) -> str:
    """Rounded down, so that it never looks safer than it is."""
    whole, hundredths = divmod(int(health * 100), 100)
    return f"over {HIGHEST_SHOWN}" if health > HIGHEST_SHOWN else f"{whole}.{hundredths:02}"
