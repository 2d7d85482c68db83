"""`wetink plans`: the list, one plan, and the exports."""

import csv
import io
import json
from decimal import Decimal

from planner.store import paging
from planner.toolkit.export import spreadsheet_row
from tests.planner.venues.autopools.envelopes import sign
from tests.wetink.command import run

HOSTILE = '=HYPERLINK("x");@SUM(1) [red]a[/b] \x1b[2J\x9b\u202e\r\n+1'


async def copy_of(agent, envelope, number, summary="A copy", **changes):
    store = agent.tool_context.context.plans
    plan = await store.get(envelope["plan_id"])
    baseline = plan.baseline.model_copy(update={"summary": summary})
    changes |= {"id": f"plan_{number}", "link_token": f"secret{number}", "baseline": baseline}
    return await store.add(plan.model_copy(update=changes))


async def test_plans_are_listed_shown_and_exported_with_no_secret(agent, chain, environment):
    plan = await agent.deposit("1000.000001")
    await copy_of(agent, plan, 1, HOSTILE)
    hashes = await sign(agent, chain, plan)
    stored = await agent.tool_context.context.plans.get(plan["plan_id"])
    secrets = ["secret1", stored.link_token, *(each.secret_digest for each in stored.attempts)]

    async def plans(*arguments):
        status, out, errors = await run("plans", *arguments, environment=environment)
        assert (status, errors) == (0, "")
        assert [each for each in (*secrets, "\x1b", "\x9b", "\u202e", "\r") if each in out] == []
        return out

    _, newest, oldest = (await plans()).splitlines()
    assert "[red]a[/b]" in newest
    assert oldest.split()[:3:2] == [stored.id, "confirmed"]
    shown = await plans("show", stored.id)
    for words in (*hashes, "paid 1000.000001 USDC", "attempt_opened", "-> confirmed"):
        assert words in shown

    hostile, record = json.loads(await plans("--format", "json"))
    assert (hostile["summary"], hostile["moved"]) == (HOSTILE, [])
    assert [each["hash"] for each in record["transactions"]] == hashes
    moved = {each["kind"]: each["actual"] for each in record["moved"]}
    assert moved["spend"]["raw"] == "1000000001"

    exported = await plans("--format", "CSV", "--status", "Confirmed, prepared")
    hostile, row = csv.DictReader(io.StringIO(exported))
    assert hostile["summary"].startswith("'=HYPERLINK(\"x\");'@SUM")
    assert (hostile["paid"], row["paid"], row["hashes"].split()) == ("", "1000.000001", hashes)
    at = chain.addresses
    shares = sum(chain.balance(ledger, chain.owner) for ledger in (at.usd_pool, at.usd_rewarder))
    assert Decimal(row["received"]) * 10**18 == shares
    receipts = [chain.rpc("eth_getTransactionReceipt", each) for each in hashes]
    gas = sum(int(r["gasUsed"], 16) * int(r["effectiveGasPrice"], 16) for r in receipts)
    assert Decimal(row["gas_paid"]) * 10**18 == gas


async def test_an_empty_store_and_bad_arguments(environment):
    status, out, _ = await run("plans", "--format", "json", environment=environment)
    assert (status, json.loads(out)) == (0, [])
    for arguments, cause in [(("--status", "done"), "confirmed"), (("show", "x"), 'no plan "x"')]:
        status, out, errors = await run("plans", *arguments, environment=environment)
        assert (status, out, cause in errors) == (1, "", True)


async def test_an_export_pages_through_every_plan_as_it_stands_today(agent, monkeypatch):
    monkeypatch.setattr(paging, "PAGE_PLANS", 2)
    # Under review, no calldata leaves, and so time alone expires it.
    plan, store = await agent.deposit(slippage_bps=200), agent.tool_context.context.plans
    for number in range(5):
        await copy_of(agent, plan, number)
    agent.clock.ahead = 86_400
    found = [each.id async for each, _ in paging.every_plan(store, ["expired"])]
    assert sorted(found) == sorted([plan["plan_id"], *(f"plan_{n}" for n in range(5))])
    assert [each async for each in paging.every_plan(store, ["prepared"])] == []


async def test_no_cell_starts_a_formula(agent):
    plan = await agent.deposit()
    for number, start in enumerate(["=", "+", "-", "@", "\t=", "\r\n@", "\u200b=", "\uff1d"]):
        row = spreadsheet_row(await copy_of(agent, plan, number, f"{start}1"))
        assert row["summary"] == f"'{start[-1]}1"
