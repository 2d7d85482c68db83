"""The tool call that prepares an intent: what a halted plan offers in its own place."""

from planner.core.intents.cash_out import CashOutIntent
from planner.core.intents.vault import VaultIntent
from planner.lifecycle.ceilings import unit
from planner.text import decimal
from planner.toolkit.common import NextAction


def way_forward(intent: VaultIntent | CashOutIntent, replaces: str | None) -> NextAction:
    token, amount = unit(intent), intent.amount or 0
    arguments = {
        "chain": intent.chain_id,
        "amount": decimal(amount, token.decimals),
        "receiver": None if intent.receiver == intent.owner else intent.receiver,
        **(_cash_out(intent, replaces) if isinstance(intent, CashOutIntent) else _vault(intent)),
    }
    return NextAction(
        tool=f"prepare_{intent.action}",
        arguments={name: _text(value) for name, value in arguments.items() if value is not None},
        why=f"This plan cannot be signed, but one for {token.show(amount)} passes now. Tell the "
        "user why, and prepare that only if they want the smaller amount.",
    )


def _vault(intent: VaultIntent) -> dict[str, object]:
    slippage = {"slippage_bps": intent.slippage_bps}
    if intent.target:
        vaults = {"from_vault": intent.vault, "to_vault": intent.target.share.address}
        return {**vaults, "stake": intent.stake, **slippage}
    token = intent.token and ("native" if intent.token.is_native else intent.token.address)
    entering = {"stake": intent.stake, "force": intent.force or None}
    return {
        "vault": intent.vault,
        "token": token,
        **(entering if intent.action == "deposit" else {}),
        **slippage,
    }


def _cash_out(intent: CashOutIntent, replaces: str | None) -> dict[str, object]:
    return {
        "to_chain": intent.to_chain_id,
        "from_vault": intent.exit.vault if intent.exit else None,
        "replaces": replaces,
        "speed": intent.speed if intent.bridges else None,
    }


def _text(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)
