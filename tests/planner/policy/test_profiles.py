"""The profiles' decisions, working hours, and the command that prints them."""

import re
from datetime import datetime

import pytest

from planner.config.policy import policy_of
from planner.policy.schedule import DAY_SECONDS, is_breaker_open, is_working_time
from tests.wetink.command import run


async def test_the_decision_table(environment, policy_file):
    environment |= {"WETINK_CONFIG": policy_file("plan_cap_usd = 600\nmax_slippage_bps = 0")}
    status, printed, _ = await run("policy", environment=environment)
    rows = re.findall(r"^ *(\S.*?)((?: +(?:allow|review|halt)){5}) *$", printed, re.MULTILINE)
    table = {action: " ".join(verdicts.split()) for action, verdicts in rows}
    expected = {
        "Deposit $500": "allow allow allow review allow",
        "Deposit $5,000": "allow allow review review halt",
        "Deposit $50,000": "allow allow halt halt halt",
        "$500, at 03:00": "allow halt review review allow",
        "$500, on a Saturday": "allow halt review review allow",
        "$500, after 5 failures": "halt halt halt halt halt",
        "Deposit an unpriced token": "allow allow halt halt halt",
        "Bridge $50,000 to yourself": "allow allow halt halt halt",
        "Withdraw $50,000 to yourself": "allow allow allow review allow",
    }
    assert (status, {action: table.get(action) for action in expected}) == (0, expected)
    assert "  plan_cap_usd: 600\n  max_slippage_bps: 0\n  breaker_failures: 5\n" in printed
    reset = await run("policy", "reset", environment=environment)
    assert reset == (0, "The breaker is reset. Failed plans: none.\n", "")


@pytest.mark.parametrize(
    ("hours", "utc", "working"),
    [
        # Berlin's clocks went forward on Sunday 30 March 2025.
        ("09:00-18:00", "2025-03-28T07:59", False),
        ("09:00-18:00", "2025-03-28T08:00", True),
        ("09:00-18:00", "2025-03-31T07:00", True),
        ("09:00-18:00", "2025-03-31T16:00", False),
        ("22:00-06:00", "2025-03-28T21:00", True),
        ("22:00-06:00", "2025-03-29T04:59", True),
        ("22:00-06:00", "2025-03-29T21:00", False),
        ("22:00-06:00", "2025-03-31T01:00", False),
        ("22:00-06:00", "2025-03-31T10:00", False),
        ("9:00 - 24:00", "2025-03-28T22:59", True),
    ],
)
def test_working_hours_on_weekdays_in_berlin(hours, utc, working):
    policy = policy_of("agent", {"hours": hours, "time_zone": "Europe/Berlin"})
    assert is_working_time(policy, int(datetime.fromisoformat(f"{utc}Z").timestamp())) is working


def test_the_breaker_needs_its_failures_within_a_day():
    policy = policy_of("user")
    assert not is_breaker_open(policy, [0, 1, DAY_SECONDS, 3 * DAY_SECONDS])
    assert is_breaker_open(policy, [0, 1, DAY_SECONDS - 1, 3 * DAY_SECONDS])
