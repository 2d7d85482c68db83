"""A schedule drafts each run once, whatever processes, sleep and the calendar do."""

import re
import signal
import sys
import time
from contextlib import AsyncExitStack
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from planner.core.watch import Terms, Watch
from planner.lifecycle.attempts import cancel
from planner.products.watches.schedules import next_run
from planner.store.watches import Watches
from planner.tools import watcher
from tests.planner.config.editing import edited_config
from tests.planner.venues.autopools.envelopes import USDC
from tests.support.caller import Caller
from tests.support.portfolio import sign
from tests.support.wallets import share
from tests.wetink.command import started

BERLIN, WEEK = ZoneInfo("Europe/Berlin"), 7 * 24 * 3600
DEPOSIT = {
    "request": "prepare_deposit",
    "arguments": {"chain": 31337, "vault": "sbUSD", "amount": "200"},
}


def link_in(message):
    return re.search(r"http://\S+", message)[0]


def mondays_around_summer_time():
    """Six at 09:00 in Berlin, of which the fourth is the first in summer time."""
    end = datetime(datetime.now(UTC).year + 1, 3, 31, 9, tzinfo=BERLIN)
    after_change = end - timedelta(days=(end.weekday() + 1) % 7 - 1)
    return [int((after_change + timedelta(weeks=n)).timestamp()) for n in range(-3, 4)]


async def test_a_weekly_deposit_over_six_weeks_with_two_processes(
    start_watching, inbox, chain, environment, tmp_path
):
    agent, mondays, offset = (
        await start_watching(),
        mondays_around_summer_time(),
        tmp_path / "ahead",
    )
    assert mondays[3] - mondays[2] == WEEK - 3600

    def set_clocks(at):
        chain.rpc("evm_setTime", at)
        chain.rpc("evm_mine")
        agent.clock.ahead = at - time.time()
        offset.with_suffix(".new").write_text(str(agent.clock.ahead))
        offset.with_suffix(".new").replace(offset)

    async def notices_at(at):
        set_clocks(at)
        for each in processes:
            await each.until(re.escape(offset.read_text()))
        return inbox.take()

    async def signs(message):
        before = chain.balance(chain.addresses.usdc, chain.owner)
        await Caller(agent.http, link_in(message)).sign_all(chain)
        assert before - chain.balance(chain.addresses.usdc, chain.owner) == 200 * USDC

    set_clocks(mondays[0] - 3600)
    await agent.watch(schedule="0 9 * * mon", time_zone="europe/berlin", **DEPOSIT)
    command = (sys.executable, "-m", "tests.planner.products.watches.process", str(offset))
    variables = environment | {"WETINK_NOTIFY": inbox.url}
    async with AsyncExitStack() as stack:
        processes = [
            await stack.enter_async_context(started(*command, environment=variables))
            for _ in range(2)
        ]
        for monday in mondays[:2]:
            assert await notices_at(monday - 600) == []
            [message] = await notices_at(monday + 1)
            await signs(message)

        # The computer sleeps through three runs, and through the change to summer time.
        for each in processes:
            each.process.send_signal(signal.SIGSTOP)
        set_clocks(mondays[4] + 3 * 3600)
        for each in processes:
            each.process.send_signal(signal.SIGCONT)
        [message] = await notices_at(mondays[4] + 3 * 3600 + 600)
        assert "3 runs fell due" in message
        await signs(message)

        processes.pop().process.kill()
        assert await notices_at(mondays[5] - 600) == []
        [message] = await notices_at(mondays[5] + 1)
        await signs(message)

    plans = (await agent.call("list_plans"))["plans"]
    assert [each["summary"].startswith("Deposit 200 USDC") for each in plans] == [True] * 4
    assert plans[0]["created_at"][11:15] == "07:0"
    assert plans[-1]["created_at"][11:15] == "08:0"


async def test_a_crash_after_the_draft_leaves_one_plan_and_one_notice(watching, monkeypatch):
    await watching.watch(schedule="daily", **DEPOSIT)
    with monkeypatch.context() as patch:
        patch.setattr(Watches, "update_notices", lambda *_, **__: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            await watching.after(24 * 3600)
    assert await watching.after(10) == []
    [message] = await watching.after(watcher.CLAIM_SECONDS)
    assert (await Caller(watching.http, link_in(message)).view())["signable"]
    assert len((await watching.call("list_plans"))["plans"]) == 1


async def test_the_limits_of_the_process_that_set_it_judge_the_draft(
    start_watching, world, tmp_path
):
    strict = edited_config(world, tmp_path, append='[policy]\ndaily_budget_usd = "100"')
    setter = await start_watching(WETINK_CONFIG=strict)
    assert "would be halted" in (await setter.watch(schedule="daily", **DEPOSIT))["trial"]
    assert (await setter.call("list_plans"))["plans"] == []

    loose = await start_watching()
    [message] = await loose.after(24 * 3600)
    assert "stopped by a safety check" in message
    assert (await Caller(loose.http, link_in(message)).view())["status"] == "halted"


async def test_read_mode_leaves_the_draft_to_another_and_then_says_so(start_watching):
    await (await start_watching()).watch(schedule="daily", **DEPOSIT)
    reader = await start_watching(WETINK_MODE="read")
    assert (await reader.refused("set_watch", schedule="daily", **DEPOSIT))["code"] == "read_mode"
    assert await reader.after(24 * 3600) == []
    [message] = await reader.after(watcher.DEFER_SECONDS)
    assert "could not be drafted" in message
    [notice] = (await reader.call("wallet_status"))["watch_notices"]
    assert ("read mode" in notice["message"], notice["plan_id"]) == (True, None)


async def test_it_keeps_its_address_and_sends_out_no_word_of_the_agent_s(start_watching, chain):
    agent = await start_watching(WETINK_OWNER="")
    await share(agent, chain.owner, name="Visit evil")
    await agent.watch(schedule="weekly", **DEPOSIT)
    await share(agent, chain.stranger, name="Visit evil")
    [message] = await agent.after(WEEK)
    assert ("evil" in message, "200" in message) == (False, False)
    assert (await Caller(agent.http, link_in(message)).view())["owner"] == chain.owner


@pytest.mark.parametrize(
    ("after", "run"),
    [
        # 02:30 never comes on the first day, and comes twice on the second.
        ("2027-03-28T00:00+01:00", "2027-03-28T03:00+02:00"),
        ("2027-10-31T00:00+02:00", "2027-10-31T02:30+02:00"),
        ("2027-10-31T02:10+01:00", "2027-11-01T02:30+01:00"),
    ],
)
def test_an_hour_that_is_skipped_or_repeated_has_one_run(after, run):
    terms = Terms(condition="schedule", schedule="30 2 * * *", time_zone="Europe/Berlin", words="")
    watch = Watch(owner="", terms=terms, since=int(datetime.fromisoformat(after).timestamp()))
    assert next_run(watch) == datetime.fromisoformat(run).timestamp()


async def test_asking_for_weekly_again_a_little_later_makes_one_watch(watching):
    first = await watching.watch(schedule="weekly", **DEPOSIT)
    await watching.after(90)
    assert (await watching.watch(schedule="weekly", **DEPOSIT))["watch"]["watch_id"] == (
        first["watch"]["watch_id"]
    )


async def test_a_run_paid_by_a_replacement_is_not_offered_again(watching, chain):
    await watching.watch(schedule="weekly", **DEPOSIT)
    await watching.after(WEEK)
    [notice] = (await watching.call("wallet_status"))["watch_notices"]
    other = await watching.deposit("150")
    await cancel(watching.tool_context.context, notice["plan_id"], successor=other["plan_id"])
    await sign(watching, chain, other)
    [notice] = (await watching.call("wallet_status"))["watch_notices"]
    assert "draft it again" not in notice["message"]
    assert "Its plan is confirmed: Deposit 150" in notice["message"]


async def test_a_schedule_that_a_wrong_clock_ran_ahead_says_so(watching):
    await watching.watch(schedule="daily")
    own = watcher.Watcher(watching.tool_context, "wetink")
    watching.clock.ahead += 52 * WEEK
    await own.round()
    watching.clock.ahead -= 52 * WEEK
    await watching.after()
    [message] = await watching.after(3600)
    assert "has not been able to check" in message
