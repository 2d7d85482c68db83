"""A holder's loan, and what a withdrawal does to its health factor.

The health factor is the collateral, weighted by each token's liquidation threshold, over the debt.
Under 1 anyone may liquidate the loan, and the Pool allows a withdrawal that stops just short of it.
"""

from dataclasses import dataclass
from fractions import Fraction

from planner.chains.evm.abi.codec import checksum
from planner.chains.evm.rpc.multicall import Read
from planner.chains.evm.rpc.speculative_reads import ReadSet
from planner.products.vaults.insights import Unknown
from planner.values import BPS, ZERO_ADDRESS
from planner.venues.aave import abi
from planner.venues.aave.reserves import Reserve

HEALTH_UNIT = 10**18
# An account has two bits for each reserve: the lower for borrowing it, the upper for pledging it.
BORROWING_BITS = int("01" * 128, 2)
NO_ACCOUNT = Unknown("Aave did not say what this wallet owes")
NO_WEIGHT = Unknown("Aave did not say how much of the loan this token backs")


@dataclass(frozen=True)
class Loan:
    health: Fraction
    # What the health factor loses with each raw unit that is withdrawn.
    fall: Fraction

    def after(self, amount: int) -> Fraction:
        return max(Fraction(0), self.health - self.fall * amount)

    def most(self, least_health: Fraction, held: int) -> int:
        """How much of a holding can leave before the health factor is under that."""
        if not self.fall:
            return held
        return max(0, min(held, (self.health - least_health) // self.fall))


def loan_of(look: ReadSet, reserve: Reserve, holder: str) -> Loan | Unknown | None:
    """None with no debt. A saver's exit then rests on no price feed."""
    flags = look(Read(reserve.pool, abi.USER_CONFIGURATION, (holder,)))
    if flags is None:
        return NO_ACCOUNT
    if not flags & BORROWING_BITS:
        return None
    account = look(Read(reserve.pool, abi.ACCOUNT_DATA, (holder,)))
    pledged = flags >> (2 * reserve.id + 1) & 1
    weight = _weight(look, reserve, holder) if pledged else Fraction(0)
    if account is None:
        return NO_ACCOUNT
    if weight is None:
        return NO_WEIGHT
    debt, health = account[1], account[5]
    # Before 3.5 a debt of under a millionth of a cent rounds to nothing.
    return Loan(Fraction(health, HEALTH_UNIT), weight / debt) if debt else None


def _weight(look: ReadSet, reserve: Reserve, holder: str) -> Fraction | None:
    """How much debt one raw unit backs, in the oracle's currency."""
    provider = look(Read(reserve.pool, abi.PROVIDER))
    oracle = provider and look(Read(provider, abi.ORACLE))
    terms = _terms(look, reserve, holder)
    if not oracle or terms is None:
        return None
    threshold_bps, sources = terms
    prices = [look(Read(oracle, abi.ASSET_PRICE, (each,))) for each in sources]
    if None in prices or not any(prices):
        return None
    price = next(filter(None, prices))
    return Fraction(price * threshold_bps, BPS * 10**reserve.tokens.asset.decimals)


def _terms(look: ReadSet, reserve: Reserve, holder: str) -> tuple[int, list[str]] | None:
    """The liquidation threshold, and what to ask the oracle about. E-mode can replace both."""
    usual = reserve.liquidation_bps, [reserve.asset]
    mode = look(Read(reserve.pool, abi.USER_E_MODE, (holder,)))
    if not mode:
        return None if mode is None else usual
    category = look(Read(reserve.pool, abi.E_MODE_DATA, (mode,)))
    members = look(Read(reserve.pool, abi.E_MODE_COLLATERAL, (mode,)))
    if category is None:
        return None
    if not (reserve.e_mode == mode if members is None else members >> reserve.id & 1):
        return usual
    source = checksum(category[3])
    return category[1], [reserve.asset] if source == ZERO_ADDRESS else [source, reserve.asset]
