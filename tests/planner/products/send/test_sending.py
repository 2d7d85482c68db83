"""Drafting payments, the rules that they meet, and paying them one by one."""

import json

import pytest

from planner.config.policy_values import DOLLAR
from planner.products.saved_receivers import save_receiver
from planner.toolkit.export import spreadsheet_row
from sandbox.abi import calldata
from tests.planner.policy.conftest import policy_file, under
from tests.planner.products.send.stories import THREE, UNITS, asked, got, held, pay, payees
from tests.support.accounts.delegated import Delegated
from tests.support.caller import send, tick
from tests.support.stories import codes, refusal

__all__ = ["policy_file", "under"]

ALICE, BOB, CAROL = THREE
TOKENS = pytest.mark.parametrize("token", ["ETH", "USDC"])


async def one(agent, token, amount, receiver=ALICE, how="call"):
    arguments = {"chain": 31337, "token": token, "amount": amount, "receiver": receiver}
    return await getattr(agent, how)("prepare_send", **arguments)


async def usage(agent):
    """Dollars spent and reserved today, in cents."""
    today = await agent.tool_context.context.plans.look(lambda store: store.spending.today())
    return tuple(each * 100 / DOLLAR for each in (today.spent, today.reserved))


@TOKENS
async def test_each_is_paid_once_and_a_half_paid_plan_says_who(agent, chain, token):
    plan = await pay(agent, token)
    assert codes(plan) == ["receiver_not_owner"] * 3
    caller = await agent.caller(plan)
    await caller.sign_next(chain)

    half = await agent.status(plan)
    assert (half["status"], got(chain, token)) == ("partial", [1, 0, 0])
    assert f"Paid: 0.01 {token} to {ALICE}. Not paid: 0.02 {token} to {BOB}, " in half["message"]
    assert "wallet" not in half["message"]
    view = await caller.view()
    assert [each["state"] for each in view["payees"]] == ["paid", "unpaid", "unpaid"]
    assert [each["about"] for each in view["warnings"]] == [BOB, CAROL]

    assert len(await caller.sign_all(chain)) == 2
    done = await agent.status(plan)
    assert (done["status"], codes(done), got(chain, token)) == ("confirmed", [], [1, 2, 3])
    assert [each["actual"]["decimal"] for each in done["moved"]] == ["0.06", "0.01", "0.02", "0.03"]
    row = spreadsheet_row(await agent.tool_context.context.plans.get(plan["plan_id"]))
    assert (row["paid"], row["received"], row["receiver"]) == ("0.06", "0.06", " ".join(THREE))


async def test_stopping_says_who_was_never_paid(agent, chain):
    plan = await pay(agent)
    caller = await agent.caller(plan)
    await caller.sign_next(chain)
    await caller.ok("cancel")
    message = (await agent.status(plan))["message"]
    assert message.endswith(f"Not paid: 0.02 ETH to {BOB}, 0.03 ETH to {CAROL}.")


async def test_a_tick_for_one_payee_is_none_for_another(agent):
    caller = await agent.caller(await pay(agent))
    ticks = [tick(each) for each in (await caller.view())["warnings"]]
    for ticked in (["receiver_not_owner"], ticks[:2]):
        consent = await caller.consent(ticked=ticked, form="batch")
        assert await refusal(caller, "open", **consent) == "review_needed"
    assert len((await caller.open(ticked=ticks, form="batch"))["batch"]["calls"]) == 3


async def test_each_label_is_judged_by_itself(under):
    agent = await under("saved_receivers_only = true")
    context = agent.tool_context.context
    await save_receiver(context, "Alice", ALICE, 31337)
    await save_receiver(context, "Bob", BOB, 31337, "USDC")
    plan = await pay(agent, "ETH", ["alice", "Bob", CAROL])
    assert codes(plan) == ["receiver_wrong_token", "receiver_not_saved", "receiver_new"]
    assert [each.get("party_name") for each in plan["effects"]] == [None, "Alice", "Bob", None]


@pytest.mark.timeout(240)
async def test_fifty_fit_the_results_and_the_page_s_requests(agent, chain):
    many = payees(50)
    plan = await pay(agent, "USDC", many)
    assert len(json.dumps(plan)) < 16_000
    caller = await agent.caller(plan)
    assert len((await caller.view())["warnings"]) == 50
    await caller.answer(await caller.open(), state="rejected")
    assert len(await caller.sign_all(chain)) == 50
    done = await agent.status(plan)
    assert (done["status"], got(chain, "USDC", many)) == ("confirmed", list(range(1, 51)))
    assert len(json.dumps(done)) < 20_000


async def test_bad_lists_are_refused(agent, owner):
    async def code(*listed, **more):
        payments = [{"receiver": to, "amount": amount} for to, amount in listed]
        arguments = {"chain": 31337, "token": "USDC", "payments": payments} | more
        return (await agent.refused("prepare_send", **arguments))["code"]

    assert await code((ALICE, 1), (BOB, 1), (ALICE.lower(), 2)) == "receiver_repeated"
    assert await code(*((each, 1) for each in payees(51))) == "too_many_payments"
    assert await code((ALICE, 1), (owner, 1)) == "receiver_is_owner"
    assert await code((ALICE, 1), (BOB, "max")) == "invalid_amount"
    assert await code((ALICE, 1), (BOB, True)) == "invalid_argument"
    assert await code((ALICE, 1), (BOB[:-1], 1)) == "invalid_address"
    assert await code((ALICE, 1), receiver=BOB) == "invalid_argument"
    assert await code() == "invalid_argument"
    assert (await agent.call("list_plans"))["plans"] == []


@TOKENS
async def test_a_sum_over_the_balance_halts(agent, chain, owner, token):
    most = held(chain, token, owner) // UNITS[token] * 2 // 3
    payments = [{"receiver": each, "amount": str(most)} for each in (ALICE, BOB)]
    plan = await agent.call("prepare_send", chain=31337, token=token, payments=payments)
    halts = [each for each in plan["warnings"] if each["level"] == "halt"]
    assert [each["code"] for each in halts] == ["insufficient_balance"]
    assert f"needs {2 * most} {token}" in halts[0]["message"].replace(",", "")


async def test_a_later_payee_can_halt_the_list(agent, chain):
    revert = "0x5f5ffd"
    chain.rpc("anvil_setCode", BOB, revert)
    refused = (await pay(agent))["warnings"][0]
    assert refused["message"] == f"{BOB} cannot be paid: it is a contract that refuses ETH."
    assert codes(await pay(agent, "USDC", [ALICE, chain.addresses.router]))[0] == "receiver_unsafe"
    twin = ALICE[:6].lower() + "0" * 32 + ALICE[-4:].lower()
    assert codes(await pay(agent, "USDC", [ALICE, twin]))[0] == "receiver_lookalike"


async def test_a_token_that_takes_a_fee_halts(agent, chain, owner):
    token = chain.deploy("TollToken", owner)
    plan = await one(agent, token, "10")
    assert plan["status"] == "halted"
    assert {"effect_mismatch", "send_token_unlisted"} <= set(codes(plan))


async def test_max_of_the_coin_keeps_the_gas_back(agent, chain, owner):
    start = held(chain, "ETH", owner)
    plan = await one(agent, "eth", "max")
    assert codes(plan) == ["receiver_not_owner", "first_payment"]
    await (await agent.caller(plan)).sign_all(chain)
    assert start - 10**15 < held(chain, "ETH", ALICE) == int(plan["steps"][0]["value"])
    chain.rpc("anvil_setBalance", owner, hex(1_000))
    assert "network fee" in (await one(agent, "ETH", "max", how="refused"))["message"]


@pytest.mark.parametrize(
    ("key", "code"),
    [
        ("plan_cap_usd", "policy_plan_cap"),
        ("review_above_usd", "policy_review_above"),
        ("daily_budget_usd", "policy_daily_budget"),
    ],
)
async def test_the_limits_hold_for_the_sum(under, key, code):
    agent = await under(f"{key} = 100")
    for each, over in (("50", False), ("50.01", True)):
        payments = [{"receiver": to, "amount": each} for to in (ALICE, BOB)]
        plan = await agent.call("prepare_send", chain=31337, token="USDC", payments=payments)
        assert (code in codes(plan)) == over


async def test_one_by_one_the_budget_counts_the_sum_once(agent, chain):
    plan = await pay(agent, "USDC")
    caller = await agent.caller(plan)
    for spent in (1, 3, 6):
        await caller.sign_next(chain)
        await agent.status(plan)
        assert await usage(agent) == (spent, 0)


async def test_a_batch_that_a_wallet_splits_is_counted_and_paid_once(agent, chain, owner):
    plan, caller, _, calls = await asked(agent, "USDC")
    assert await usage(agent) == (0, 6)
    send(chain, calls[2] | {"from": owner})
    half = await agent.status(plan)
    assert f"Not yet known: 0.01 USDC to {ALICE}" in half["message"]
    assert await usage(agent) == (3, 3)
    assert (await caller.view())["next_step"] is None
    for call in calls[:2]:
        send(chain, call | {"from": owner})
    assert (await agent.status(plan))["status"] == "confirmed"
    assert (await usage(agent), got(chain, "USDC")) == ((6, 0), [1, 2, 3])


async def test_two_lists_cannot_both_have_one_payment_open(agent):
    await asked(agent, "ETH", [ALICE, BOB])
    caller = await agent.caller(await pay(agent, "ETH", [ALICE, CAROL]))
    assert await refusal(caller, "open", **await caller.consent(form="batch")) == "twin_open"


async def test_the_tool_is_small(agent):
    (tool,) = [it for it in (await agent.client.list_tools()).tools if it.name == "prepare_send"]
    assert len(tool.description + json.dumps(tool.input_schema, separators=(",", ":"))) < 950


@TOKENS
async def test_the_same_payment_again_is_another_plan_s(agent, chain, token):
    plans = []
    for _ in range(2):
        plans.append(await pay(agent, token, [ALICE]))
        await (await agent.caller(plans[-1])).sign_all(chain)
    assert "similar_plan" in codes(plans[1])
    for plan in plans:
        done = await agent.status(plan)
        assert (done["status"], len(done["transactions"]), codes(done)) == ("confirmed", 1, [])
    assert got(chain, token, [ALICE]) == [2]


async def test_a_relayed_batch_that_runs_short_keeps_what_it_paid(start_agent, chain):
    account, usdc = Delegated(chain), chain.addresses.usdc
    agent = await start_agent(WETINK_OWNER=account.address)
    plan, _, _, calls = await asked(agent, "USDC")
    spare = held(chain, "USDC", account.address) - 30_000
    drain = calldata("transfer(address,uint256)", chain.stranger, spare)
    account.send_plain({"to": usdc, "data": "0x" + drain.hex()})
    account.redeem(calls, relayer=chain.stranger, try_mode=True)
    half = await agent.status(plan)
    assert (half["status"], got(chain, "USDC")) == ("partial", [1, 2, 0])
    assert f"Not paid: 0.03 USDC to {CAROL}." in half["message"]
