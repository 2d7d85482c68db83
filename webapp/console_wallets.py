"""The console's list of linked wallets, and what it may do to them."""

from collections.abc import Sequence
from decimal import Decimal

from planner.context import Context
from planner.errors import WetinkError
from planner.lifecycle.linking import name_for_link, wallet_name
from planner.products.vaults.reads.wallets import total_of
from planner.products.vaults.results.positions import Positions, Total
from planner.store.wallets import require_free_name
from planner.toolkit.console_words import dollars
from webapp.view_models import Json


def worth(held: Sequence[Positions]) -> Json:
    return {
        "each": {each.address: _worth(each.total) for each in held},
        "together": _worth(total_of(held)),
    }


async def connect_link(context: Context, typed: str | None) -> Json:
    """It never replaces a wallet: with no name it is only for a first one."""
    name = wallet_name(context, typed)
    if name is None:
        if owner := await context.any_owner():
            return {"nonce": None, "owner": owner}
        return {"nonce": (await context.connections.open_or_reuse()).nonce, "owner": None}
    context.require_linkable()
    require_free_name(await context.linked_wallets(), name)
    request = await context.connections.open(await name_for_link(context, name))
    return {"nonce": request.nonce, "owner": None}


def require_changeable(context: Context) -> None:
    context.require_linkable()
    if not context.settings.links_wallets:
        raise WetinkError("no_access", "This server remembers no wallet.", "")


def _worth(total: Total) -> str:
    if total.complete:
        return str(dollars(total.usd))
    return f"At least {dollars(total.at_least_usd)}" if Decimal(total.at_least_usd) else "Unknown"
