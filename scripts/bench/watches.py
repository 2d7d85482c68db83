"""What a check of 100 watches on one chain asks of the node."""

from contextlib import closing

from planner.tools.watcher import Watcher
from scripts.bench.rig import Figure, Rig
from tests.planner.products.watches.test_conditions import set_a_hundred
from tests.support.agent import in_process_agent
from tests.support.portfolio import sign
from tests.support.proxy import Proxy
from tests.support.stories import wait

MOST_REQUESTS = 2
CHECK_SECONDS = 5 * 60 + 1
# An hour, so that the APYs are read again on the way.
CHECKS = 12
WARM_UP_DAYS = 2


async def measure(rig: Rig) -> list[Figure]:
    async with in_process_agent(rig.environment, {}) as agent:
        for vault in ("sbUSD", "sbVault"):
            await sign(agent, rig.chain, await agent.deposit(vault=vault))
    rig.finalize()
    with closing(Proxy(rig.chain.rpc_url)) as node:
        variables = {"WETINK_RPC_31337": node.url, "WETINK_STATE_DIR": str(rig.folder / "watching")}
        async with in_process_agent(rig.environment | variables, {}) as agent:
            watcher = Watcher(agent.tool_context, "wetink")

            async def check_after(seconds: int) -> int:
                node.seen.clear()
                node.ahead += seconds
                wait(agent, rig.chain, seconds)
                await watcher.round()
                return len(node.seen)

            quiet = await check_after(CHECK_SECONDS)
            await set_a_hundred(agent)
            first = await check_after(2)
            await check_after(WARM_UP_DAYS * 24 * 3600)
            most = max([await check_after(CHECK_SECONDS) for _ in range(CHECKS)])
    return [
        Figure(
            "RPC requests for a check of 100 watches on one chain",
            f"at most {MOST_REQUESTS}",
            f"{most} at most in {CHECKS} checks; {first} for a process's first",
            most <= MOST_REQUESTS,
        ),
        Figure("RPC requests for a round with no watch", "none", str(quiet), quiet == 0),
    ]
