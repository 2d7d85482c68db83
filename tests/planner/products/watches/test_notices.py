"""Where notices go, where they wait, and what the tools may do to a watch."""

import asyncio
import os
import plistlib
import shutil
import subprocess

import pytest

from planner.store import watches as store
from planner.tools.server import build_server
from planner.tools.watcher import Watcher
from scripts.freeze_release.surface import tool_context_for, ways_to_serve
from tests.planner.products.watches.test_schedules import DEPOSIT
from tests.support.inbox import TOKEN
from tests.wetink.command import run
from wetink.install.places import Computer
from wetink.install.service import unit_for

DAY = 24 * 3600


async def test_each_change_is_a_notice_and_a_paused_watch_misses_its_runs(watching):
    made = await watching.watch(schedule="daily")
    its = {"watch_id": made["watch"]["watch_id"]}
    cron = (await watching.tool_context.context.watches.all())[0].terms.schedule
    assert (await watching.watch(schedule=cron))["watch"]["watch_id"] == its["watch_id"]

    await watching.watch(paused=True, **its)
    [message] = await watching.after(3 * DAY)
    assert "has been paused" in message
    await watching.watch(paused=False, **its)
    await watching.watch("schedule", schedule="0 9 * * 1", **DEPOSIT, **its)
    await watching.call("delete_watch", **its)
    resumed, changed, deleted = await watching.after(8 * DAY)
    assert "resumed" in resumed
    assert "It now fires at 09:00 on Monday, UTC time. What it drafts has changed." in changed
    assert "deleted" in deleted
    assert (await watching.refused("delete_watch", **its))["code"] == "unknown_watch"


async def test_a_notice_waits_until_a_checkup_and_is_sent_once_it_can_be(watching, inbox):
    await watching.watch(schedule="daily", **DEPOSIT)
    inbox.is_up = False
    assert await watching.after(DAY) == []
    for _ in range(2):
        [notice] = (await watching.call("wallet_status"))["watch_notices"]
    assert "Deposit 200 USDC" in notice["message"]
    assert "could not be sent to json://…" in notice["message"]
    assert notice["next_action"]["arguments"] == {"plan_id": notice["plan_id"]}

    checkup = await watching.call("checkup")
    assert (checkup["needs_attention"], len(checkup["watch_notices"])) == (True, 1)
    assert (await watching.call("wallet_status"))["watch_notices"] == []
    inbox.is_up = True
    assert len(await watching.after()) == 1
    assert await watching.after() == []
    assert len((await watching.call("list_plans"))["plans"]) == 1


async def test_a_service_that_lacks_a_destination_leaves_the_notice_to_another(start_watching):
    chat, bare = await start_watching(), await start_watching(WETINK_NOTIFY="")
    service = Watcher(bare.tool_context, "serve")
    made = await chat.watch(schedule="daily")
    assert await chat.after(1) == []
    await chat.watch(watch_id=made["watch"]["watch_id"], paused=True)
    await service.round()
    assert "It cannot reach json://…" in (await chat.call("list_watches"))["watching"]
    assert len(await chat.after(1)) == 1


async def test_the_desktop_gets_the_words_as_an_argument(start_watching, tmp_path, monkeypatch):
    program, said = tmp_path / "notify-send", tmp_path / "said"
    program.write_text(f'#!/bin/sh\nprintf "%s|" "$@" > "{said}"\n')
    program.chmod(0o700)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setattr("sys.platform", "linux")
    agent = await start_watching(WETINK_DESKTOP_NOTICES="on", WETINK_NOTIFY="")
    assert "Notices go to the desktop." in (await agent.watch(schedule="daily"))["watching"]
    await agent.after(DAY)
    assert said.read_text().startswith("--|Wetink|It is time for what you scheduled at ")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"when": "moon"}, "Choose from: schedule, apy_below"),
        ({"when": "apy_below", "target": "sbUSD"}, "A level is needed"),
        ({"when": "apy_below", "level": "NaN"}, "from 0 to 1000"),
        ({"when": "apy_below", "level": 4, "schedule": "daily"}, "takes no schedule"),
        ({"when": "vault_paused", "target": "0x" + "12" * 20}, "only a listed one"),
        ({"when": "peg_falls", "target": "WETH"}, "Choose from: USDC, DAI"),
        ({"schedule": "* * * * *"}, "at most once an hour"),
        ({"schedule": "0 9 31 2 *"}, "bad day-of-month"),
        ({"schedule": "every so often"}, "five fields"),
        ({"schedule": "daily", "time_zone": "Mars"}, "no time zone"),
        ({"schedule": "daily", "request": "set_watch"}, "cannot call"),
        ({"schedule": "daily", "request": "prepare_deposit"}, "needs the arguments chain"),
        (
            {"schedule": "daily", "request": "prepare_claim", "arguments": {"wallet": "x"}},
            "Name the wallet in set_watch itself",
        ),
        (
            DEPOSIT | {"schedule": "daily", "arguments": DEPOSIT["arguments"] | {"vault": "sb"}},
            "sbUSD",
        ),
        ({"schedule": "daily", "notify": "json://127.0.0.1"}, "takes no argument"),
    ],
)
async def test_a_mistake_is_named_and_nothing_is_kept(agent, arguments, cause):
    refusal = await agent.refused("set_watch", **arguments)
    assert cause in f"{refusal['message']} {refusal['hint']}"
    assert (await agent.call("list_watches"))["watches"] == []


async def test_there_is_a_limit(agent, monkeypatch):
    monkeypatch.setattr(store, "MOST_WATCHES", 1)
    await agent.call("set_watch", schedule="daily")
    assert (await agent.refused("set_watch", when="plan_half_done"))["code"] == "too_many_watches"


async def test_only_an_anonymous_server_has_none(environment):
    for way, settings in ways_to_serve(environment).items():
        async with tool_context_for(settings) as tool_context:
            names = {tool.name for tool in await build_server(tool_context).list_tools()}
        assert any("watch" in name for name in names) != settings.anonymous, way


async def test_the_terminal_says_that_nothing_is_watching(watching, environment, inbox):
    assert "Nothing will be watching" in (await watching.watch(schedule="daily"))["watching"]
    variables = environment | {"WETINK_NOTIFY": f"{inbox.url}, nosuch://{TOKEN}"}
    _, listed, _ = await run("watches", environment=variables)
    assert "No Wetink is running, so nothing is being watched" in listed
    status, out, errors = await run("watches", "test", environment=variables)
    assert (status, len(inbox.take()), TOKEN in listed + out + errors) == (1, 1, False)
    assert [line.split()[1] for line in out.splitlines()] == ["sent", "failed:"]


async def test_the_service_file_carries_the_settings(watching, environment, tmp_path):
    await watching.watch(schedule="daily", **DEPOSIT)
    odd = tmp_path / 'a "b" 100%'
    variables = environment | {"XDG_CONFIG_HOME": str(odd), "WETINK_MODE": "read"}
    status, _, errors = await run("service", "--write", environment=variables)
    unit = odd / "systemd" / "user" / "wetink.service"
    assert (status, "in write mode" in errors) == (0, True)
    assert f'Environment="WETINK_CONFIG={environment["WETINK_CONFIG"]}"' in unit.read_text()
    assert 'a \\"b\\" 100%%"' in unit.read_text()
    if shutil.which("systemd-analyze"):
        await asyncio.to_thread(
            subprocess.check_call, ["systemd-analyze", "verify", shutil.copy(unit, tmp_path)]
        )

    job = plistlib.loads(
        unit_for(Computer(tmp_path, "darwin", variables), "read").document.encode()
    )
    assert job["ProgramArguments"][-2:] == ["wetink", "serve"]
    assert job["EnvironmentVariables"]["WETINK_STATE_DIR"] == environment["WETINK_STATE_DIR"]
