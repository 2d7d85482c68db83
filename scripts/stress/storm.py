"""One run: two owners, each with a Wetink, share one state folder and work three vaults at once.

The seed fixes the plans, the wallet's conduct, the moments of the kills and the order of the
node's faults. How those interleave is up to the machine.
"""

import asyncio
from collections import Counter
from contextlib import closing
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path
from random import Random

import httpx

from sandbox.world import Sandbox
from scripts.stress.faulty_node import MOST_BLOCKS_BEHIND, Weather
from scripts.stress.judge import APPROVE, Story, Verdict, height, judge
from scripts.stress.page import Json, Page
from scripts.stress.processes import Wetink
from tests.support.caller import Caller, send
from tests.support.stories import pass_time
from tests.support.worlds import variables_for

MOMENTS = ("prepare", "open", "open", "wallet", "report", "report")
KILL_WITHIN_SECONDS = 0.15
# What the wallet does at a prompt. `silent` sends and never answers; `lie` sends nothing, and
# answers with another plan's hash; `starve` gives the call too little gas.
CONDUCT = {"send": 80, "silent": 8, "reject": 6, "lie": 3, "starve": 3}
STARVED_GAS = hex(45_000)
# Longer than any unanswered request lasts.
LAPSE_SECONDS = 8 * 24 * 60 * 60


@dataclass
class Report:
    verdict: Verdict = field(default_factory=Verdict)
    kills: Counter[str] = field(default_factory=Counter)
    faults: Counter[str] = field(default_factory=Counter)
    wallet: Counter[str] = field(default_factory=Counter)
    refusals: Counter[str] = field(default_factory=Counter)
    ends: Counter[str] = field(default_factory=Counter)
    # Requests that no wallet sent, and that had to lapse before their plans could go on.
    lapsed: int = 0
    logs: str = ""

    @property
    def crashes(self) -> int:
        return self.logs.count("Traceback (most recent call last)") or self.refusals["crash"]


@dataclass
class Errand:
    story: Story
    wetink: Wetink
    tool: str
    arguments: Json
    random: Random
    kill_at: str | None
    page: Page | None = None


class Storm:
    def __init__(self, world: Sandbox, folder: Path, seed: int) -> None:
        self.report = Report()
        self._chain, self._seed = world.chains[0], seed
        self._weather = Weather(self._chain.rpc_url, seed)
        variables = variables_for(world, folder) | {
            "WETINK_RPC_31337": self._weather.url,
            "WETINK_CONFIG": str(_without_breaker(world.config, folder)),
        }
        self._wetinks = {
            owner: Wetink(variables | {"WETINK_OWNER": owner}, folder / owner)
            for owner in (self._chain.owner, self._chain.stranger)
        }
        self._http = httpx.AsyncClient(timeout=60)
        self._kills: list[asyncio.Task[None]] = []
        self._sending = asyncio.Lock()
        self._last_hash = "0x" + "11" * 32

    async def run(self, plans: int, kills: int) -> Report:
        with closing(self._weather):
            lanes = self._errands(plans, kills)
            first_block = height(self._chain) + 1
            async with self._http, asyncio.TaskGroup() as group:
                for wetink in self._wetinks.values():
                    group.create_task(wetink.keep_running())
                await self._work(lanes)
                await asyncio.gather(*self._kills)
                self._weather.calm = True
                errands = [errand for lane in lanes for errand in lane]
                for errand in errands:
                    await self._hear(errand, "plan_status")
                for wetink in self._wetinks.values():
                    wetink.stop()
        report, stories = self.report, [errand.story for errand in errands]
        report.verdict = judge(self._chain, first_block, stories)
        report.faults, report.ends = self._weather.injected, Counter(s.status for s in stories)
        report.logs = "".join(wetink.log for wetink in self._wetinks.values())
        return report

    async def _work(self, lanes: list[list[Errand]]) -> None:
        async def work_through(lane: list[Errand]) -> list[Errand]:
            return [errand for errand in lane if not await self._carry_out(errand)]

        while True:
            async with asyncio.TaskGroup() as group:
                working = [group.create_task(work_through(lane)) for lane in lanes]
            lanes = [each.result() for each in working]
            if not any(lanes):
                return
            self.report.lapsed += sum(map(len, lanes))
            pass_time(self._chain, LAPSE_SECONDS)
            # Or a node that is a few blocks behind would be days behind, and still look fresh.
            self._chain.rpc("anvil_mine", hex(MOST_BLOCKS_BEHIND))

    def _errands(self, plans: int, kills: int) -> list[list[Errand]]:
        """One lane for each owner and vault, since plans in a lane share an allowance."""
        chain, at, random = self._chain, self._chain.addresses, Random(self._seed)  # noqa: S311
        vaults = {at.usd_pool: at.usdc, at.eth_pool: at.weth, at.vault: at.usdc}
        places = [(owner, vault) for vault in vaults for owner in self._wetinks]
        for owner, vault in places:
            stake = chain.balance(vaults[vault], owner) // 4
            chain.send(vaults[vault], "approve(address,uint256)", vault, stake, sender=owner)
            chain.send(vault, "deposit(uint256,address)", stake, owner, sender=owner)
        doomed = random.sample(range(plans), min(kills, plans))
        lanes: list[list[Errand]] = [[] for _ in places]
        for number in range(plans):
            owner, vault = places[number % len(places)]
            story = Story(owner, vault, 1_000_003 + number)
            tool, size, token = random.choice(
                [
                    ("prepare_deposit", "amount", vaults[vault]),
                    ("prepare_withdraw", "shares", vault),
                ]
            )
            decimals = chain.call(token, "decimals()")
            # About a thousandth of an 18-decimal token, so that no share rounds to nothing.
            story.raw *= 10 ** max(0, decimals - 9)
            typed = f"{Decimal(story.raw).scaleb(-decimals):f}"
            arguments = {"chain": chain.chain_id, "vault": vault, size: typed}
            kill_at = random.choice(MOMENTS) if number in doomed else None
            own = Random(random.random())  # noqa: S311
            errand = Errand(story, self._wetinks[owner], tool, arguments, own, kill_at)
            lanes[number % len(places)].append(errand)
        return lanes

    async def _carry_out(self, errand: Errand) -> bool:
        """False if the plan is left with a request that no wallet will send."""
        errand.page = errand.page or await self._prepare(errand)
        view = await errand.page.follow()
        self._note(errand.story, view["status"])
        await self._hear(errand, "await_signature", wait_seconds=0)
        return not view["attempts"]

    async def _prepare(self, errand: Errand) -> Page:
        wetink = errand.wetink

        async def origin() -> str:
            return (await wetink.call("wallet_status"))["console_url"].partition("/#")[0]

        await origin()
        self._reached(errand, "prepare")
        while (plan := await wetink.call(errand.tool, **errand.arguments))["status"] == "halted":
            self.report.refusals[f"halted: {plan['warnings'][0]['code']}"] += 1
        errand.story.plan_id = plan["plan_id"]
        link = await wetink.call("request_signature", plan_id=plan["plan_id"])
        return Page(
            Caller(self._http, link["url"]),
            lambda opened: self._wallet(errand, opened),
            lambda moment: self._reached(errand, moment),
            origin,
            self.report.refusals,
        )

    async def _hear(self, errand: Errand, tool: str, **arguments: object) -> None:
        said = await errand.wetink.call(tool, plan_id=errand.story.plan_id, **arguments)
        errand.story.hashes = [each["hash"] for each in said["transactions"]]
        self._note(errand.story, said["status"])

    def _note(self, story: Story, status: str) -> None:
        story.status = status
        if status == "confirmed" and story.confirmed_by is None:
            story.confirmed_by = height(self._chain)

    async def _wallet(self, errand: Errand, opened: Json) -> Json | None:
        [conduct] = errand.random.choices(list(CONDUCT), list(CONDUCT.values()))
        transaction = opened["transaction"]
        if conduct == "starve" and transaction["data"].startswith(APPROVE):
            conduct = "send"
        self.report.wallet[conduct] += 1
        if conduct == "reject":
            return {"state": "rejected"}
        if conduct == "lie":
            return {"hash": self._last_hash}
        changes = {"gas": STARVED_GAS} if conduct == "starve" else {}
        async with self._sending:
            self._last_hash = await asyncio.to_thread(send, self._chain, transaction, **changes)
        errand.page.sent.add(opened["attempt"])
        return None if conduct == "silent" else {"hash": self._last_hash}

    def _reached(self, errand: Errand, moment: str) -> None:
        if errand.kill_at == moment:
            errand.kill_at = None
            delay, first = errand.random.uniform(0, KILL_WITHIN_SECONDS), errand.random.random()
            self._kills.append(asyncio.create_task(self._kill(delay, moment, first)))

    async def _kill(self, delay: float, moment: str, pick: float) -> None:
        await asyncio.sleep(delay)
        if alive := [each for each in self._wetinks.values() if each.is_up]:
            alive[int(pick * len(alive))].kill()
            self.report.kills[moment] += 1


def _without_breaker(config: Path, folder: Path) -> Path:
    """The wallet makes calls revert on purpose, which would stop all the others."""
    changed = folder / "stress.toml"
    changed.write_text(config.read_text("utf-8") + "\n[policy]\nbreaker_failures = 1000\n", "utf-8")
    return changed
