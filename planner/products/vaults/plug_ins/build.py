"""From a plug-in's call to steps. The limits, the approvals and the words are Wetink's own."""

from dataclasses import dataclass

from planner.chains.evm.abi.codec import Function, to_hex
from planner.chains.evm.approvals import approval_steps
from planner.core.build import Build, Terms
from planner.core.effects import receiving, spending
from planner.core.step import Step
from planner.core.warnings import PlanWarning
from planner.errors import WetinkError
from planner.products.vaults.intents import VaultIntent
from planner.products.vaults.interface import Holdings
from planner.products.vaults.plug_ins.adapter import Order, VaultCall
from planner.products.vaults.plug_ins.loading import PlugInError, blaming
from planner.products.vaults.plug_ins.reads import PinnedVault
from planner.products.vaults.rules import size_exit
from planner.products.vaults.summary import summarise
from planner.text import clean
from planner.values import Call


@dataclass(frozen=True)
class Quote:
    router: str
    holdings: Holdings
    # Of the token that is spent, for the router.
    allowance: int
    # Shares for an amount of assets, or assets for shares. None when the vault would not quote.
    preview: int | None
    warnings: tuple[PlanWarning, ...]


def build(vault: PinnedVault, quote: Quote, intent: VaultIntent, terms: Terms) -> Build:
    chain, held, depositing = vault.node.chain, quote.holdings, intent.action == "deposit"
    if quote.preview is None:
        return Build(summary=summarise(chain, intent), warnings=quote.warnings)
    if depositing:
        paid, got, available = intent.asset, intent.share, held.assets
        amount = most = intent.amount or 0
        expected, least = quote.preview, terms.at_least(got, quote.preview, intent.slippage_bps)
    else:
        paid, got, available = intent.share, intent.asset, held.shares
        size = size_exit(intent, quote.preview, held.shares, terms)
        amount, most, expected, least = (
            size.shares,
            size.most_shares,
            size.assets,
            size.least_assets,
        )
    order = Order(
        intent.vault,
        intent.asset.address,
        intent.owner,
        intent.receiver,
        amount,
        least,
        terms.deadline,
    )
    call, function, data = _encoded(vault, order, "deposit" if depositing else "redeem")
    spend = spending(paid, intent.owner, quote.router, amount, limit=most, available=available)
    receive = receiving(got, intent.receiver, expected, least, enforced=call.enforces_minimum)
    values = ", ".join(_shown(each) for each in function.arguments(data) or ())
    step = Step(
        id=intent.action,
        chain_id=chain.id,
        call=Call(to=quote.router, data=to_hex(data)),
        title=intent.action.capitalize(),
        decoded=(
            f"{'Deposit' if depositing else 'Redeem'} {paid.show(amount, up=True)}. The plug-in "
            f"{vault.name} calls {function.name}({values}).",
        ),
        deadline=terms.deadline if call.enforces_deadline else None,
        effects=(spend, receive),
    )
    # A vault burns its own shares with no allowance.
    burns = not depositing and quote.router == intent.vault
    approvals = [] if burns else approval_steps(chain, intent.owner, spend, quote.allowance)
    summary = summarise(chain, intent, step.effects)
    return Build(summary=summary, steps=(*approvals, step), warnings=quote.warnings)


def _encoded(vault: PinnedVault, order: Order, method: str) -> tuple[VaultCall, Function, bytes]:
    with blaming(vault.name, f"in {method}()"):
        call = getattr(vault.adapter, method)(order)
        function = Function(call.signature.replace(" ", ""))
        data = function.encode(*call.arguments)

    def passes(kind: str, value: object) -> bool:
        return Function(f"word({kind})").encode(value)[4:] in _words(data)

    claims = {
        "amount": True,
        "minimum": call.enforces_minimum,
        "deadline": call.enforces_deadline,
    }
    for name, claimed in claims.items():
        if claimed and not passes("uint256", getattr(order, name)):
            raise PlugInError(vault.name, f"must pass order.{name} to the call in {method}()")
    if order.receiver != order.owner and not passes("address", order.receiver):
        raise WetinkError(
            "receiver_not_supported",
            "This vault can pay only the wallet that calls it.",
            "Ask the user whether to leave the receiver out.",
        )
    return call, function, data


def _words(data: bytes) -> set[bytes]:
    return {data[at : at + 32] for at in range(4, len(data), 32)}


def _shown(value: object) -> str:
    return clean(to_hex(value) if isinstance(value, bytes) else str(value), 200)
