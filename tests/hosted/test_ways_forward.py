"""A hosted server keeps nothing about a caller, so what a halted plan offers names the owner."""

import pytest

from planner.errors import BusyError
from planner.tools import hosted
from tests.planner.venues.autopools.envelopes import USDC
from tests.planner.venues.erc4626.plain_vaults import (
    follow,
    halt,
    held_vault,
    leave_cash,
    listing,
    usdc,
)
from tests.support.caller import Caller
from tests.support.hosting import hosted_node, remote_agent


async def test_the_offer_of_an_illiquid_vault_works_as_given(
    environment, world, chain, owner, tmp_path
):
    vault = held_vault(chain, "LendingVault")
    leave_cash(chain, "LendingVault", vault, 400 * USDC)
    environment["WETINK_CONFIG"] = listing(world, tmp_path, vault)
    async with hosted_node(environment) as node, remote_agent(node.origin) as agent:
        plan = await agent.withdraw(vault=vault, amount="max", owner=owner)
        assert (halt(plan)[0], plan["url"]) == ("vault_illiquid", None)
        before, smaller = usdc(chain), await follow(agent, plan)
        await Caller(agent.http, smaller["url"]).sign_all(chain)
        assert (await agent.outcome(smaller))["status"] == "confirmed"
    assert usdc(chain) - before == 400 * USDC


async def test_a_full_queue_is_called_busy_and_no_node_is_blamed(agent, monkeypatch):
    monkeypatch.setattr(hosted, "MOST_PREPARING", 0)
    monkeypatch.setattr(hosted, "ADMISSION_SECONDS", 0)
    with pytest.raises(BusyError):
        await hosted.HostedServer(agent.tool_context).run_tool("prepare_deposit", {}, None)
