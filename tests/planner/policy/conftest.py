import time

import httpx
import pytest

from sandbox.node import Node
from tests.planner.config.editing import edited_config
from tests.support.worlds import block_time

DAY = 24 * 60 * 60


def set_clock(agent, hour, days_on=1):
    """Wetink's clock and its chains', on a later UTC day: no test meets a midnight unasked."""
    then = int((agent.clock() // DAY + days_on) * DAY + hour * 3600)
    agent.clock.ahead = then - time.time()
    with httpx.Client(trust_env=False) as http:
        for chain in agent.tool_context.context.settings.enabled_chains:
            node = Node(str(chain.rpc[0]), http)
            if block_time(node) < then:
                node.rpc("evm_setTime", then)
                node.rpc("evm_mine")


@pytest.fixture
def policy_file(world, tmp_path):
    return lambda table: edited_config(world, tmp_path, append=f"[policy]\n{table}")


@pytest.fixture
def under(start_agent, policy_file):
    """An agent under this `[policy]` table, at noon."""

    async def start(table, **variables):
        agent = await start_agent(WETINK_CONFIG=policy_file(table), **variables)
        set_clock(agent, 12)
        return agent

    return start
