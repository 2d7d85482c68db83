"""Set-ups that the tests of reads share."""

from sandbox.services import apr
from tests.planner.venues.autopools.envelopes import hold_shares

USDC = 10**6
HOUR = 3_600


def hold_staked(chain, assets):
    at, owner = chain.addresses, chain.owner
    shares = hold_shares(chain, assets)
    chain.send(at.usd_pool, "approve(address,uint256)", at.usd_rewarder, shares, sender=owner)
    chain.send(at.usd_rewarder, "stake(address,uint256)", owner, shares, sender=owner)
    return shares


def grow_over_a_week(chain, bps):
    """The plain vault gains this much within a week of hourly blocks."""
    # The interval of anvil_mine is added to the wall clock, so a slow machine would stretch it.
    chain.rpc("anvil_setBlockTimestampInterval", HOUR)
    try:
        chain.rpc("anvil_mine", hex(60))
        chain.move_price(chain.addresses.vault, bps)
        chain.rpc("anvil_mine", hex(140))
    finally:
        chain.rpc("anvil_removeBlockTimestampInterval")
    last = chain.rpc("eth_getBlockByNumber", "latest", False)
    chain.rpc("evm_setTime", int(last["timestamp"], 16))


def omit_rewards(monkeypatch):
    """The APR service leaves every pool's `rewards` out."""
    entry = apr._entry
    monkeypatch.setattr(apr, "_entry", lambda *pool: entry(*pool) | {"rewards": None})


def reasons(result):
    return " ".join(gap["reason"] for gap in result["gaps"])


def by_symbol(rows):
    return {row["symbol"]: row for row in rows}
