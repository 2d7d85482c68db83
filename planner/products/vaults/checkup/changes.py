"""A vault now against its mark from the last checkup. Pure: a failed read never gets here."""

from collections.abc import Iterator
from decimal import Decimal

from pydantic import BaseModel

from planner.products.vaults.insights import Yield
from planner.products.vaults.reads.listing import percentage
from planner.products.vaults.reads.scan import Found
from planner.products.vaults.results.checkup import Earning, Item
from planner.text import timestamp
from planner.toolkit.common import NextAction, amount

# An APY has fallen once it is down by a fifth, and by half a point.
FALLEN_SHARE = Decimal("0.2")
FALLEN_POINTS = Decimal("0.5")


class Mark(BaseModel):
    at: int
    shares: int
    price: int
    status: str
    # The highest since a fall was last reported, so that a slow slide is noticed too.
    apy: Decimal | None
    # The part of it that only staked shares earn. Release 0.1.0 did not keep this.
    rewards: Decimal | None = None


def compare(
    found: Found, earns: Yield | None, before: Mark | None, now: int, on_deposits: int | None = None
) -> tuple[Mark, list[Item], Earning | None]:
    """`on_deposits` is what the shares bought since `before` have gained, if that is known."""
    state = found.state
    assert state.holdings is not None
    assert state.price is not None
    mark = Mark(
        at=now, shares=state.holdings.shares, price=state.price, status=state.status, apy=None
    )
    apy = earns.earned(found.staked_part) if earns else None
    if earns and apy is not None:
        mark.apy, mark.rewards = earns.total, earns.rewards or Decimal(0)
    if before is None:
        return mark, [], None
    if mark.status == "unknown":
        mark.status = before.status
    items = list(_changes(found, before, mark))
    if mark.shares and before.apy is not None:
        # Both at today's stake, so that unstaking is not taken for a fall.
        rewards = mark.rewards if before.rewards is None else before.rewards
        was = before.apy - (rewards or 0) * (1 - found.staked_part)
        if apy is not None and was - apy >= max(FALLEN_POINTS, was * FALLEN_SHARE):
            items.append(_fallen(found, was, apy))
        elif apy is None or apy < was:
            mark.apy, mark.rewards = before.apy, rewards
    return mark, items, _earning(found, before, mark, on_deposits)


def vault_item(found: Found, code: str, message: str, action: NextAction, *, urgent: bool) -> Item:
    return Item(
        code=code,
        level="attention" if urgent else "info",
        chain_id=found.chain.id,
        vault=found.address,
        message=f"{found.state.tokens.share.symbol} on {found.chain.name}: {message}",
        next_action=action,
    )


def look_closer(found: Found) -> NextAction:
    arguments = {"chain": str(found.chain.id), "vault": found.address}
    return NextAction(tool="get_vault", arguments=arguments, why="See its state and its history.")


def _changes(found: Found, before: Mark, mark: Mark) -> Iterator[Item]:
    tokens = found.state.tokens
    if mark.shares != before.shares:
        was, now = (
            tokens.share.show(
                it.shares * it.price // tokens.priced_shares if tokens.rebases else it.shares
            )
            for it in (before, mark)
        )
        message = f"the holding went from {was} to {now}."
        arguments = {"chain": str(found.chain.id)}
        action = NextAction(tool="get_history", arguments=arguments, why="See what moved it.")
        yield vault_item(found, "position_changed", message, action, urgent=False)
    if mark.shares and mark.status == "open" and before.status not in ("open", "unknown"):
        yield vault_item(found, "vault_reopened", "open again.", look_closer(found), urgent=False)


def _fallen(found: Found, was: Decimal, now: Decimal) -> Item:
    arguments = {"chain": str(found.chain.id), "asset": found.state.tokens.asset.address}
    action = NextAction(tool="list_vaults", arguments=arguments, why="Compare it with the others.")
    message = f"the APY fell from {percentage(was)}% to {percentage(now)}%."
    return vault_item(found, "apy_fell", message, action, urgent=True)


def _earning(found: Found, before: Mark, mark: Mark, on_deposits: int | None) -> Earning | None:
    tokens, kept = found.state.tokens, min(before.shares, mark.shares)
    if not kept and on_deposits is None:
        return None
    was, now = (kept * each.price // tokens.priced_shares for each in (before, mark))
    return Earning(
        chain_id=found.chain.id,
        vault=found.address,
        symbol=tokens.share.symbol,
        since=timestamp(before.at),
        earned=amount(tokens.asset, now - was + (on_deposits or 0)),
    )
