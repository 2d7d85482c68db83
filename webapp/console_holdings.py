"""What the console shows of the chain: positions, the wallet, each vault's charts, and history."""

from collections.abc import Sequence
from decimal import Decimal

from planner import registry
from planner.context import Context
from planner.inputs.addresses import family_of
from planner.products.vaults.reads.detail import read_vault
from planner.products.vaults.reads.history import read_history
from planner.products.vaults.reads.listing import NO_REWARDS_FIGURE
from planner.products.vaults.reads.positions import (
    held_vaults,
    is_slippage_room,
    positions_in,
)
from planner.products.vaults.reads.scan import chains_of, survey_each
from planner.products.vaults.results.positions import Balance, Position, Positions
from planner.products.vaults.results.vaults import Allocation, VaultDetail
from planner.text import percent
from planner.toolkit.console_words import amount_words, chain_name, dollars, gap_words, short
from webapp import console_wallets
from webapp.view_models import Json

MOST_SLICES = 6
EVENT_TITLES = {
    "deposit": "Deposit into",
    "withdraw": "Withdrawal from",
    "stake": "Staked",
    "unstake": "Unstaked",
    "transfer_in": "Received",
    "transfer_out": "Sent",
}


async def holdings(context: Context) -> Json:
    owner = await context.any_owner()
    if owner is None:
        return {"linked": False, "positions": []}
    chains = context.settings.enabled_chains
    others = [it.address for it in await context.linked_wallets() if it.address != owner]
    seen, *rest = await survey_each(context, chains, [owner, *others])
    beside = [positions_in(it, chains, at) for it, at in zip(rest, others, strict=True)]
    found = positions_in(seen, chains, owner)
    room = [each for each in found.allowances if is_slippage_room(seen, each)]
    # A vault's shares can be a listed token too, and are shown once, as a position.
    balances = [
        each
        for each in found.balances
        if int(each.raw) and not context.chain(each.chain_id).vault(each.token)
    ]
    return {
        "linked": True,
        "no_vaults": why_no_vaults(context, owner),
        "wallets": console_wallets.worth([found, *beside]),
        "total": _total(found),
        "positions": [
            _position(context, each) | {"staked": _staked(held.staked_part)}
            for each, held in zip(found.positions, held_vaults(seen), strict=True)
        ],
        "balances": [
            {
                "chain": chain_name(context, each.chain_id),
                "amount": amount_words(each),
                "usd": dollars(each.usd),
            }
            for each in balances
        ],
        "together": dollars(found.total.balances_usd)
        or ((priced := _priced(balances)) and f"At least {priced}"),
        "allowances": [
            {
                "chain": chain_name(context, each.chain_id),
                "amount": f"Unlimited {each.symbol}" if each.unlimited else amount_words(each),
                "spender": each.spender,
                "spender_name": each.spender_name,
            }
            for each in found.allowances
            if each not in room
        ],
        "slippage_room": [
            f"{amount_words(each)} is still approved for {each.spender_name} on "
            f"{chain_name(context, each.chain_id)}. A withdrawal kept it as room for the price to "
            "move, and you need do nothing about it."
            for each in room
        ],
        "gaps": gap_words(context, found.gaps)
        if chains_of(owner, chains)
        else [f"{_family_title(owner)} is switched off here, so this wallet is not read."],
    }


def why_no_vaults(context: Context, owner: str) -> str | None:
    """What stands in place of positions, earnings and history, for a wallet that can have none."""
    if chains_of(owner, context.settings.evm_chains):
        return None
    return f"This section covers only vaults, and Wetink lists none on {_family_title(owner)}."


def _family_title(address: str) -> str:
    return registry.families()[family_of(address)].title


def _total(found: Positions) -> Json:
    whole = found.total.positions_usd
    return {
        "whole": whole is not None,
        "usd": dollars(whole) or _priced(found.positions),
        "note": found.total.note,
    }


def _priced(rows: Sequence[Position | Balance]) -> str | None:
    usd = sum(Decimal(each.usd) for each in rows if each.usd is not None)
    return dollars(str(usd)) if usd else None


def _staked(part: Decimal) -> str:
    """A key of `_apy`'s answer."""
    return "all" if part == 1 else "some" if part else "none"


def _position(context: Context, position: Position) -> Json:
    shares = {"In your wallet": position.wallet_shares, "Staked": position.staked_shares}
    facts = [(label, amount_words(each)) for label, each in shares.items() if int(each.raw)]
    if position.rewards is None:
        facts.append(("Rewards", "Unknown"))
    facts += [
        ("Reward, locks when claimed" if each.locked else "Reward to claim", amount_words(each))
        for each in position.rewards or ()
    ]
    return {
        "chain_id": position.chain_id,
        "chain": chain_name(context, position.chain_id),
        "vault": position.vault,
        "symbol": position.symbol,
        "status": position.status,
        "value": amount_words(position.value) if position.value else None,
        "usd": dollars(position.usd),
        "facts": facts,
        "claimable": any(not each.locked for each in position.rewards or ()),
    }


async def vault_charts(context: Context, chain_id: int, vault: str) -> Json:
    detail = await read_vault(context, context.chain(chain_id), vault)
    return {
        "allocation": _slices(detail.destinations or []),
        "prices": _prices(detail),
        "apy": _apy(detail),
        "gaps": [each.reason for each in detail.gaps],
    }


def _apy(detail: VaultDetail) -> Json | None:
    """For a holding of which all, some or none is staked: only staked shares earn rewards."""
    if (apy := detail.apy) is None:
        return None
    base = {"figure": f"{apy.base}% APY"}
    if any(each.reason == NO_REWARDS_FIGURE for each in detail.gaps):
        least = {"figure": f"At least {apy.base}% APY"}
        return {"none": base, "some": least, "all": least}
    if not Decimal(apy.rewards or 0):
        return {"none": base, "some": base, "all": base}
    rewards = f"{apy.rewards}% in rewards"
    return {
        "none": base | {"note": f"Staking these shares would add {rewards}."},
        "some": {
            "figure": f"{apy.base}% to {apy.total}% APY",
            "note": f"Only the staked shares earn the {rewards}.",
        },
        "all": {"figure": f"{apy.total}% APY", "note": f"That includes {rewards} for staking."},
    }


def _slices(allocations: Sequence[Allocation]) -> list[Json]:
    parts = [(each.name, int(Decimal(each.percent) * 100)) for each in allocations]
    if len(parts) > MOST_SLICES:
        rest = parts[MOST_SLICES - 1 :]
        parts[MOST_SLICES - 1 :] = [(f"{len(rest)} others", sum(bps for _, bps in rest))]
    return [{"label": name, "bps": bps, "share": percent(bps)} for name, bps in parts]


def _prices(detail: VaultDetail) -> list[Json]:
    return [
        {
            "date": day.date,
            "value": day.share_price,
            "words": f"{short(day.share_price)} {detail.asset}",
        }
        for day in detail.history or ()
    ]


async def past(context: Context) -> Json:
    owner = await context.any_owner()
    if owner is None:
        return {"linked": False}
    if why := why_no_vaults(context, owner):
        return {"linked": True, "no_vaults": why}
    found = await read_history(context, context.settings.evm_chains, owner)
    limits = [
        f"{chain_name(context, each.chain_id)}: {each.note}"
        for each in found.coverage
        if not each.complete
    ]
    if found.omitted:
        limits.append(f"Older events left out: {found.omitted}.")
    limits.append("History can run behind the chain, so a transaction may be missing for a while.")
    return {
        "linked": True,
        "events": [
            {
                "title": f"{EVENT_TITLES.get(each.kind, each.kind)} {each.symbol}",
                "chain": chain_name(context, each.chain_id),
                "at": each.at,
                "amount": amount_words(each.assets or each.shares),
                "transaction": each.transaction,
            }
            for each in found.events
        ],
        "complete": found.complete,
        "limits": limits,
        "gaps": gap_words(context, found.gaps),
    }
