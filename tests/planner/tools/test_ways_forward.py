"""What an agent is told after an ordinary mistake is enough to put it right."""

import json

from tests.planner.venues.autopools.envelopes import USDC, hold_shares, sign
from tests.support.wallets import share


async def test_a_muddled_transfer_is_put_right_from_the_errors_alone(agent):
    refusal = await agent.refused("prepare_cash_out", receiver="Bob", amount="$10")
    assert refusal["message"] == "prepare_cash_out needs the arguments chain, to_chain."
    assert "to_chain: Where it arrives; `chain` again for a transfer." in refusal["hint"]

    chains = {"chain": 31337, "to_chain": 31337}
    refusal = await agent.refused("prepare_cash_out", **chains, receiver="Bob", amount="10")
    assert "Ask the user for the address" in refusal["hint"]

    friend = "0x" + "12" * 20
    for amount in ("$10", "10 dollars"):
        refusal = await agent.refused("prepare_cash_out", **chains, receiver=friend, amount=amount)
        assert "If the user means USDC, write whole tokens with no unit" in refusal["hint"]
    plan = await agent.call("prepare_cash_out", **chains, receiver=friend, amount="10")
    assert plan["summary"] == f"Send 10 USDC on Sandbox to {friend}."


async def test_what_was_paid_is_rounded_up_as_in_the_summary(agent, chain):
    hold_shares(chain, 1000 * USDC)
    plan = await agent.call("prepare_withdraw", chain=31337, vault="sbUSD", shares="10.0000001")
    await sign(agent, chain, plan)
    assert "10.000001 sbUSD" in plan["summary"]
    assert "paid 10.000001 sbUSD" in (await agent.status(plan))["message"]


async def test_a_guessed_argument_is_answered_with_the_one_that_was_meant(agent):
    for tool, guess, start in (
        ("prepare_send", "to", "Did you mean receiver?"),
        ("prepare_swap", "from_token", "Did you mean sell?"),
        ("prepare_move", "from_chain", "Did you mean chain?"),
        ("prepare_unstake", "amount", "Did you mean shares?"),
        ("prepare_deposit", "slipage_bps", "Did you mean slippage_bps?"),
        ("get_earnings", "period", "Did you mean since?"),
        ("set_watch", "vault", "Did you mean target?"),
        ("prepare_deposit", "replaces", "Call cancel_plan on the old plan"),
        ("prepare_withdraw", "to_chain", "prepare_cash_out with from_vault"),
        ("wallet_connect", "chain", "Give a `name`"),
        ("get_earnings", "vault", "Leave it out: `positions`"),
        ("prepare_claim", "to", "Its arguments are: chain, vault"),
    ):
        refusal = await agent.refused(tool, **{guess: "1"})
        assert refusal["code"] == "unknown_argument"
        assert refusal["hint"].startswith(start), refusal


async def test_what_is_missing_is_named_with_what_would_do(agent, chain):
    assert (await agent.refused("get_vault", vault="sbUSD"))["hint"] == "chain: One of Sandbox."
    payments = [{"to": chain.stranger, "amount": 5}]
    refusal = await agent.refused("prepare_send", chain=31337, token="USDC", payments=payments)
    assert refusal["message"] == "An item of payments lacks its receiver."
    move = {"chain": 31337, "from_vault": "sbUSD", "to_vault": "sbUSD", "amount": "1"}
    assert "give to_chain" in (await agent.refused("prepare_move", **move))["hint"]
    weekly = {"schedule": "weekly", "request": "prepare_claim", "arguments": {"wallet": "main"}}
    assert "in set_watch itself" in (await agent.refused("set_watch", **weekly))["hint"]


async def test_an_empty_balance_points_to_where_the_money_is_and_not_to_max(agent, chain):
    usdc = chain.addresses.usdc
    everything = chain.balance(usdc, chain.owner)
    chain.send(usdc, "transfer(address,uint256)", chain.stranger, everything, sender=chain.owner)
    for plan in (await agent.deposit("5"), await agent.withdraw(amount="5")):
        said = plan["warnings"][0]["message"]
        assert "get_positions shows" in said
        assert '"max"' not in said


async def test_the_plans_that_are_pending_can_be_listed(agent):
    open_plan, _halted = await agent.deposit("1"), await agent.deposit("99999999")
    for status in ("pending", "unfinished"):
        [listed] = (await agent.call("list_plans", status=status))["plans"]
        assert listed["plan_id"] == open_plan["plan_id"]


async def test_a_call_that_fell_to_the_default_wallet_names_the_others(start_agent, chain):
    agent = await start_agent(WETINK_OWNER="")
    await share(agent, chain.owner)
    assert "default" not in (await agent.deposit("1"))["next_action"]["why"]
    assert "wallet_note" not in await agent.call("get_history")

    await share(agent, chain.stranger, name="Savings")
    deposit = await agent.deposit("100", wallet="Savings")
    assert "default" not in deposit["next_action"]["why"]
    await (await agent.caller(deposit)).sign_all(chain)

    why = (await agent.deposit("2"))["next_action"]["why"]
    assert why.startswith('This is for the default wallet, "main": say so. Read the summary')
    ask = 'Ask the user if they meant "Savings".'
    assert (await agent.withdraw(amount="5"))["warnings"][0]["message"].endswith(ask)
    for tool in ("prepare_unstake", "prepare_claim"):
        assert (await agent.refused(tool, chain=31337, vault="sbUSD"))["hint"].endswith(ask)
    named = await agent.refused("prepare_claim", chain=31337, wallet="main")
    assert "Savings" not in named["hint"]
    assert (await agent.withdraw(amount="5", wallet="Savings"))["status"] == "prepared"

    assert (await agent.call("get_history"))["wallet_note"].endswith('`wallet` for "Savings".')
    assert "wallet_note" not in await agent.call("get_history", address=chain.owner)
    alert = await agent.call("set_watch", when="apy_below", level="4")
    assert alert["wallet_note"].endswith('meant "Savings" too, set one for each.')
    second = await agent.call("set_watch", when="apy_below", level="4", wallet="Savings")
    assert (second["watch"]["owner"], "wallet_note" in second) == (chain.stranger, False)
    assert "Without `wallet`" in (await agent.refused("get_positions", wallet="all"))["hint"]


async def test_a_wallet_of_another_family_is_put_right(start_agent, chain, solana_wallet):
    agent = await start_agent(WETINK_OWNER="")
    await share(agent, chain.owner)
    await share(agent, solana_wallet.address, name="Phantom")
    refusal = await agent.refused("prepare_claim", chain=31337, wallet="Phantom")
    assert refusal["hint"].endswith('are "main" (Ethereum), "Phantom" (Solana).')
    payment = {"chain": 31337, "token": "USDC", "amount": "1", "receiver": "Phantom"}
    assert "another chain" in (await agent.refused("prepare_send", **payment))["hint"]
    swap = {"chain": "solana", "sell": "USDC", "buy": "SOL", "amount": "1"}
    assert "only if they want" in (await agent.refused("prepare_swap", **swap))["hint"]


async def test_a_weekly_deposit_is_set_and_moved_to_another_day_from_the_results_alone(agent):
    weekly = {"schedule": "0 9 * * MON", "request": "prepare_deposit"}
    deposit = {"vault": "sbUSD", "amount": "100"}
    for misplaced in ({"chain": 31337}, {}):
        refusal = await agent.refused("set_watch", **weekly, arguments=deposit, **misplaced)
        assert refusal["hint"].endswith("in `arguments`.")
    deposit["chain"] = 31337
    made = await agent.call("set_watch", **weekly, arguments=deposit)

    friday = {"watch_id": made["watch"]["watch_id"], "schedule": "0 9 * * FRI"}
    note = (await agent.call("set_watch", **friday))["note"]
    assert note.startswith("It now drafts nothing")
    mended = await agent.call("set_watch", **friday, **json.loads(note[note.index("{") : -1]))
    assert (mended["watch"]["arguments"], "note" in mended) == (deposit, False)


async def test_a_venue_that_is_off_is_named_with_the_setting_that_adds_it(agent):
    assert 'see their tools: Polymarket ("polymarket"), ' in agent.client.instructions
    hint = (await agent.refused("prepare_vote"))["hint"]
    assert 'Switched off here: PNL ("pnl").' in hint
    assert "`venues`" in hint
    assert "Polymarket" in (await agent.refused("set_watch", when="stop_loss"))["hint"]
    assert "Switched off" not in (await agent.refused("prepare_loan"))["hint"]


async def test_dollars_of_ether_are_not_put_right_by_dropping_the_sign(agent, chain):
    payment = {"chain": 31337, "token": "ETH", "amount": "$20", "receiver": chain.stranger}
    assert (await agent.refused("prepare_send", **payment))["hint"].endswith("ask how many.")
