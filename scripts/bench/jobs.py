"""What a whole request costs, from the first call to `confirmed`: calls, tokens, links, prompts."""

import sys
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from sandbox.world import Sandbox, start_sandbox
from scripts.bench import errands
from scripts.bench.chat import BYTES_PER_TOKEN, Chat
from scripts.bench.rig import Figure, Rig
from tests.planner.products.routes.stories import WITH_MARKETS
from tests.support.worlds import keep_services_on_loopback, restored


@dataclass(frozen=True)
class Job:
    name: str
    run: Callable[[Chat, Sandbox], Awaitable[bool]]
    most_links: int | None = None
    most_calls: int | None = None


JOBS = (
    Job("0.1 ETH to a friend", errands.pay_a_friend),
    Job("Three people paid from a vault", errands.pay_three),
    Job("Rewards claimed and sold for USDC", errands.sell_rewards),
    Job("A vault to one with another asset, on the other chain", errands.cross_with_a_swap, 1, 3),
    Job("A vault to a market position, and everything back", errands.bet_and_come_back, 3),
    Job("Two vaults on two chains to the best vault", errands.gather_in_the_best),
)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def figure(job: Job, chat: Chat, arrived: bool) -> Figure:
    calls = len(chat.calls)
    counts = {"call": calls, "token": chat.tokens, "link": chat.links, "prompt": chat.prompts}
    limits = {"link": job.most_links, "call": job.most_calls}
    most = {noun: limit for noun, limit in limits.items() if limit is not None}
    within = " and ".join(counted(limit, noun) for noun, limit in most.items())
    return Figure(
        job.name,
        f"it arrives, in at most {within}" if most else "it arrives",
        ", ".join(counted(count, noun) for noun, count in counts.items()),
        arrived and all(counts[noun] <= limit for noun, limit in most.items()),
    )


async def run(job: Job, rig: Rig) -> Figure:
    world = rig.sandbox
    assert world.markets is not None
    world.services.reset()
    with restored(world.chains[0]), restored(world.chains[1]):
        world.markets.reset()
        async with rig.agent(**WITH_MARKETS) as agent:
            chat = Chat(agent, world.chains)
            arrived = await job.run(chat, world)
    each = ", ".join(f"{tool} {size // BYTES_PER_TOKEN:,}" for tool, size in chat.calls)
    print(f"{job.name}, tokens by call: {each}", file=sys.stderr)
    return figure(job, chat, arrived)


async def measure(rig: Rig) -> list[Figure]:
    # The other rows share a sandbox of one chain.
    with start_sandbox(rig.folder, stage_seconds=0) as world:
        keep_services_on_loopback(world)
        return [await run(job, Rig(world, rig.folder / job.run.__name__)) for job in JOBS]
