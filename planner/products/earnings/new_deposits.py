"""What shares that were bought since a checkup have gained, which two balances cannot show."""

from planner.context import Context
from planner.errors import WetinkError
from planner.products.earnings.account import open_account
from planner.products.earnings.own_plans import signed_plans
from planner.products.earnings.period import Period
from planner.products.vaults.reads.scan import Found
from planner.store.wallets import MAIN, LinkedWallet

SEARCH_SECONDS = 2


async def gain_on_deposits(
    context: Context, owner: str, found: Found, since: int, had: int
) -> int | None:
    """In the asset. None unless the newest deposits alone explain the rise from `had` shares."""
    state = found.state
    if state.holdings is None or (added := state.holdings.shares - had) <= 0:
        return None
    node, wallet = context.node(found.chain.id), LinkedWallet(MAIN, owner, default=True)
    # `since` is by this computer's clock.
    start = since - node.skew - node.chain.stale_seconds
    try:
        account = await open_account(context, node, wallet, await signed_plans(context, owner))
        await account.read(Period(start, None), SEARCH_SECONDS)
    except WetinkError:
        return None
    position = next((it for it in account.positions if it.vault == found.address), None)
    if position is None or position.held.shares != state.holdings.shares:
        return None
    shares = paid = 0
    for entry in reversed(position.between(start, account.until)):
        if entry.kind != "deposit":
            break
        shares, paid = shares + entry.shares, paid + position.assets_of(entry)
        if shares == added:
            return position.curve.worth(added, account.until) - paid
    return None
