"""A venue is one folder: shared code names none, and one can be deleted."""

import gzip
import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from planner import registry
from planner.config.policy_values import DOLLAR
from tests.support.agent import stdio_agent

ROOT = Path(__file__).parent.parent
SHARED = ["planner/core", "planner/lifecycle", "planner/policy", "planner/store", "webapp"]
SHARED += [
    "planner/config",
    "planner/tools",
    "static/group",
    "static/sign",
    "static/wallets",
    "templates",
]


def test_shared_code_names_no_venue():
    # ERC-4626 is also the name of a standard.
    specs = [it for it in registry.built_in() if it.name != "erc4626"]
    names = {name.removesuffix("s") for it in specs for name in (it.name, it.title)}
    files = [it for folder in SHARED for it in (ROOT / folder).rglob("*")]
    sources = [it for it in files if it.suffix in (".py", ".js", ".html", ".toml")]
    assert len(sources) > 100
    # An address book is credited as the source of tokens and feeds.
    # Starknet's wallet API has methods that are named for its pool.
    pattern = f"(?<!wallet_)({'|'.join(names)})(?!-address-book)"
    naming = [
        f"{file.relative_to(ROOT)}: {found[0]}"
        for file in sources
        if (found := re.search(pattern, file.read_text("utf-8"), re.IGNORECASE))
    ]
    assert naming == []


@pytest.fixture
def without_polymarket(tmp_path, world, environment):
    """Variables for a copy of the source that lacks its folder and its line in the registry."""
    copy = tmp_path / "checkout"
    for folder in ("planner", "sandbox", "webapp", "wetink", "static", "templates"):
        shutil.copytree(ROOT / folder, copy / folder)
    shutil.rmtree(copy / "planner" / "venues" / "polymarket")
    for file, line in (
        (copy / "planner" / "registry.py", '    "polymarket",\n'),
        (shutil.copy(world.config, tmp_path / "config.toml"), "polymarket_.*\n"),
    ):
        Path(file).write_text(re.sub(line, "", Path(file).read_text("utf-8")), "utf-8")
    return environment | {
        "PYTHONPATH": os.pathsep.join([str(copy), os.environ["PYTHONPATH"]]),
        "PYTHONSAFEPATH": "1",
        "WETINK_CONFIG": str(tmp_path / "config.toml"),
    }


async def test_without_polymarket_it_starts_and_deposits(without_polymarket, chain):
    before = chain.balance(chain.addresses.usdc, chain.owner)
    async with stdio_agent(without_polymarket) as agent:
        plan = await agent.deposit("100")
        caller = await agent.caller(plan)
        await caller.sign_all(chain)
        assert (await agent.outcome(plan))["status"] == "confirmed"
        assert "order_cap_usd" not in (await agent.call("policy_status"))["limits"]
        assert "Polymarket" not in (await agent.http.get(caller.origin)).raise_for_status().text
    assert before - chain.balance(chain.addresses.usdc, chain.owner) == 100 * 10**6


def test_without_polymarket_its_stored_plans_are_still_exported(without_polymarket, tmp_path):
    store, release = tmp_path / "wetink.db", ROOT / "tests" / "releases" / "0.1.0"
    store.write_bytes(gzip.decompress((release / "wetink.db.gz").read_bytes()))
    with closing(sqlite3.connect(store)) as raw:
        stored = {id_: json.loads(it) for id_, it in raw.execute("SELECT id, document FROM plans")}
    done = subprocess.run(
        [sys.executable, "-m", "wetink", "plans", "--format", "json"],
        env=os.environ | without_polymarket | {"WETINK_DATABASE_URL": f"sqlite:///{store}"},
        capture_output=True,
        check=True,
    )
    exported = {each["plan_id"]: each["action"] for each in json.loads(done.stdout)}
    assert exported == {plan_id: it["intent"]["action"] for plan_id, it in stored.items()}
    assert "buy" in exported.values()


async def test_a_plan_of_an_unknown_venue_is_followed_and_kept_whole(agent, chain):
    plan, context = await agent.deposit("100"), agent.tool_context.context
    foreign = {"action": "pitch", "venue": "ideas", "terms": {"stake": 2**200}}
    with closing(sqlite3.connect(context.settings.state_dir / "wetink.db")) as raw, raw:
        [(document,)] = raw.execute("SELECT document FROM plans")
        stored = json.loads(document)
        stored["intent"] |= foreign
        raw.execute("UPDATE plans SET document = ?", [json.dumps(stored)])

    assert len((await agent.call("list_plans"))["plans"]) == 1
    await (await agent.caller(plan)).view()
    assert [it["code"] for it in (await agent.status(plan))["warnings"]] == ["venue_missing"]
    assert (await agent.call("cancel_plan", plan_id=plan["plan_id"]))["status"] == "cancelled"
    assert (await context.plans.get(plan["plan_id"])).intent.model_dump() == stored["intent"]


async def test_the_budget_keeps_what_a_venue_charged_before_it_went(agent, chain):
    plans, context = [], agent.tool_context.context
    for prepare in (lambda: agent.deposit("100"), lambda: agent.withdraw(amount="40")):
        plans.append(await prepare())
        await (await agent.caller(plans[-1])).sign_all(chain)
        await agent.outcome(plans[-1])
    with closing(sqlite3.connect(context.settings.state_dir / "wetink.db")) as raw, raw:
        raw.execute("UPDATE plans SET document = json_set(document, '$.intent.action', 'pitch')")

    for each in plans:
        await context.plans.update(
            each["plan_id"], lambda it, store: store.spending.account_for(it)
        )
    assert await context.plans.look(lambda store: store.spending.today().spent) == 100 * DOLLAR
