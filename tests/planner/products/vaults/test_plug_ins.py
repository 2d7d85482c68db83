"""The example plug-in, installed by pip, and plug-ins that are wrong in one way each."""

import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from planner.diagnosis.run import diagnose
from planner.errors import WetinkError
from tests.support.agent import in_process_agent
from tests.support.caller import send
from tests.support.proxy import rpc_error
from wetink.plugin import VaultCall

EXAMPLE = Path(__file__).parents[4] / "examples" / "thrift_venue"
USDC = 10**6
POOL = {"vault": "thUSD"}


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site-packages")
    offline = ["--no-index", "--no-build-isolation", "--disable-pip-version-check", "--quiet"]
    command = [sys.executable, "-m", "pip", "install", *offline, "--target", folder, EXAMPLE]
    subprocess.run(command, check=True)
    return folder


@pytest.fixture
def thrift(installed, monkeypatch):
    """The plug-in's class, which a test may spoil."""
    monkeypatch.syspath_prepend(installed)
    yield __import__("wetink_thrift").Thrift
    sys.modules.pop("wetink_thrift", None)


@pytest.fixture
def pool(chain):
    return chain.deploy("ThriftPool", chain.addresses.usdc)


@pytest.fixture
def listing(world, pool, thrift, tmp_path):
    """Variables that list the pool and switch the plug-in on."""
    entry = f'{{venue = "thrift", symbol = "thUSD", address = "{pool}"}},'
    text = world.config.read_text("utf-8").replace("vaults = [", f"vaults = [{entry}")
    (tmp_path / "thrift.toml").write_text(text, "utf-8")
    return {"WETINK_CONFIG": str(tmp_path / "thrift.toml"), "WETINK_VENUES": "erc4626,thrift"}


@pytest.fixture
async def agent(start_agent, listing):
    return await start_agent(**listing)


async def signed(agent, chain, plan):
    await (await agent.caller(plan)).sign_all(chain)
    return (await agent.outcome(plan))["status"]


def codes(plan):
    return [each["code"] for each in plan["warnings"]]


def test_the_example_runs_as_the_guide_says(installed):
    path = os.pathsep.join([os.environ["PYTHONPATH"], str(installed)])
    done = subprocess.run(
        [sys.executable, EXAMPLE / "try_it.py"],
        env=os.environ | {"PYTHONPATH": path},
        capture_output=True,
        text=True,
        check=False,
    )
    assert (done.returncode, done.stdout.count("  confirmed: ")) == (0, 3), done.stderr
    guide = (EXAMPLE.parents[1] / "docs" / "write-a-venue.md").read_text("utf-8")
    assert done.stdout in guide
    assert (EXAMPLE / "wetink_thrift.py").read_text("utf-8") in guide


async def test_money_goes_in_grows_and_comes_out(agent, chain, owner, pool):
    usdc = chain.addresses.usdc
    before = chain.balance(usdc, owner)
    assert await signed(agent, chain, await agent.deposit("1000", **POOL)) == "confirmed"
    assert chain.balance(pool, owner) == 1000 * 10**18
    chain.send(usdc, "transfer(address,uint256)", pool, 70 * USDC + 1, sender=owner)

    [position] = (await agent.call("get_positions"))["positions"]
    assert position["value"]["decimal"] == "1070"
    assert await signed(agent, chain, await agent.withdraw(amount="333", **POOL)) == "confirmed"
    assert chain.balance(usdc, owner) == before - (1070 - 333) * USDC - 1

    move = {"chain": 31337, "from_vault": "thUSD", "to_vault": "sbVault", "amount": "max"}
    assert await signed(agent, chain, await agent.call("prepare_move", **move)) == "confirmed"
    assert chain.balance(pool, owner) == 0
    assert chain.balance(chain.addresses.vault, owner) > 0


async def test_the_contract_holds_the_minimum_that_the_page_showed(agent, chain, owner, pool):
    await signed(agent, chain, await agent.deposit("100", **POOL))
    plan = await agent.deposit("1000", **POOL)
    caller = await agent.caller(plan)
    await caller.sign_next(chain)
    opened = await caller.open()
    chain.send(chain.addresses.usdc, "transfer(address,uint256)", pool, 50 * USDC, sender=owner)
    await caller.answer(opened, hash=send(chain, opened["transaction"]))
    assert (await agent.outcome(plan))["status"] == "failed"
    assert chain.balance(pool, owner) == 100 * 10**18


async def test_a_paused_pool_takes_nothing_and_still_pays(agent, chain, pool):
    await signed(agent, chain, await agent.deposit("10", **POOL))
    chain.send(pool, "setClosed(bool)", True)
    refused = await agent.deposit("10", **POOL)
    assert (refused["status"], codes(refused)[0]) == ("halted", "vault_paused")
    assert await signed(agent, chain, await agent.withdraw(amount="max", **POOL)) == "confirmed"


async def test_every_read_tool_takes_the_pool(agent, chain):
    await signed(agent, chain, await agent.deposit("10", **POOL))
    listed = await agent.call("list_vaults", chain=31337)
    assert "thrift" in {each["venue"] for each in listed["vaults"]}
    detail = await agent.call("get_vault", chain=31337, **POOL)
    assert "gives no rate" in str(detail)
    for name in ("controllers", "timelock_seconds", "can_leave_now", "bad_debt"):
        assert (detail["risk"][name]["value"], bool(detail["risk"][name]["reason"])) == (None, True)
    assert not (await agent.call("get_history", chain=31337))["complete"]
    [gap] = [it for it in (await agent.call("checkup"))["gaps"] if "thrift" in it["reason"]]
    assert gap["reason"].endswith("The plug-in thrift gives no rate.")


async def test_it_loads_only_when_venues_names_it(start_agent, listing):
    del sys.modules["wetink_thrift"]
    await start_agent()
    with pytest.raises(WetinkError, match="is installed, and not switched on"):
        await start_agent(**listing | {"WETINK_VENUES": ""})
    assert "wetink_thrift" not in sys.modules


async def test_a_plan_outlives_its_plug_in(environment, listing, start_agent, chain):
    async with in_process_agent(environment | listing, {}) as agent:
        plan = await agent.deposit("10", **POOL)
        consent = await (await agent.caller(plan)).consent()
    async with in_process_agent(environment, {}) as agent:
        [listed] = (await agent.call("list_plans"))["plans"]
        assert listed["plan_id"] == plan["plan_id"]
        assert codes(await agent.status(plan)) == ["venue_missing"]
        caller = await agent.caller(plan)
        assert 'needs the venue "thrift"' in str(await caller.view()).replace("\\", "")
        assert (await caller.post("open", **consent)).status_code == 409
    assert await signed(await start_agent(**listing), chain, plan) == "confirmed"


async def test_check_names_the_package_and_tries_the_pool(
    environment, listing, thrift, monkeypatch
):
    async def findings():
        report = await diagnose(environment | listing, lambda _line: None)
        return {each.name: (each.status, each.detail) for each in report.checks}

    found = await findings()
    assert found["thrift"] == ("ok", "It is loaded from wetink-thrift 1.0.")
    assert found["vault thUSD"][1].endswith("1 USDC buys 1 thUSD, which redeem for 1 USDC.")
    with monkeypatch.context() as spoilt:
        spoilt.setattr(thrift, "redeem", calling("quitt(uint256)"))
        assert (await findings())["vault thUSD"][1].endswith("has no quitt(uint256).")
    monkeypatch.setattr(thrift, "to_assets", thrift.to_shares)
    assert (await findings())["vault thUSD"][0] == "warning"


def calling(signature):
    return lambda self, order: VaultCall(signature, [order.amount])


async def a_float(self, vault, assets):
    return 1.5


async def a_crash(self, vault, assets):
    raise KeyError("https://secret.example/key")


def changed(**changes):
    def deposit(self, order):
        return sys.modules["wetink_thrift"]._call("join", replace(order, **changes))

    return deposit


def swapped(self, order):
    return changed(minimum=order.deadline, deadline=order.minimum)(self, order)


async def a_hundredth(self, vault, assets):
    return await vault.read("sharesFor(uint256)", assets) // 100


@pytest.mark.parametrize(
    ("method", "spoilt", "words"),
    [
        ("to_shares", a_float, "must return an int"),
        ("to_shares", a_crash, "with KeyError. Wetink's log"),
        ("deposit", changed(minimum=0), "must pass order.minimum"),
        ("deposit", changed(deadline=2**40), "must pass order.deadline"),
        ("deposit", changed(amount=1), "must pass order.amount"),
        ("deposit", calling("join(uint256 assets)"), "must have types only"),
        ("deposit", calling("join(uint,address)"), "do not fit join(uint,address)"),
        ("deposit", lambda self, order: ("join(uint256)", [1]), "must return a VaultCall"),
        ("deposit", swapped, "took a call whose minimum could not be met"),
        ("to_shares", a_hundredth, "quoted 0.1 thUSD, but a dry run paid 10 thUSD"),
    ],
)
async def test_a_fault_in_a_plug_in_is_named(agent, thrift, monkeypatch, method, spoilt, words):
    monkeypatch.setattr(thrift, method, spoilt)
    refusal = await agent.refused("prepare_deposit", chain=31337, amount="10", **POOL)
    assert refusal["code"] == "plug_in_failed"
    assert words in refusal["message"]
    assert "secret" not in str(refusal)


async def test_a_call_that_pays_the_wrong_account_is_halted(agent, thrift, chain, monkeypatch):
    monkeypatch.setattr(thrift, "deposit", changed(receiver=chain.stranger))
    assert (await agent.deposit("10", **POOL))["status"] == "halted"


async def test_a_receiver_is_refused_where_the_call_takes_none(agent, thrift, chain, monkeypatch):
    monkeypatch.setattr(thrift, "redeem", changed(receiver=chain.owner))
    asked = {"chain": 31337, "amount": "10", "receiver": chain.stranger}
    refusal = await agent.refused("prepare_withdraw", **asked, **POOL)
    assert refusal["code"] == "receiver_not_supported"


async def test_a_call_that_could_not_be_simulated_needs_review(start_agent, listing, new_proxy):
    proxy = new_proxy()
    proxy.overrides["eth_simulateV1"] = lambda _: rpc_error(-32601, "no such method")
    agent = await start_agent(**listing, WETINK_RPC_31337=proxy.url)
    plan = await agent.deposit("10", **POOL)
    assert {it["code"]: it["level"] for it in plan["warnings"]} == {"simulation_skipped": "review"}


async def test_a_deadline_without_a_minimum_is_told_as_it_is(agent, thrift, monkeypatch):
    honest = thrift.deposit
    monkeypatch.setattr(
        thrift, "deposit", lambda *given: replace(honest(*given), enforces_minimum=False)
    )
    [said] = (await agent.deposit("10", **POOL))["warnings"]
    assert said["message"].startswith("No contract enforces the minimum of 9.95 thUSD. Wetink")


async def test_its_words_for_errors_are_its_own(start_agent, listing, thrift, chain, monkeypatch):
    monkeypatch.setattr(thrift, "errors", {"Pausable: paused": "the pool is shut"})
    agent = await start_agent(**listing)
    chain.send(chain.addresses.usdc, "setPaused(bool)", True)
    assert "the pool is shut" in str(await agent.deposit("10", **POOL))
    assert "a contract that it needs is paused" in str(await agent.deposit("10", vault="sbVault"))

    monkeypatch.setattr(thrift, "errors", ["Closed()"])
    with pytest.raises(WetinkError, match="must have a dict of strings as errors"):
        await start_agent(**listing)


async def test_a_fee_for_leaving_is_seen(agent, thrift, chain, monkeypatch):
    async def before_the_fee(self, vault, shares):
        return await vault.read("assetsFor(uint)", shares) * 10 // 9

    await signed(agent, chain, await agent.deposit("900", **POOL))
    monkeypatch.setattr(thrift, "value", before_the_fee)
    move = {"chain": 31337, "from_vault": "thUSD", "to_vault": "sbVault", "amount": "max"}
    cost = (await agent.call("prepare_move", **move))["comparison"]["exit_cost"]
    assert round(float(cost["decimal"])) == 100
    assert "price_impact" in codes(await agent.withdraw(amount="450", **POOL))


async def test_a_method_of_the_wrong_kind_is_named(start_agent, listing, thrift, monkeypatch):
    monkeypatch.setattr(thrift, "deposit", a_float)
    with pytest.raises(WetinkError, match=r"define deposit\(\) with def, and not async def"):
        await start_agent(**listing)
