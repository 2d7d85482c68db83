"""What an agent is told after an ordinary mistake is enough to put it right."""

from tests.planner.venues.autopools.envelopes import USDC, hold_shares, sign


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
