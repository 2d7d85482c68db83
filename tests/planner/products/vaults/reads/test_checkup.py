"""checkup: what changed, what stands open, and that an outage is neither."""

from tests.planner.config.editing import edited_config
from tests.planner.products.vaults.reads.stories import USDC, hold_staked, omit_rewards, reasons
from tests.planner.venues.autopools.envelopes import hold_shares, sign
from tests.support.proxy import rpc_error
from tests.support.stories import APPROVE, approve_ahead, pass_time


def items(result):
    return {each["code"]: each for each in result["items"]}


def earned(result):
    return [int(each["earned"]["raw"]) for each in result["earnings"]]


async def follow(agent, item):
    return await agent.call(item["next_action"]["tool"], **item["next_action"]["arguments"])


async def test_earnings_are_price_growth_and_not_deposits(agent, start_agent, chain):
    hold_shares(chain, 1000 * USDC)
    first = await agent.call("checkup")
    assert (first["needs_attention"], first["last_checked_at"], first["items"]) == (False, None, [])

    chain.move_price(chain.addresses.usd_pool, 100)
    hold_shares(chain, 5000 * USDC)
    restarted = await start_agent()
    second = await restarted.call("checkup")
    assert abs(earned(second)[0] - 10 * USDC) <= 2
    assert (list(items(second)), second["needs_attention"]) == (["position_changed"], False)

    stranger = await (await start_agent(WETINK_OWNER=chain.stranger)).call("checkup")
    assert (stranger["last_checked_at"], stranger["items"]) == (None, [])
    chain.move_price(chain.addresses.usd_pool, -100)
    third = await restarted.call("checkup")
    assert abs(earned(third)[0] + 60_100_000) <= 3
    assert third["items"] == []


async def test_a_deposit_since_the_last_checkup_has_its_gain_counted(agent, chain):
    await agent.call("checkup")
    hold_shares(chain, 1000 * USDC)
    chain.move_price(chain.addresses.usd_pool, 100)
    assert abs(earned(await agent.call("checkup"))[0] - 10 * USDC) <= 2


async def test_an_outage_is_no_change_and_keeps_the_baseline(start_agent, new_proxy, chain):
    pool, proxy = chain.addresses.usd_pool, new_proxy()
    hold_shares(chain, 1000 * USDC)
    agent = await start_agent(WETINK_RPC_31337=proxy.url)
    await agent.call("checkup")
    chain.move_price(pool, 100)
    chain.services.apy[pool] = 2

    proxy.overrides["*"] = lambda _: rpc_error(-32000, "down")
    blind = await agent.call("checkup")
    assert (blind["needs_attention"], blind["items"], blind["earnings"]) == (None, [], [])
    proxy.overrides.clear()
    chain.services.down.add("apr")
    half = await agent.call("checkup")
    assert (half["needs_attention"], half["items"]) == (None, [])
    assert abs(earned(half)[0] - 10 * USDC) <= 2

    chain.services.down.clear()
    assert "from 6.1% to 2%" in items(await agent.call("checkup"))["apy_fell"]["message"]
    assert (await agent.call("checkup"))["items"] == []


async def test_a_slow_slide_in_apy_is_noticed(agent, chain):
    hold_shares(chain, 1000 * USDC)
    found = []
    for apy in (6.1, 5.5, 4.9, 4.3):
        chain.services.apy[chain.addresses.usd_pool] = apy
        found.append(list(items(await agent.call("checkup"))))
    assert found == [[], [], [], ["apy_fell"]]


async def test_only_staked_shares_count_rewards_and_a_missing_figure_is_no_fall(
    agent, chain, owner, monkeypatch
):
    at = chain.addresses
    chain.services.reward_apy[at.usd_pool] = 5
    shares = hold_staked(chain, 1000 * USDC)
    await agent.call("checkup")
    with monkeypatch.context() as patch:
        omit_rewards(patch)
        blind = await agent.call("checkup")
        assert ("apy_fell" in items(blind), blind["needs_attention"]) == (False, None)
        assert "What staking pays is unknown" in reasons(blind)
        listed = await agent.call("list_vaults")
        assert at.usd_pool in [gap["vault"] for gap in listed["gaps"]]
        vaults = {"from_vault": "sbUSD", "to_vault": "sbETH"}
        move = await agent.call("prepare_move", chain=31337, shares="max", **vaults)
        assert move["comparison"]["reason"] == "the APY of sbUSD is not known"

    chain.services.reward_apy[at.usd_pool] = 2
    assert "from 11.1% to 8.1%" in items(await agent.call("checkup"))["apy_fell"]["message"]
    chain.send(at.usd_rewarder, "withdraw(address,uint256,bool)", owner, shares, True, sender=owner)
    assert "apy_fell" not in items(await agent.call("checkup"))
    chain.services.reward_apy[at.usd_pool] = 0
    assert "apy_fell" not in items(await agent.call("checkup"))


async def test_an_exit_by_amount_leaves_nothing_to_complain_of(agent, chain, owner):
    at = chain.addresses
    hold_staked(chain, 1000 * USDC)
    plan = await agent.withdraw(amount="777.12")
    await sign(agent, chain, plan)
    assert (await agent.status(plan))["warnings"] == []
    assert (await agent.call("checkup"))["needs_attention"] is False

    (room,) = (await agent.call("get_positions"))["allowances"]
    chain.send(at.usd_pool, APPROVE, at.router, int(room["raw"]) + 1, sender=owner)
    assert "leftover_allowance" in items(await agent.call("checkup"))


async def test_every_next_action_works_in_both_modes(agent, start_agent, chain):
    at = chain.addresses
    hold_staked(chain, 1000 * USDC)
    approve_ahead(chain)
    await agent.deposit("5", vault="sbVault")
    chain.send(at.usd_pool, "shutdown(uint8)", 1)
    pass_time(chain, 600)
    expected = {
        "vault_shut_down": "prepare_withdraw",
        "leftover_allowance": "prepare_revoke",
        # A draft that was never offered for signing ranks below what needs attention.
        "plan_unfinished": "request_signature",
        "rewards_unpriced": "prepare_claim",
    }
    reader = await start_agent(WETINK_MODE="read")
    found = items(await reader.call("checkup"))
    assert list(found) == list(expected)
    for item in found.values():
        assert await follow(reader, item)

    found = items(await agent.call("checkup"))
    assert {code: item["next_action"]["tool"] for code, item in found.items()} == expected
    plans = {code: await follow(agent, item) for code, item in found.items()}
    assert "halted" not in [plan["status"] for plan in plans.values()]
    await sign(agent, chain, plans["leftover_allowance"])
    chain.send(at.usd_pool, "setPaused(bool)", True)
    after = items(await agent.call("checkup"))
    assert ("leftover_allowance" in after, "vault_paused" in after) == (False, True)


async def test_priced_rewards_are_held_against_gas(start_agent, world, chain, tmp_path):
    reward = chain.addresses.reward_token
    entry = f'{{symbol = "sbRWD", address = "{reward}", decimals = 18, peg = "usd"}},'
    config = edited_config(world, tmp_path, {"tokens = [": f"tokens = [{entry}"})
    agent = await start_agent(WETINK_CONFIG=config)
    hold_staked(chain, 10_000 * USDC)
    pass_time(chain, 600)
    assert list(items(await agent.call("checkup"))) == ["rewards_small"]
    pass_time(chain, 365 * 86_400)
    assert list(items(await agent.call("checkup"))) == ["rewards_worth_claiming"]


async def test_a_partial_move_comes_first_and_keeps_its_allowance(agent, chain):
    hold_shares(chain, 1000 * USDC, chain.addresses.vault)
    plan = await agent.call(
        "prepare_move", chain=31337, from_vault="sbVault", to_vault="sbUSD", shares="max"
    )
    caller = await agent.caller(plan)
    for _exit_then_approval in range(2):
        await caller.sign_next(chain)
        await agent.status(plan)
    assert list(items(await agent.call("checkup"))) == ["plan_partial"]
