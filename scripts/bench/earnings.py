"""Earnings for wallets with 30 and 300 deposits, with the ledger empty and then filled."""

from statistics import median

from scripts.bench.rig import Figure, Rig, ms, timed
from tests.support.agent import in_process_agent
from tests.support.stories import APPROVE

FEW, MANY = 30, 300
RUNS = 3
MOST_RATIO = 12
USDC = 10**6


async def measure(rig: Rig) -> list[Figure]:
    chain, at = rig.chain, rig.chain.addresses
    holders = {FEW: chain.stranger, MANY: chain.owner}
    for count, holder in holders.items():
        chain.send(at.usdc, APPROVE, at.vault, count * USDC, sender=holder)
        for _ in range(count):
            chain.send(at.vault, "deposit(uint256,address)", USDC, holder, sender=holder)
    rig.finalize()
    first, later = {}, {}
    for count, holder in holders.items():
        async with in_process_agent(rig.environment | {"WETINK_OWNER": holder}, {}) as agent:
            await agent.call("get_positions")
            first[count] = await timed(agent.call("get_earnings"))
            later[count] = median([await timed(agent.call("get_earnings")) for _ in range(RUNS)])
            found = await agent.call("get_earnings")
        assert (found["complete"], found["positions"][0]["money_in"]) == (True, str(count))
    return [
        Figure(
            f"Earnings over {MANY} events against {FEW}, {name}",
            f"at most {MOST_RATIO} times as long",
            f"{took[MANY] / took[FEW]:.1f} times: {ms(took[MANY])} against {ms(took[FEW])}",
            took[MANY] <= MOST_RATIO * took[FEW],
        )
        for name, took in (("first time", first), ("from the ledger", later))
    ]
