"""Several plans under one link: what may be grouped, and how a group is followed."""

import asyncio
import json

import pytest
import sqlalchemy as sa

from planner.store.pruning import KEPT_SECONDS, prune
from planner.store.tables import group_members, plan_groups
from tests.planner.config.editing import edited_config, eventually
from tests.planner.venues.polymarket.stories import funded, order, rest
from tests.support.caller import send_prepared
from tests.support.groups import grouped, ids_of, not_grouped, overview, page_of, statuses
from tests.support.proxy import Raw
from tests.support.stories import approve_ahead, codes, pay_stranger, spending, wait

USD = 10**6


async def deposits(agent, *amounts, **arguments):
    return [await agent.deposit(str(amount), **arguments) for amount in amounts]


async def deposited(agent, chain, amount, **arguments):
    plan = await agent.deposit(amount, **arguments)
    await page_of(agent, plan).sign_all(chain)
    await agent.status(plan)
    return plan


@pytest.mark.parametrize("vault", ["sbUSD", "sbVault"])
@pytest.mark.parametrize("allowance", [0, 100 * USD])
async def test_two_that_need_the_same_approval_end_one_wait(agent, chain, vault, allowance):
    at, spent = chain.addresses, spending(chain)
    spender = at.router if vault == "sbUSD" else at.vault
    chain.send(at.usdc, "approve(address,uint256)", spender, allowance, sender=chain.owner)
    plans = await deposits(agent, 100, 60, vault=vault)
    group = await grouped(agent, *plans)
    assert (group["status"], group["next_action"]["tool"]) == ("prepared", "await_signature")
    waiting = asyncio.create_task(agent.outcome(group, 40))

    await page_of(agent, plans[0]).sign_all(chain)
    half = await agent.status(group)
    assert (half["outcome"], half["message"]) == ("pending", "1 done, 1 to sign.")
    assert not waiting.done()
    second = page_of(agent, plans[1])
    assert [it for it in (await second.view())["warnings"] if it["level"] == "review"] == []
    await second.sign_all(chain)

    report = await waiting
    assert (report["outcome"], report["next_action"], spent()) == ("confirmed", None, 160 * USD)
    assert "paid 60 USDC" in report["plans"][1]["message"]
    assert (await overview(agent, group))["totals"] == [["Done", "about $160.00"]]
    for tool in ("cancel_plan", "request_signature"):
        assert (await agent.refused(tool, plan_id=group["plan_id"]))["code"] == "plan_finished"


async def test_two_tabs_whose_approvals_overwrite_each_other_both_finish(agent, chain):
    spent, plans = spending(chain), await deposits(agent, 100, 60)
    group, pages = await grouped(agent, *plans), [page_of(agent, plan) for plan in plans]
    for page in pages:
        await page.sign_next(chain)
    for page in pages:
        await page.sign_all(chain)
    assert ((await agent.outcome(group))["status"], spent()) == ("confirmed", 160 * USD)


async def test_plans_that_would_spend_the_same_money_make_no_group(agent, chain):
    whole = chain.balance(chain.addresses.usdc, chain.owner) // USD
    most, fits, over = await deposits(agent, whole - 10, 10, 11)
    other = await agent.deposit("1", vault="sbETH")
    refusal = await not_grouped(agent, most, other, over)
    assert refusal["code"] == "same_money"
    assert [each in refusal["message"] for each in ids_of([most, other, over])] == [1, 0, 1]
    assert (await grouped(agent, most, other, fits))["url"]

    # It is today's balance that counts, and not the one when they were prepared.
    chain.send(
        chain.addresses.usdc, "transfer(address,uint256)", chain.stranger, 1, sender=chain.owner
    )
    assert (await not_grouped(agent, most, fits))["code"] == "same_money"


async def test_shares_are_counted_wherever_they_are_and_payouts_are_not(agent, chain):
    await deposited(agent, chain, "1000")
    await deposited(agent, chain, "500", vault="sbVault")
    pool = {"chain": 31337, "vault": "sbUSD"}
    unstake = await agent.call("prepare_unstake", **pool, shares="60%")
    much, little = [await agent.withdraw(shares=part) for part in ("50%", "30%")]
    assert (await not_grouped(agent, unstake, much))["code"] == "same_money"
    assert (await grouped(agent, unstake, little))["url"]

    # The move's second leg spends what its first pays, so the wallet's USDC is free for another.
    move = await agent.call(
        "prepare_move", chain=31337, from_vault="sbVault", to_vault="sbUSD", amount="max"
    )
    everything = await agent.deposit("max", vault="sbVault")
    assert (await grouped(agent, move, everything))["url"]
    page = page_of(agent, move)
    await page.sign_next(chain)
    assert (await agent.status(move))["status"] == "partial"
    assert (await not_grouped(agent, move, await agent.deposit("max")))["code"] == "same_money"


async def test_orders_share_the_trading_wallet_with_those_that_rest(polymarket, market_agent):
    agent, wallet = market_agent, funded(polymarket, 50)
    polymarket.levers.give_shares(wallet, "rain", "Yes", 40)

    async def orders(*each):
        return [await agent.call("prepare_order", **order(**arguments)) for arguments in each]

    sales = await orders({"side": "sell", "shares": "30"}, {"side": "sell", "shares": "11"})
    assert "41 Yes shares" in (await not_grouped(agent, *sales))["message"]
    buys = await orders({"shares": "100", "price": "0.2"}, {"shares": "100", "price": "0.21"})
    assert (await grouped(agent, sales[0], *buys))["url"]
    await rest(agent, polymarket.chain, shares=100, price="0.15")
    assert (await not_grouped(agent, *buys))["code"] == "same_money"


async def test_a_budget_is_held_against_the_sum(start_agent, world, chain, tmp_path):
    config = edited_config(world, tmp_path, append="[policy]\ndaily_budget_usd = 200")
    agent = await start_agent(WETINK_CONFIG=config)
    done = await deposited(agent, chain, "50")
    first, fits, over = await deposits(agent, 100, 49, 51)
    refusal = await not_grouped(agent, first, over)
    assert refusal["code"] == "over_budget"
    assert "move $151, and $150 is left" in refusal["message"]

    # Neither an exit, a plan that is done nor one that has reserved its share counts again.
    await page_of(agent, first).open()
    assert (await grouped(agent, done, first, fits, await agent.withdraw(amount="40")))["url"]


async def test_what_cannot_be_a_group(agent, start_agent, chain):
    one, twin, two, cancelled = await deposits(agent, 1, 1, 2, 3)
    await agent.call("cancel_plan", plan_id=cancelled["plan_id"])
    group = await agent.call("group_plans", plan_ids=f"`{'`, `'.join(ids_of([two, one, two]))}`")
    assert ids_of((await agent.status(group))["plans"]) == ids_of([two, one])

    chain.fund(chain.stranger)
    theirs = await (await start_agent(WETINK_OWNER=chain.stranger)).deposit("4")
    for plans, code, words in [
        ([], "invalid_argument", "names 0"),
        ([one, group], "invalid_argument", "another group"),
        ([one, theirs], "invalid_argument", "different wallets"),
        ([one, {"plan_id": "plan_\x00'"}], "unknown_plan", "no plan"),
        ([one, twin], "same_request", twin["plan_id"]),
        ([one, cancelled], "plan_finished", cancelled["plan_id"]),
        ([one, await agent.deposit("99999999")], "plan_halted", "wallet holds"),
        ([await deposited(agent, chain, "5")], "plan_finished", "left to sign"),
    ]:
        refusal = await not_grouped(agent, *plans)
        assert (refusal["code"], words in refusal["message"]) == (code, True), refusal
    for typed in ("group_0123", "group_\x00é"):
        assert (await agent.refused("plan_status", plan_id=typed))["code"] == "unknown_plan"


async def test_twenty_fit_in_a_short_report_and_twenty_one_do_not(agent):
    plans = await deposits(agent, *range(1, 22))
    assert "names 21" in (await not_grouped(agent, *plans))["message"]
    report = await agent.outcome(await grouped(agent, *plans[:20], plans[0]), 0)
    assert statuses(report) == ["awaiting_signature"] * 20
    assert len(json.dumps(report)) < 2_500
    [tool] = [it for it in (await agent.client.list_tools()).tools if it.name == "group_plans"]
    assert len(json.dumps([tool.name, tool.description, tool.input_schema])) < 500


async def test_a_member_that_stops_does_not_stop_the_rest(agent, chain):
    approve_ahead(chain)
    await deposited(agent, chain, "100", vault="sbVault")
    plans = [*await deposits(agent, 10, 20, 30), await agent.withdraw(vault="sbVault", amount="90")]
    rejected, declined, signed, halting = (page_of(agent, plan) for plan in plans)
    group, spent = await grouped(agent, *plans), spending(chain)
    waiting = asyncio.create_task(agent.outcome(group, 40))
    await eventually(lambda: agent.status(group), lambda it: "prepared" not in statuses(it))

    shares = chain.balance(chain.addresses.vault, chain.owner)
    give_away = (chain.addresses.vault, "transfer(address,uint256)", chain.stranger, shares)
    chain.send(*give_away, sender=chain.owner)
    await halting.view()
    await rejected.answer(await rejected.open(), state="rejected")
    await declined.ok("cancel")
    assert not waiting.done()
    await signed.sign_all(chain)

    report = await waiting
    assert (report["status"], report["outcome"], spent()) == ("partial", "blocked", 30 * USD)
    assert statuses(report) == ["rejected", "cancelled", "confirmed", "awaiting_signature"]
    [halt] = report["warnings"]
    assert (halt["level"], plans[3]["plan_id"] in halt["message"]) == ("halt", True)

    link = await agent.call("request_signature", plan_id=group["plan_id"])
    assert (link["url"], link["status"]) == (group["url"], "awaiting_signature")
    await rejected.sign_all(chain)
    wait(agent, chain, 3 * 3600)
    report = await agent.outcome(group)
    assert statuses(report) == ["confirmed", "cancelled", "confirmed", "expired"]
    assert (report["outcome"], report["next_action"], spent()) == ("partial", None, 40 * USD)


async def test_the_overview_names_a_stranger_who_is_paid(agent, chain):
    await deposited(agent, chain, "100")
    gift = await agent.withdraw(amount="40", receiver=chain.stranger)
    plans = [gift, await agent.deposit("5")]
    shown = await overview(agent, await grouped(agent, *plans))
    assert [chain.stranger in "".join(it["notes"]) for it in shown["members"]] == [True, False]
    assert shown["totals"] == [["Left to sign", "about $45.00"]]


async def test_a_member_whose_node_is_down_is_never_passed_unchecked(start_agent, new_proxy):
    node = new_proxy()
    agent = await start_agent(WETINK_RPC_31337=node.url)
    plans = await deposits(agent, 10, 20)
    group = await grouped(agent, *plans)
    node.overrides["*"] = lambda _params: Raw(b"", 503)
    assert "could not be checked" in (await not_grouped(agent, *plans))["message"]
    assert "chain_unreachable" in codes(await agent.status(group))
    shown = await overview(agent, group)
    assert (bool(shown["problem"]), shown["outcome"]) == (True, None)


async def test_cancelling_spares_what_a_wallet_holds_and_says_so(agent, chain):
    approve_ahead(chain)
    plans = await deposits(agent, 10, 20)
    group, asked = await grouped(agent, *plans), page_of(agent, plans[0])
    opened = await asked.open()
    report = await agent.call("cancel_plan", plan_id=group["plan_id"])
    assert statuses(report) == ["awaiting_signature", "cancelled"]
    assert (report["outcome"], codes(report)) == ("pending", ["not_cancelled"])
    assert not (await page_of(agent, plans[1]).view())["signable"]

    await asked.answer(opened, state="rejected")
    assert (await agent.call("cancel_plan", plan_id=group["plan_id"]))["status"] == "cancelled"


async def test_pasted_hashes_are_held_against_every_member(agent, chain):
    approve_ahead(chain)
    plans = await deposits(agent, 10, 20)
    group, stray = await grouped(agent, *plans), pay_stranger(chain)
    assert (await agent.report(group, [stray]))["outcome"] == "unverified"
    sent = [each for plan in plans for each in send_prepared(chain, plan)]
    report = await agent.report(group, [*sent, stray])
    assert (report["outcome"], [it["hash"] for it in report["unverified"]]) == (
        "confirmed",
        [stray],
    )


async def test_pruning_never_makes_a_group_look_done(start_agent, chain, database_url):
    agent = await start_agent(WETINK_DATABASE_URL=database_url or "")
    signed, unsigned, idle = await deposits(agent, 10, 20, 30)
    kept, gone = await grouped(agent, signed, unsigned), await grouped(agent, unsigned, idle)
    await page_of(agent, signed).sign_all(chain)
    wait(agent, chain, 2 * KEPT_SECONDS)
    assert (await agent.status(gone))["status"] == "expired"
    database = agent.tool_context.context.database
    assert await prune(database) == 2

    report = await agent.status(kept)
    assert (report["status"], statuses(report)) == ("partial", ["confirmed", "expired"])
    assert [it["state"] for it in (await overview(agent, kept))["members"]] == ["Done", "Expired"]
    assert (await overview(agent, gone))["code"] == "unknown_link"
    for column in (plan_groups.c.id, group_members.c.group_id):
        left = await database.read(lambda it, of=column: set(it.scalars(sa.select(of))))
        assert left == {kept["plan_id"]}
