"""One payment in two different plans."""

from tests.planner.products.send.stories import THREE
from tests.support.groups import page_of

ANN, BEN, CAL = THREE


async def paying(agent, *receivers):
    payments = [{"receiver": each, "amount": "2"} for each in receivers]
    return await agent.call("prepare_send", chain=31337, token="USDC", payments=payments)


def repeat_in(result):
    return [each["message"] for each in result["warnings"] if each["code"] == "similar_plan"]


async def test_a_list_that_was_stopped_half_way_names_who_was_paid(agent, chain):
    first = await paying(agent, ANN, BEN)
    await page_of(agent, first).sign_next(chain)
    await agent.call("cancel_plan", plan_id=first["plan_id"])
    [said] = repeat_in(await paying(agent, ANN, BEN))
    assert f"already paid the same amount to {ANN}. " in said
    assert repeat_in(await paying(agent, BEN, CAL)) == []


async def test_an_old_link_knows_of_a_payment_made_since(agent, chain):
    first = await paying(agent, ANN, BEN)
    await page_of(agent, first).sign_next(chain)
    assert (await agent.status(first))["status"] == "partial"
    await page_of(agent, await paying(agent, BEN)).sign_all(chain)
    agent.clock.ahead = 3_600
    [said] = repeat_in(await page_of(agent, first).view())
    assert BEN in said


async def test_a_group_holds_no_payment_twice(agent):
    first = await paying(agent, ANN, BEN)
    for other in (await paying(agent, BEN, ANN), await paying(agent, CAL, BEN)):
        refusal = await agent.refused("group_plans", plan_ids=[first["plan_id"], other["plan_id"]])
        assert refusal["code"] == "same_request"
