"""Each release, run from git's history with a config of its own, hands its work over to this code.

`make upgrade` runs these. `make test` does not, since a copy of the project may have no history.
"""

import json
import re
import runpy
import subprocess
from pathlib import Path

import pytest

from sandbox.world import start_sandbox
from tests.support.agent import stdio_agent
from tests.support.caller import Caller, send
from tests.wetink.command import WETINK, run, started

ROOT = Path(__file__).parents[2]
COMMITS = {"0.1.0": "147c342"}
HERE = {"chain": 31337}
POOL = HERE | {"vault": "sbUSD"}
UNIT = 10**6


@pytest.fixture(params=COMMITS)
def release(request, tmp_path):
    """The variables with which `python -m wetink` is that release."""
    archive = subprocess.check_output(["git", "archive", COMMITS[request.param]], cwd=ROOT)
    (tree := tmp_path / "release").mkdir()
    subprocess.run(["tar", "x"], input=archive, cwd=tree, check=True)
    return {"PYTHONPATH": str(tree), "PYTHONSAFEPATH": "1"}


@pytest.fixture
def sandbox(tmp_path):
    with start_sandbox(tmp_path, markets=False) as started_sandbox:
        yield started_sandbox


def fields(result, at=""):
    """Each value by its path. A list's items are taken together, since it may have grown."""
    if isinstance(result, dict):
        return {it for name, value in result.items() for it in fields(value, f"{at}.{name}")}
    if isinstance(result, list):
        return {it for value in result for it in fields(value, f"{at}[]")}
    return {(at, result)}


def lost_fields(old, new):
    before, after = ({(at, type(it)) for at, it in fields(each)} for each in (old, new))
    present = {at for at, _ in after}
    return sorted(
        at
        for at, kind in before - after
        # What was null may have a value now.
        if kind is not type(None) or not any(it.startswith(at) for it in present)
    )


async def test_work_that_a_release_began_is_finished_here(release, sandbox, tmp_path):
    chain, owner = sandbox.chains[0], sandbox.owner
    friend, usdc = chain.stranger, chain.addresses.usdc
    its_writer = runpy.run_path(f"{release['PYTHONPATH']}/sandbox/config.py")["write_config"]
    config = {"WETINK_CONFIG": str(its_writer(tmp_path, sandbox.chains, None))}
    for words in (
        ["connect", owner],
        ["receivers", "add", "Zoe", friend, "--chain", "31337"],
    ):
        status, _, problem = await run(*words, environment=release | config)
        assert status == 0, problem

    async with stdio_agent(release | config) as old:
        assert "prepare_send" not in {it.name for it in (await old.client.list_tools()).tools}
        done = await old.deposit("1000")
        hashes = await (await old.caller(done)).sign_all(chain)
        vaults = {"from_vault": "sbUSD", "to_vault": "sbVault"}
        move = await old.call("prepare_move", **HERE, **vaults, amount="400")
        cash, page = chain.balance(usdc, owner), await old.caller(move)
        while (await old.status(move))["status"] != "partial":
            await page.sign_next(chain)
        payment = HERE | {"to_chain": 31337, "amount": "5", "receiver": "Zoe"}
        paying = await old.call("prepare_cash_out", **payment)
        prompt = await (await old.caller(paying)).open()
        calls = [
            ("wallet_status", {}),
            ("list_vaults", HERE),
            ("get_vault", POOL),
            ("get_positions", {}),
            ("get_history", HERE),
            ("tx_status", HERE | {"hash": hashes[-1]}),
            ("policy_status", {}),
            ("list_plans", {}),
            *(("plan_status", {"plan_id": it["plan_id"]}) for it in (done, move, paying)),
            ("checkup", {}),
            ("quote_cash_out", HERE | {"to_chain": 31338, "amount": "50"}),
            ("prepare_deposit", POOL | {"amount": 7}),
            ("prepare_withdraw", POOL | {"amount": "7", "receiver": "Zoe"}),
            ("prepare_move", HERE | vaults | {"shares": "7"}),
            ("prepare_unstake", POOL | {"shares": "50%"}),
            ("prepare_cash_out", HERE | {"to_chain": 31338, "amount": "50"}),
        ]
        answers = [await old.call(tool, **arguments) for tool, arguments in calls]
    withdrawn = chain.balance(usdc, owner) - cash
    assert withdrawn >= 400 * UNIT

    async with stdio_agent(config) as new:
        lost = {}
        for (tool, arguments), answer in zip(calls, answers, strict=True):
            again = await new.call(tool, **arguments)
            lost |= {f"{tool}: {it}": None for it in lost_fields(answer, again)}
            for name in {"owner", "status", "moved", "budget"} & answer.keys():
                assert fields(answer[name]) <= fields(again[name]), (tool, name)
        assert not list(lost)

        # The wallet's prompt outlived the upgrade, and no page is left to report its hash.
        before = chain.balance(usdc, friend)
        send(chain, prompt["transaction"])
        assert (await new.outcome(paying))["status"] == "confirmed"
        assert chain.balance(usdc, friend) - before == 5 * UNIT

        origin = (await new.link(move)).partition("/sign#")[0]
        await Caller(new.http, f"{origin}/sign#{page.token}").sign_all(chain)
        report = await new.outcome(move)
    assert report["status"] == "confirmed"
    assert chain.balance(usdc, owner) == cash - 5 * UNIT
    assert chain.balance(chain.addresses.vault, owner) > 0

    status, _, problem = await run("connect", friend, environment=release | config)
    assert (status, "newer" in problem) == (1, True)


async def test_every_example_in_a_releases_starter_config_means_the_same(release, tmp_path):
    starter = (tmp_path / "release" / "wetink" / "install" / "starter.toml").read_text()
    config = tmp_path / "config.toml"
    config.write_text(re.sub(r"(?m)^#(?=\S)", "", starter))
    reader = (
        "import os, pydantic_core, planner.config.settings as it;"
        "print(pydantic_core.to_json(it.load_settings(os.environ)).decode())"
    )

    async def read_by(code):
        variables = code | {"WETINK_CONFIG": str(config)}
        async with started(WETINK[0], "-c", reader, environment=variables) as command:
            assert await command.finish() == 0, command.stderr
            return json.loads(command.stdout)

    old, new = await read_by(release), await read_by({})
    assert (".enabled_chains[].vaults[].symbol", "myVault") in fields(old)
    assert {(at, it) for at, it in fields(old) - fields(new) if it is not None} == set()
