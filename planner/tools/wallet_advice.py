"""With several wallets linked, an agent that left `wallet` out may have meant another."""

from collections.abc import Sequence
from typing import Any

from planner import registry
from planner.context import Context
from planner.errors import WetinkError
from planner.store.wallets import LinkedWallet
from planner.text import quoted

# The wallet lacks something that another may have.
LACKS = ("insufficient_balance", "nothing_to_claim", "nothing_to_cancel", "no_position")
# A result of these is of one wallet, though other reads cover them all.
READS_OF_ONE = ("get_history", "get_market_account")


async def advise_on_error(context: Context, error: WetinkError, *, named: bool) -> None:
    if error.code not in (("wrong_wallet",) if named else LACKS):
        return
    wallets, families = await context.linked_wallets(), registry.families()
    if named and len(wallets) > 1:
        listed = ", ".join(f"{quoted(it.name)} ({families[it.family].title})" for it in wallets)
        error.hint += f" The linked wallets are {listed}."
    elif not named and (others := [each for each in wallets if not each.default]):
        error.hint += (
            " No `wallet` was given, so this was for the default. Ask the user if they meant "
            f"{_names(others, 'or')}."
        )


async def advise_on_result(context: Context, tool: str, result: dict[str, Any]) -> bool:
    """For a call that named no wallet. Returns whether it changed `result`."""
    if not (tool in (*READS_OF_ONE, "set_watch") or tool.startswith("prepare_")):
        return False
    wallets = await context.linked_wallets()
    owner = result.get("watch", result).get("owner") or result.get("address")
    own = next((each for each in wallets if each.default and each.address == owner), None)
    others = [each for each in wallets if own and each is not own and each.family == own.family]
    if not (own and others):
        return False
    whose = f"This is for the default wallet, {quoted(own.name)}"
    if tool in READS_OF_ONE:
        result["wallet_note"] = f"{whose}, alone. Give `wallet` for {_names(others)}."
    elif tool == "set_watch":
        result["wallet_note"] = (
            f"{whose}, alone. If the user meant {_names(others, 'or')} too, set one for each."
        )
    elif result["status"] != "halted":
        result["next_action"]["why"] = f"{whose}: say so. {result['next_action']['why']}"
    for warning in result.get("warnings", ()):
        if warning["code"] in LACKS:
            warning["message"] += f" {whose}. Ask the user if they meant {_names(others, 'or')}."
    return True


def _names(wallets: Sequence[LinkedWallet], joined_by: str = "and") -> str:
    *first, last = (quoted(each.name) for each in wallets)
    return f"{', '.join(first)} {joined_by} {last}" if first else last
