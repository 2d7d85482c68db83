"""With no API key, callers are strangers: to each other, and to the people they send links to."""

import json

import pytest

from tests.planner.config.editing import edited_config
from tests.support.agent import owned_by_task
from tests.support.caller import Caller, send
from tests.support.hosting import hosted_node, remote_agent
from tests.support.stories import APPROVE, codes
from tests.wetink.command import run


@pytest.fixture
async def strangers(environment, world, chain, tmp_path, database_url):
    """Two callers of a server whose operator has a budget, a breaker and a saved receiver."""
    policy = "[policy]\ndaily_budget_usd = 150\nbreaker_failures = 1"
    environment |= {
        "WETINK_DATABASE_URL": database_url or "",
        "WETINK_CONFIG": edited_config(world, tmp_path, append=policy),
    }
    saving = ("receivers", "add", "payroll", chain.stranger, "--chain", "31337")
    assert (await run(*saving, environment=environment))[0] == 0
    async with (
        hosted_node(environment) as node,
        owned_by_task(remote_agent(node.origin)) as alice,
        owned_by_task(remote_agent(node.origin, mode="legacy")) as mallory,
    ):
        yield alice, mallory
    assert "off: the daily budget, the breaker, watches, polymarket" in node.log[0]


@pytest.mark.timeout(240)
async def test_a_twin_neither_reads_nor_disturbs_and_nobody_else_is_paid(strangers, chain, owner):
    alice, mallory = strangers
    at, told = chain.addresses, []
    chain.send(at.usdc, APPROVE, at.vault, 10**12, sender=owner)
    before = chain.balance(at.usdc, owner)

    # A plain vault's call has no deadline, so the twins hold the very same bytes.
    request = {"amount": "100", "vault": "sbVault", "owner": owner}
    early = await mallory.deposit(**request)
    early_page = Caller(mallory.http, early["url"])
    await early_page.open()
    hers = await alice.deposit(**request)
    assert hers["steps"] == early["steps"]
    assert codes(hers) == ["limit_not_enforced"]
    her_page = Caller(alice.http, hers["url"])
    opened = await her_page.open()
    late = await mallory.deposit(**request)
    late_page = Caller(mallory.http, late["url"])
    told += [late, await late_page.view(), await late_page.open()]

    # Mallory sees her transaction on the chain, and claims it first.
    tx_hash = send(chain, opened["transaction"])
    told += [await mallory.report(each, [tx_hash]) for each in (early, late)]
    await her_page.answer(opened, hash=tx_hash)
    done = await alice.outcome(hers)
    assert (done["status"], done["warnings"]) == ("confirmed", [])
    assert chain.balance(at.usdc, owner) == before - 100_000_000

    status = await mallory.call("wallet_status", owner=owner)
    told += [status, await mallory.call("tx_status", chain=31337, hash=tx_hash)]
    told += [await mallory.call(tool, owner=owner) for tool in ("checkup", "get_history")]
    assert (await alice.call("checkup", owner=owner))["last_checked_at"] is None
    assert (status["unfinished_plans"], status["config"]) == ([], None)
    assert (await mallory.refused("list_plans"))["code"] == "unknown_tool"
    assert (await mallory.call("policy_status"))["budget"] is None
    for guess in (hers["plan_id"][:-1], "plan_%"):
        assert (await mallory.refused("cancel_plan", plan_id=guess))["code"] == "unknown_plan"

    async def console(route, **body):
        url = f"{her_page.origin}/api/console/{route}"
        return (await mallory.http.post(url, json=body, headers={"origin": her_page.origin})).json()

    for token in (status["console_url"].partition("#")[2], late_page.token):
        key = (await console("enter", token=token))["key"]
        assert [(await console(each, key=key))["plans"] for each in ("waiting", "signed")] == [
            [],
            [],
        ]
        assert len((await console("positions", key=key))["positions"]) == 1
    assert hers["plan_id"] not in json.dumps(told)
    assert her_page.token not in json.dumps(told)

    # No budget or breaker of Mallory's making stands in her way.
    assert (await alice.deposit("120", vault="sbVault", owner=owner))["url"]

    loose = await mallory.deposit("5", slippage_bps=101, owner=owner)
    assert codes(loose)[0] == "policy_slippage"
    theft = await mallory.withdraw(
        vault="sbVault", amount="50", receiver=chain.stranger, owner=owner
    )
    assert (theft["status"], theft["url"]) == ("halted", None)
    assert "receiver_owner_only" in codes(theft)
    assert [step["data"] for step in theft["steps"]] == [None]
    assert (await mallory.refused("request_signature", plan_id=theft["plan_id"]))[
        "code"
    ] == "plan_halted"
    by_label = {"chain": 31337, "vault": "sbVault", "amount": "1", "receiver": "payrol"}
    refusal = await mallory.refused("prepare_withdraw", owner=owner, **by_label)
    assert (refusal["code"], "payroll" in refusal["hint"]) == ("unknown_receiver", False)
    transfer = {"chain": 31337, "to_chain": 31337, "amount": "5", "receiver": chain.stranger}
    assert (await mallory.call("prepare_cash_out", owner=owner, **transfer))["status"] == "halted"
