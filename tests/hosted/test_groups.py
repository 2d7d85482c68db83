"""Among strangers a group is reached only by its own id or link, and a team's not at all."""

import json

import pytest

from tests.support.agent import owned_by_task
from tests.support.groups import grouped, not_grouped, overview, page_of
from tests.support.hosting import API_KEY, hosted_node, remote_agent
from tests.support.stories import spending


@pytest.mark.timeout(240)
async def test_strangers_group_their_own_plans(environment, chain, owner, database_url):
    environment |= {"WETINK_DATABASE_URL": database_url or ""}
    spent = spending(chain)
    async with (
        hosted_node(environment) as public,
        hosted_node(environment | {"WETINK_API_KEY": API_KEY}) as private,
        owned_by_task(remote_agent(public.origin)) as stranger,
        owned_by_task(remote_agent(private.origin, API_KEY)) as team,
    ):
        plans = [await stranger.deposit(amount, owner=owner) for amount in ("10", "20")]
        everything = await stranger.deposit("max", owner=owner)
        assert (await not_grouped(stranger, *plans, everything))["code"] == "same_money"
        group = await grouped(stranger, *plans)

        inside = await team.deposit("30", owner=owner)
        assert (await not_grouped(stranger, plans[0], inside))["code"] == "unknown_plan"
        for caller, foreign, node in (
            (team, group, private),
            (stranger, await grouped(team, inside), public),
        ):
            refusal = await caller.refused("plan_status", plan_id=foreign["plan_id"])
            link = {"url": f"{node.origin}/group#{foreign['url'].partition('#')[2]}"}
            assert refusal["code"] == "unknown_plan"
            assert (await overview(caller, link))["code"] == "unknown_link"

        # One member's link or id tells nothing of the group, or of the others.
        told = json.dumps(
            [await page_of(stranger, plans[0]).view(), await stranger.status(plans[0])]
        )
        secrets = (group["plan_id"], group["url"].partition("#")[2], plans[1]["plan_id"])
        assert [each for each in secrets if each in told] == []

        for plan in plans:
            await page_of(stranger, plan).sign_all(chain)
        assert ((await stranger.outcome(group))["status"], spent()) == ("confirmed", 30 * 10**6)
    assert [each for each in secrets if each in "".join(public.log)] == []
