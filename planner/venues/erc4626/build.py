"""From a quote and an intent to steps. The standard's calls carry no limit and no deadline."""

from planner.chains.evm.abi.codec import to_hex
from planner.chains.evm.approvals import approval_steps
from planner.core.build import Build, Terms
from planner.core.effects import receiving, spending
from planner.core.step import Effect, Step
from planner.core.warnings import PlanWarning, warning
from planner.products.vaults.intents import VaultIntent
from planner.products.vaults.rules import (
    full_warning,
    impact_warnings,
    lasting_room,
    no_quote,
    size_exit,
    status_warnings,
)
from planner.products.vaults.summary import summarise
from planner.values import BPS, Call
from planner.venues.erc4626 import abi, calls
from planner.venues.erc4626.reads import Quote

NOT_PLAIN = {
    "cooldown": ("vault_cooldown", "pays out only after a cooldown and a second transaction"),
    "asynchronous": ("vault_asynchronous", "takes requests and settles them later (ERC-7540)"),
}


def build(quote: Quote, intent: VaultIntent, terms: Terms) -> Build:
    chain, warnings = quote.chain, _warnings(quote, intent)
    if quote.preview is None or quote.status in NOT_PLAIN:
        return Build(summary=summarise(chain, intent), warnings=tuple(warnings))
    depositing = intent.action == "deposit"
    data, spend, receive = (_deposit if depositing else _withdraw)(quote, intent, terms)
    step = Step(
        id=intent.action,
        chain_id=chain.id,
        call=Call(to=intent.vault, data=to_hex(data)),
        title=intent.action.capitalize(),
        decoded=(calls.describe(data, quote.tokens),),
        effects=(spend, receive),
    )
    approvals = approval_steps(chain, intent.owner, spend, quote.allowance) if depositing else []
    return Build(
        summary=summarise(chain, intent, step.effects),
        steps=(*approvals, step),
        warnings=tuple(warnings),
    )


def _deposit(quote: Quote, intent: VaultIntent, terms: Terms) -> tuple[bytes, Effect, Effect]:
    asset, share = quote.tokens.asset, quote.tokens.share
    amount, shares = intent.amount or 0, quote.preview or 0
    least = terms.at_least(share, shares, intent.slippage_bps)
    return (
        calls.deposit(intent, amount),
        spending(asset, intent.owner, intent.vault, amount, available=quote.holdings.assets),
        receiving(share, intent.receiver, shares, least, enforced=False),
    )


def _withdraw(quote: Quote, intent: VaultIntent, terms: Terms) -> tuple[bytes, Effect, Effect]:
    held, exact = quote.holdings.shares, intent.shares is None
    size = size_exit(intent, quote.preview or 0, held, terms)
    asset, least = quote.tokens.asset, size.least_assets
    if exact and (rounding := calls.rounding_bps(intent, bears_losses=quote.bears_losses)):
        least = terms.at_least(asset, size.assets, rounding)
    loss_bps = max(0, size.assets - least) * BPS // max(1, size.assets)
    if exact:
        data = calls.withdraw(intent, size.assets, min(loss_bps, calls.ROUNDING_BPS))
    else:
        data = calls.redeem(intent, size.shares, loss_bps if quote.bears_losses else None)
    spend = spending(
        quote.tokens.share,
        intent.owner,
        intent.vault,
        size.shares,
        limit=size.most_shares,
        available=held,
        enforced=not exact,
    )
    return data, spend, receiving(asset, intent.receiver, size.assets, least, enforced=exact)


def _warnings(quote: Quote, intent: VaultIntent) -> list[PlanWarning]:
    if quote.status in NOT_PLAIN:
        code, how = NOT_PLAIN[quote.status]
        message = f"{intent.share.symbol} {how}, which Wetink cannot do. Use the vault's own site."
        return [warning(code, "halt", message)]
    found = [
        *status_warnings(quote.status, intent),
        *impact_warnings(intent, quote.preview, quote.middle),
    ]
    # Morpho's Vault V2 answers 0 though deposits work, so 0 is left to the simulation.
    most = quote.most_deposit
    if intent.action == "deposit" and most and most < (intent.amount or 0):
        found.append(full_warning(intent, most, lasting_room(most, quote.total_assets)))
    if quote.preview is None:
        found += no_quote(found, quote.preview_revert, abi.ERRORS)
    return found
