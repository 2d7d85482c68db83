"""Rules that hold for every venue's vaults. Only a deposit is ever stopped by us."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from planner.chains.evm.abi.erc20 import ALLOWANCE, BALANCE_OF
from planner.chains.evm.abi.reverts import explain_revert
from planner.chains.evm.rpc.multicall import Read, Readings
from planner.config.catalog import Chain
from planner.core.build import Terms
from planner.core.warnings import Ceiling, PlanWarning, warning
from planner.errors import WetinkError
from planner.products.vaults.intents import VaultIntent
from planner.products.vaults.interface import Allowance, VaultTokens
from planner.text import percent
from planner.values import BPS, Token

WARN_COST_BPS = 50
REVIEW_COST_BPS = 200
# An hour's interest at 9% a year.
HOURLY_GROWTH_PART = 100_000

NOT_OPEN = {
    "paused": ("vault_paused", "is paused"),
    "frozen": ("vault_frozen", "is frozen, which stops deposits and not withdrawals"),
    "inactive": ("vault_inactive", "is switched off"),
    "shut_down": ("vault_shut_down", "is shut down"),
    "deprecated": ("vault_deprecated", "is deprecated"),
    "unlisted": ("vault_unlisted", "is not on Wetink's list, or not in its own venue's registry"),
    "unknown": ("vault_status_unknown", "did not say whether it is open"),
}


@dataclass(frozen=True)
class Exit:
    """The two sides of a withdrawal: what is expected of each, and its limit."""

    shares: int
    most_shares: int
    assets: int
    least_assets: int


def size_exit(intent: VaultIntent, preview: int, held_shares: int, terms: Terms) -> Exit:
    """By shares the payout varies. By amount it is exact, and the shares vary."""
    if intent.shares is not None:
        least = terms.at_least(intent.asset, preview, intent.slippage_bps)
        return Exit(intent.shares, intent.shares, preview, least)
    assert intent.amount is not None
    most = terms.at_most(intent.share, preview, intent.slippage_bps)
    return Exit(preview, min(most, max(preview, held_shares)), intent.amount, intent.amount)


def listed_status(chain: Chain, vault: str) -> str:
    listed = chain.vault(vault)
    return "unlisted" if listed is None else "deprecated" if listed.deprecated else "open"


def status_warnings(status: str, intent: VaultIntent) -> Iterator[PlanWarning]:
    if status not in NOT_OPEN:
        return
    code, state = NOT_OPEN[status]
    fact = f"{intent.share.symbol} {state}"
    if intent.action != "deposit":
        yield warning(code, "warn", f"{fact}.")
    elif intent.force:
        yield warning(code, "review", f"{fact}. This deposit was forced past that.")
    else:
        yield warning(code, "halt", f"{fact}, so Wetink will not deposit into it.")


def full_warning(intent: VaultIntent, most: int, lasting: int | None = None) -> PlanWarning:
    """`lasting` is what should still fit by the time that it is signed, if that is less."""
    takes = f"at most {intent.asset.show(most)}" if most else "nothing"
    message = f"{intent.share.symbol} takes {takes} from this account now."
    ceiling = Ceiling(token=intent.asset, amount=most if lasting is None else lasting)
    return warning("vault_full", "halt", message, ceiling)


def lasting_room(room: int, total_assets: int | None) -> int:
    """Interest counts toward a cap, so the whole of today's room is gone a block later."""
    return room - min(room // 2, (total_assets or 0) // HOURLY_GROWTH_PART)


def illiquid_warning(intent: VaultIntent, most: int, why: str | None = None) -> PlanWarning:
    can = f"Only {intent.asset.show(most)}" if most else "Nothing"
    why = why or "The rest stays in the vault, and can leave once the vault has the cash."
    message = f"{can} can leave {intent.share.symbol} now. {why}"
    return warning("vault_illiquid", "halt", message, Ceiling(token=intent.asset, amount=most))


def impact_warnings(
    intent: VaultIntent, preview: int | None, middle: int | None
) -> list[PlanWarning]:
    """Slippage is measured from the quote, so it would hide a quote that is already poor."""
    if not preview:
        return []
    if middle is None:
        message = "The quote could not be compared with the vault's own valuation."
        return [warning("price_impact", "warn", message)]
    pays_shares = intent.action != "deposit" and intent.shares is None
    cost = (preview - middle if pays_shares else middle - preview) * BPS // max(middle, preview)
    if cost <= WARN_COST_BPS:
        return []
    message = (
        f"This quote is {percent(cost)} worse than the vault's own valuation, before slippage."
    )
    return [warning("price_impact", "review" if cost > REVIEW_COST_BPS else "warn", message)]


def no_quote(
    found: list[PlanWarning], revert: bytes, errors: Mapping[str, str]
) -> list[PlanWarning]:
    if any(each.level == "halt" for each in found):
        return []
    cause = explain_revert(revert, errors)
    return [warning("no_quote", "halt", f"The vault gives no price for this: {cause}.")]


def not_a_vault(chain: Chain, vault: str, kind: str) -> WetinkError:
    return WetinkError(
        "not_a_vault",
        f"{vault} does not answer as {kind} on {chain.name}.",
        "Check the chain. list_vaults shows the vaults that Wetink knows.",
    )


def spendable(chain: Chain, vaults: Iterable[VaultTokens]) -> list[Token]:
    """What the owner may have approved someone for: a zap can start from any listed token."""
    listed = [each.as_token() for each in chain.tokens]
    own = [token for vault in vaults for token in (vault.asset, vault.share)]
    return list({token.address: token for token in (*listed, *own)}.values())


def balance_read(token: str, holder: str) -> Read:
    return Read(token, BALANCE_OF, (holder,))


def allowance_read(token: Token, holder: str, spender: str) -> Read:
    return Read(token.address, ALLOWANCE, (holder, spender))


def allowances(
    readings: Readings, tokens: list[Token], holder: str, spender: str, name: str
) -> tuple[Allowance, ...] | None:
    amounts = [readings.get(allowance_read(token, holder, spender)) for token in tokens]
    if None in amounts:
        return None
    granted = zip(tokens, amounts, strict=True)
    return tuple(Allowance(token, spender, name, amount) for token, amount in granted if amount)
