"""The page and the agent are told the same, and each sentence on the page is true."""

import re

from planner.products.saved_receivers import save_receiver
from tests.planner.lifecycle.test_abandoned import sign_approvals
from tests.planner.products.cash_out.stories import ROUTE, invest
from tests.planner.products.vaults.test_moves import move
from tests.planner.venues.autopools.envelopes import USDC, hold_shares, sign
from tests.planner.venues.erc4626.plain_vaults import held_vault
from tests.support.caller import send
from tests.support.proxy import Raw
from tests.support.stories import approve_ahead, codes, refusal
from webapp import console_plans


def give_away(chain, keep):
    rest = chain.balance(chain.addresses.usdc, chain.owner) - keep
    transfer = ("transfer(address,uint256)", chain.stranger, rest)
    chain.send(chain.addresses.usdc, *transfer, sender=chain.owner)


def units(text):
    whole, _, part = re.search(r"[\d,]+(\.\d+)?", text)[0].replace(",", "").partition(".")
    return int(whole + part.ljust(6, "0"))


async def test_what_stops_the_page_ends_the_agents_wait_until_it_passes(agent, chain):
    pool, plan = chain.addresses.usd_pool, await agent.deposit()
    caller = await agent.caller(plan)
    chain.send(pool, "setPaused(bool)", True)
    view = await caller.view()
    assert (view["drift"]["final"], view["terms"]) == (False, None)
    report = await agent.outcome(plan)
    assert (report["outcome"], codes(report)) == ("blocked", codes(view))
    assert "paused" in report["message"]

    # The tab is closed.
    chain.send(pool, "setPaused(bool)", False)
    report = await agent.status(plan)
    assert (report["outcome"], codes(report)) == ("pending", [])


async def test_a_balance_that_fell_is_said_and_then_stops_both(agent, chain):
    plan = await agent.deposit()
    caller = await agent.caller(plan)
    assert (await caller.view())["drift"]["title"] == "Same as in chat"
    give_away(chain, keep=1200 * USDC)
    assert "and 1200 USDC now" in (await caller.view())["drift"]["text"]
    give_away(chain, keep=10 * USDC)
    (shown,), (told,) = (await caller.view())["warnings"], (await agent.status(plan))["warnings"]
    assert "max" not in shown["message"]
    assert told["message"].startswith(shown["message"])
    assert '"max"' in told["message"]


async def test_a_label_that_was_saved_again_does_not_name_its_old_address(agent, chain):
    context = agent.tool_context.context
    await save_receiver(context, "Kraken", chain.stranger, 31337)
    request = {"chain": 31337, "to_chain": 31337, "amount": "5", "receiver": "Kraken"}
    caller = await agent.caller(await agent.call("prepare_cash_out", **request))
    consent = await caller.consent()
    assert (await caller.view())["receiver_name"] == "Kraken"
    await context.receivers.remove("Kraken")
    assert (await caller.view())["receiver_name"] is None
    await save_receiver(context, "Kraken", chain.attester, 31337)
    view = await caller.view()
    assert (view["receiver_name"], codes(view)) == (None, ["receiver_changed"])
    assert await refusal(caller, "open", **consent) == "plan_halted"


async def test_a_shortfall_leads(agent, chain):
    plan = await agent.deposit("500", vault="sbVault")
    caller = await agent.caller(plan)
    await caller.sign_next(chain)
    opened = await caller.open()
    chain.move_price(chain.addresses.vault, 500)
    await caller.answer(opened, hash=send(chain, opened["transaction"]))
    report, view = await agent.outcome(plan), await caller.view()
    assert re.match(r"What arrived is [\d.]+ sbVault under the promised", report["message"])
    assert report["message"].startswith(view["broken_promise"])
    assert [each["short"] for each in view["figures"]] == [False, True]
    # Fewer shares at a higher price are still worth what was paid for them.
    assert [each["usd"] for each in view["figures"]] == ["about $500.00"] * 2


async def test_a_half_done_plan_keeps_its_figures_and_says_where_the_money_is(
    start_agent, new_proxy, chain
):
    proxy = new_proxy()
    agent = await start_agent(WETINK_RPC_31337=proxy.url)
    hold_shares(chain, 1000 * USDC)
    plan = await move(agent)
    caller = await agent.caller(plan)
    await sign_approvals(caller, chain)
    await caller.sign_next(chain)
    ready = await caller.view()
    assert "now in the wallet" in ready["whereabouts"]

    proxy.overrides["eth_call"] = lambda _params: Raw(b"unavailable", 503)
    down, report = await caller.view(), await agent.status(plan)
    assert (down["signable"], down["drift"], report["outcome"]) == (True, None, "pending")
    assert "quote_unavailable" in codes(report)
    del proxy.overrides["eth_call"]

    await caller.open()
    for view in (down, await caller.view()):
        assert view["whereabouts"] == ready["whereabouts"]
        assert view["figures"][0]["exact"] == ready["figures"][0]["exact"]
        assert len(view["figures"]) == 2
    assert (await agent.status(plan))["message"].startswith(ready["whereabouts"])


async def test_the_rows_of_a_full_cash_out_add_up(bridge_agent, bridge):
    invest(bridge.source, bridge.source.addresses.usd_pool, 2_000 * USDC)
    plan = await bridge_agent.call("prepare_cash_out", **ROUTE, amount="max", from_vault="sbUSD")
    debit, caller = int(plan["breakdown"]["debit"]["raw"]), await bridge_agent.caller(plan)
    assert units(plan["summary"].partition("(about")[2]) == debit
    ready = await caller.view()
    await caller.open()
    for view in (ready, await caller.view()):
        pay, get = view["figures"]
        assert units(pay["notes"][0]) == debit
        assert debit - sum(units(row) for _, row in view["fees"]) == units(get["exact"])


async def test_shares_and_gas_are_shown_in_dollars_with_what_the_vault_earns(agent, chain):
    plan = await agent.deposit("5000")
    caller = await agent.caller(plan)
    view = await caller.view()
    pay, get = (units(each["usd"]) for each in view["figures"])
    assert pay == 5000 * USDC
    assert 4970 * USDC < get < pay
    assert "$" in dict(view["facts"])["Network fee"]
    listed = await agent.call("get_vault", chain=31337, vault="sbUSD")
    assert (await caller.ok("earnings"))["earnings"] == f"About {listed['apy']['total']}% a year"

    unlisted = await agent.withdraw(vault=held_vault(chain, "PlainVault"), amount="5")
    assert (await (await agent.caller(unlisted)).ok("earnings"))["earnings"] is None


async def test_a_stake_is_no_trade_and_a_revoke_names_its_spender(agent, chain):
    hold_shares(chain, 100 * USDC)
    stake = await agent.call("prepare_stake", chain=31337, vault="sbUSD")
    caller = await agent.caller(stake)
    await sign(agent, chain, stake)
    assert [each["label"] for each in (await caller.view())["figures"]] == ["You staked"]

    approve_ahead(chain, amount=700 * USDC)
    revoke = await agent.call("prepare_revoke", chain=31337, token="USDC")
    assert f"700 USDC for {chain.addresses.router} (the Autopool router)" in revoke["summary"]
    (figure,) = (await (await agent.caller(revoke)).view())["figures"]
    assert "the Autopool router" in figure["label"]
    assert figure["notes"] == ["now: up to 700 USDC", chain.addresses.router]


async def test_money_that_has_left_the_wallet_is_not_said_to_be_there(agent, chain):
    hold_shares(chain, 1000 * USDC)
    caller = await agent.caller(plan := await move(agent))
    await sign_approvals(caller, chain)
    await caller.sign_next(chain)
    assert (await caller.view())["in_wallet"]
    give_away(chain, keep=0)
    view = await caller.view()
    assert not view["in_wallet"]
    assert "may have left it since" in view["whereabouts"]
    assert "now in the wallet" not in (await agent.status(plan))["message"]


async def test_a_lasting_halt_is_final_in_chat_and_in_the_console(agent, chain):
    context, here = agent.tool_context.context, {"chain": 31337, "to_chain": 31337}
    await save_receiver(context, "Kraken", chain.stranger, 31337)
    plan = await agent.call("prepare_cash_out", amount="5", receiver="Kraken", **here)
    caller = await agent.caller(plan)
    await save_receiver(context, "Kraken", chain.attester, 31337)
    assert (await caller.view())["drift"]["final"]
    assert (await agent.status(plan))["next_action"]["tool"] == "cancel_plan"
    [row] = (await console_plans.waiting(context))["plans"]
    assert row["blocked"]
    assert "its old address" in row["message"]
