"""Periods, and squaring entries with balances."""

from itertools import accumulate

import pytest
from hypothesis import given
from hypothesis import strategies as st

from planner.errors import WetinkError
from planner.products.earnings.period import parse_period
from planner.products.earnings.position import Balance, Entry, squared
from planner.products.earnings.share_curve import ShareCurve
from planner.text import timestamp

# Wednesday, 15 April 2026, at noon.
NOW = 1_776_254_400
DAY = 86_400


@pytest.mark.parametrize(
    ("since", "until", "start", "end"),
    [
        ("2026-03", None, "2026-03-01T00", "2026-04-01T00"),
        ("March", "now", "2026-03-01T00", None),
        ("dec", None, "2025-12-01T00", "2026-01-01T00"),
        ("This Month", None, "2026-04-01T00", None),
        ("last_quarter", None, "2026-01-01T00", "2026-04-01T00"),
        ("last week", None, "2026-04-06T00", "2026-04-13T00"),
        ("yesterday", None, "2026-04-14T00", "2026-04-15T00"),
        ("2025", None, "2025-01-01T00", "2026-01-01T00"),
        ("30d", None, "2026-03-16T12", None),
        ("last 2 months", "1w", "2026-02-15T12", "2026-04-08T12"),
        ("2026-03-15", None, "2026-03-15T00", None),
        ("2026-03-15", "2026-03-15", "2026-03-15T00", "2026-03-16T00"),
        ("2026-03-15T09:00+01:00", "2030", "2026-03-15T08", None),
        ("all", None, "1970-01-01T00", None),
    ],
)
def test_a_period_as_people_spell_it(since, until, start, end):
    period = parse_period(since, until, NOW)
    assert timestamp(period.since)[:13] == start
    assert (period.until and timestamp(period.until)[:13]) == end


@pytest.mark.parametrize(
    ("since", "until", "cause"),
    [
        ("03/04/2026", None, "is not a date"),
        ("2026-02-30", None, "is not a date"),
        ("99999y", None, "is not a date"),
        ("30d", "soon", 'until "soon"'),
        ("2027", None, "in the future"),
        ("2026-03", "2026-02", "is not after"),
    ],
)
def test_a_bad_period_names_its_fault(since, until, cause):
    with pytest.raises(WetinkError, match=cause):
        parse_period(since, until, NOW)


@given(st.lists(st.integers(-50, 50), max_size=12), st.integers(0, 60), st.integers(0, 60))
def test_entries_always_meet_the_balances_and_never_go_below_nothing(changes, middle, last):
    entries = [Entry(block, block, "transfer_in", it) for block, it in enumerate(changes)]
    found = squared(entries, [Balance(5, middle, (2, 2)), Balance(20, last, (20, 20))])
    assert [it for it in found if it.kind != "unexplained"] == entries
    assert [it.at for it in found] == sorted(it.at for it in found)
    assert min(accumulate((it.shares for it in found), initial=0)) == 0
    assert sum(it.shares for it in found) == last


def test_shares_that_left_unseen_earn_nothing_from_when_they_could_have_left():
    found = squared([Entry(10, 1, "deposit", 100)], [Balance(9, 30, (9, 90))])
    assert [(it.at, it.shares) for it in found] == [(10, 100), (10, -70)]


def test_a_makers_prices_fill_empty_days_unless_they_are_absurd():
    curve = ShareCurve({10 * DAY: 1_000}, 1)
    assert not curve.add_reported({2 * DAY: 990, 5 * DAY: 1})
    assert curve.price(2 * DAY) == (1_000, "missing")
    assert curve.add_reported({2 * DAY: 920, 10 * DAY - 5: 1_500})
    assert [curve.price(it * DAY) for it in (2, 6)] == [(920, "recorded"), (960, "interpolated")]
