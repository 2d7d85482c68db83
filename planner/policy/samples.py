"""Sample requests for `wetink policy`. The real rules decide them."""

from dataclasses import replace
from datetime import datetime
from zoneinfo import ZoneInfo

from planner.config.catalog import ListedVault
from planner.config.policy import Policy
from planner.config.policy_values import DOLLAR
from planner.policy.inputs import Entry, PolicyInput
from planner.policy.schedule import is_breaker_open


def samples(policy: Policy, vault: ListedVault) -> dict[str, PolicyInput]:
    """On a Wednesday at noon in the policy's own time zone, unless the name says otherwise."""
    noon, sunday_night = january(policy, 15, 12), january(policy, 19, 3)
    usual = PolicyInput(
        now=noon,
        usd=500 * DOLLAR,
        slippage_bps=policy.default_slippage_bps,
        enters=Entry(vault.address, vault),
    )
    payment = replace(usual, enters=None, usd=50_000 * DOLLAR)
    own_exit = replace(payment, is_exit=True, counts=False)
    held, failed = 100_000 * DOLLAR, is_breaker_open(policy, [noon] * 5)
    return {
        "Deposit $500": usual,
        "Deposit $5,000": replace(usual, usd=5_000 * DOLLAR),
        "Deposit $50,000": replace(usual, usd=50_000 * DOLLAR),
        "$500, after $25,000 today": replace(usual, used_today=25_000 * DOLLAR),
        "$500, on top of $100,000": replace(usual, in_vault=held, in_all_vaults=held),
        "$500, into an unlisted vault": replace(usual, enters=Entry(vault.address, None)),
        "$500, at 2% slippage": replace(usual, slippage_bps=200),
        "$500, at 03:00": replace(usual, now=january(policy, 15, 3)),
        "$500, on a Saturday": replace(usual, now=january(policy, 18, 12)),
        "$500, after 5 failures": replace(usual, breaker_open=failed),
        "Deposit an unpriced token": replace(usual, usd=None),
        "Pay $50,000 to someone else": payment,
        "Bridge $50,000 to yourself": payment,
        "Withdraw $50,000 to yourself": own_exit,
        "The same, Sunday 03:00, after 5 failures": replace(
            own_exit, now=sunday_night, breaker_open=failed
        ),
    }


def january(policy: Policy, day: int, hour: int) -> int:
    return int(datetime(2025, 1, day, hour, tzinfo=ZoneInfo(policy.time_zone)).timestamp())
