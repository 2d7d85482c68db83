"""Out of the pool: to Starknet, and through Circle to an EVM chain."""

from copy import deepcopy

import pytest

from planner.chains.starknet import wallet_api
from planner.chains.starknet.requests import request_of
from planner.errors import WetinkError
from planner.venues.strk20 import outbound
from sandbox.starknet.chain import ANONYMIZER, POOL, STRK, USDC
from tests.planner.products.cash_out.stories import usdc_of
from tests.planner.venues.strk20.stories import EVM, FRESH, OUT, UNIT, fees_of, halts, sign, until
from tests.planner.venues.strk20.test_shield import INBOUND
from tests.support.starknet import POOL_FEE, StarknetWallet
from tests.support.stories import codes


async def test_on_starknet_it_reaches_the_recipient(agent, starknet, starknet_wallet):
    friend = starknet.account("friend")
    starknet_wallet.fee_token, starknet_wallet.fee = STRK, 6 * 10**18
    starknet.give_shielded(starknet_wallet.address, 10**19, STRK)
    starknet.age()
    plan = await agent.call("prepare_unshield", amount="30", receiver=friend)
    assert "receiver_not_owner" in codes(plan)
    assert (await (await agent.caller(plan)).view())["save_offers"] == []
    await sign(agent, starknet_wallet, plan)
    report = await until(agent, plan, "confirmed")
    assert "the chain does not show by whom" in report["message"]
    assert (starknet.balance(friend), fees_of(report)) == (30 * UNIT, {"pool_fee": 6 * 10**18})
    assert "privacy_reused" in codes(
        await agent.call("prepare_unshield", amount="9", receiver=friend)
    )


async def test_what_would_be_lost_is_refused(agent, starknet):
    for lost in (INBOUND, ANONYMIZER, POOL, starknet.account("new", deployed=False)):
        plan = await agent.call("prepare_unshield", amount="5", receiver=lost)
        assert halts(plan) == ["receiver_unsafe"]
    for asked, code in (
        ({"receiver": FRESH}, "invalid_address"),
        ({"to_chain": EVM, "receiver": INBOUND}, "invalid_address"),
        ({"to_chain": EVM}, "invalid_argument"),
        ({"token": "STRK"}, "unknown_argument"),
        ({"amount": "max"}, "invalid_amount"),
    ):
        assert (await agent.refused("prepare_unshield", **{"amount": "5"} | asked))["code"] == code
    small = await agent.call("prepare_unshield", **OUT | {"amount": "0.2"})
    assert halts(small) == ["amount_too_small"]
    starknet.ledger.deploy(starknet.anonymizer, 1)
    starknet.mine()
    assert halts(await agent.call("prepare_unshield", **OUT)) == ["pool_changed"]


async def test_a_request_that_differs_from_its_burn_is_never_offered(agent):
    context = agent.tool_context.context
    plan = await context.plans.get((await agent.call("prepare_unshield", **OUT))["plan_id"])
    chain = context.chain_of(plan.intent.chain_id)
    taken, called = request_of(plan.baseline.steps[0]).wallet.entries
    for actions in (
        [wallet_api.withdraw(USDC, 40 * UNIT + 1, ANONYMIZER), called],
        [wallet_api.withdraw(STRK, 40 * UNIT, ANONYMIZER), called],
        [wallet_api.withdraw(USDC, 40 * UNIT, INBOUND), called],
        [taken, called | {"calldata": ["0x1", *called["calldata"][1:]]}],
        [taken, taken, called],
        [taken],
    ):
        with pytest.raises(WetinkError, match="would not burn just the USDC"):
            outbound.describe(chain, plan.intent, wallet_api.private_request(*actions))


async def test_an_evm_receiver_must_be_saved_in_the_terminal(agent, owner):
    plan = await agent.call("prepare_unshield", **OUT | {"receiver": owner})
    assert halts(plan) == ["receiver_not_saved"]
    assert "`wetink receivers add`" in plan["warnings"][0]["message"]
    assert "console" not in str(plan)
    assert {"privacy_linked", "privacy_reused", "privacy_gas"} <= set(codes(plan))


async def test_someone_elses_equal_withdrawal_is_not_taken_for_ours(
    agent, chain, starknet, starknet_wallet
):
    stranger = StarknetWallet(starknet, "stranger", shielded=100 * UNIT)
    plan = await agent.call("prepare_unshield", **OUT)
    caller = await agent.caller(plan)
    opened = await caller.open()
    stranger.send(opened)
    report = await until(agent, plan, "unverified")
    assert "may be someone else's" in report["message"]
    # Only the burn has been seen.
    assert "reached the recipient" not in str(report)
    assert starknet.shielded(starknet_wallet.address) == 100 * UNIT

    own = starknet_wallet.send(opened)
    await caller.answer(opened, hash=own)
    report = await until(agent, plan, "confirmed")
    assert report["steps"][0]["transaction"]["hash"] == own
    assert usdc_of(chain, FRESH) == 40 * UNIT - fees_of(report)["bridge_fee"]


async def test_a_lost_hash_is_unverified_until_the_wallet_shows_it(agent, chain, starknet_wallet):
    plan = await agent.call("prepare_unshield", **OUT)
    tx_hash = starknet_wallet.send(await (await agent.caller(plan)).open())
    await until(agent, plan, "unverified")
    assert "similar_plan" in codes(await agent.call("prepare_unshield", **OUT))
    await agent.report(plan, [tx_hash])
    report = await until(agent, plan, "confirmed")
    assert fees_of(report) == {
        "pool_fee": POOL_FEE,
        "bridge_fee": 40 * UNIT - usdc_of(chain, FRESH),
    }

    gas = await agent.call("prepare_send", chain=EVM, token="ETH", amount="0.01", receiver="Fresh")
    assert "privacy_linked" in codes(gas)
    await (await agent.caller(gas)).sign_all(chain)
    again = await agent.call("prepare_unshield", **OUT | {"amount": "7"})
    assert f"{chain.owner} has sent the receiver money for network fees" in str(again["warnings"])


async def test_a_failed_forward_waits_for_anyone_and_asks_no_wallet(agent, chain, starknet_wallet):
    chain.services.bridge.forwarding = "fails"
    plan = await agent.call("prepare_unshield", **OUT)
    caller = await agent.caller(plan)
    await sign(agent, starknet_wallet, plan)
    report = await until(agent, plan, "Anyone else can")
    assert (report["status"], (await caller.view())["next_step"]) == ("settling", None)
    chain.services.bridge.forward()
    await until(agent, plan, "confirmed")
    assert usdc_of(chain, FRESH) == 40 * UNIT - sum(fees_of(plan).values())


@pytest.mark.parametrize("word", [4, 7], ids=["fee", "domain"])
async def test_an_equal_burn_on_other_terms_settles_nothing(
    agent, chain, starknet, starknet_wallet, word
):
    plan = await agent.call("prepare_unshield", **OUT)
    opened = await (await agent.caller(plan)).open()
    other = deepcopy(opened)
    calldata = other["request"]["wallet"]["params"]["actions"][1]["calldata"]
    calldata[word] = hex(int(calldata[word], 16) + 1)
    starknet.ledger.state["remote", chain.cctp.id + 1] = 1
    hashes = [starknet_wallet.send(other)]
    starknet.mine()
    report = await agent.report(plan, hashes)
    assert (report["status"], len(report["unverified"])) == ("awaiting_signature", 1)
    hashes.append(starknet_wallet.send(opened))
    starknet.mine()
    await agent.report(plan, hashes)
    await until(agent, plan, "confirmed")


async def test_a_group_takes_no_public_balance_for_the_shielded_one(agent, starknet):
    wallet = StarknetWallet(starknet, "second", usdc=15 * UNIT, shielded=90 * UNIT)
    await agent.tool_context.context.connections.link(wallet.address, "second")

    async def ids(tool, *amounts):
        return [(await agent.call(tool, amount=it, wallet="second"))["plan_id"] for it in amounts]

    out = await ids("prepare_unshield", "20", "30")
    assert await agent.call("group_plans", plan_ids=[*out, *await ids("prepare_shield", "10")])
    refused = await agent.refused("group_plans", plan_ids=await ids("prepare_shield", "8", "9"))
    assert refused["code"] == "same_money"
