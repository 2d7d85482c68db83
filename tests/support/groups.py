"""Making a group, and its overview's requests without a browser."""

from tests.support.caller import Caller


def ids_of(plans):
    return [plan["plan_id"] for plan in plans]


async def grouped(agent, *plans):
    return await agent.call("group_plans", plan_ids=ids_of(plans))


async def not_grouped(agent, *plans):
    return await agent.refused("group_plans", plan_ids=ids_of(plans))


def page_of(agent, plan):
    """By the envelope's own link, with no further tool call."""
    return Caller(agent.http, plan["url"])


def statuses(report):
    return [each["status"] for each in report["plans"]]


async def overview(agent, group, route="view"):
    origin, token = group["url"].split("/group#")
    url = f"{origin}/api/group/{route}"
    return (await agent.http.post(url, json={"token": token}, headers={"origin": origin})).json()
