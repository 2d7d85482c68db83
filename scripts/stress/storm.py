"""One run: two Wetinks share one store, and several wallets work through their plans at once.

The seed fixes the plans, the wallet's conduct, the moments of the kills and the order of the
nodes' faults. How those interleave is up to the machine.
"""

import asyncio
from collections import Counter
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

import httpx

from sandbox.world import Sandbox
from scripts.stress.faulty_node import FAULT_SHARE, MOST_BLOCKS_BEHIND, Weather
from scripts.stress.jobs import LANES, Job, invest
from scripts.stress.judge import APPROVE, Sent, Story, Verdict, height, judge
from scripts.stress.page import Json, Page
from scripts.stress.processes import Wetink
from scripts.stress.wallets import Wallet, open_wallet
from tests.support.caller import Caller
from tests.support.stories import pass_time
from tests.support.worlds import variables_for

MOMENTS = ("prepare", "open", "open", "wallet", "report", "report")
KILL_WITHIN_SECONDS = 0.15
# What the wallet does at a prompt. `silent` sends and never answers; `lie` sends nothing, and
# answers with another plan's hash; `fail` has the call mined and fail.
CONDUCT = {"send": 80, "silent": 8, "reject": 6, "lie": 3, "fail": 3}
# What the exchange does with an order, if it does not just take it and say so.
MISHAPS = {None: 6, "reply_dropped": 1, "reply_504": 1, "refused": 1, "lost": 1}
VENUES = "autopools,erc4626,cctp,uniswap,polymarket"
# Longer than any unanswered request lasts, but for a half-finished plan's with no deadline.
LAPSE_SECONDS = 8 * 24 * 60 * 60


@dataclass
class Report:
    verdict: Verdict = field(default_factory=Verdict)
    plans: Counter[str] = field(default_factory=Counter)
    kills: Counter[str] = field(default_factory=Counter)
    faults: Counter[str] = field(default_factory=Counter)
    wallet: Counter[str] = field(default_factory=Counter)
    refusals: Counter[str] = field(default_factory=Counter)
    ends: Counter[str] = field(default_factory=Counter)
    # Requests that no wallet sent, and that had to lapse before their plans could go on.
    lapsed: int = 0
    # Of those, the ones that cannot lapse, and that the page then gave up.
    released: int = 0
    batches: int = 0
    # The plans that were still under way when the time ran out.
    unfinished: list[str] = field(default_factory=list)
    logs: str = ""

    @property
    def crashes(self) -> int:
        return self.logs.count("Traceback (most recent call last)") or self.refusals["crash"]


@dataclass
class Errand:
    job: Job
    wallet: Wallet
    wetink: Wetink
    random: Random
    kill_at: str | None
    page: Page | None = None
    is_done: bool = False

    @property
    def story(self) -> Story:
        return self.job.story

    @property
    def ending(self) -> str:
        status = self.story.status
        return status if status == "confirmed" else f"{self.job.kind} {status}"


class Storm:
    """`world` has both chains. With no `database_url` the store is SQLite."""

    def __init__(
        self,
        world: Sandbox,
        folder: Path,
        seed: int,
        database_url: str = "",
        fault_share: float = FAULT_SHARE,
    ) -> None:
        self.report = Report()
        self._world, self._seed = world, seed
        self._chains = {chain.chain_id: chain for chain in world.chains}
        self._weather = {
            at: Weather(it.rpc_url, seed + at, fault_share) for at, it in self._chains.items()
        }
        variables = variables_for(world, folder) | {
            **{f"WETINK_RPC_{at}": weather.url for at, weather in self._weather.items()},
            "WETINK_CONFIG": str(_without_breaker(world.config, folder)),
            "WETINK_DATABASE_URL": database_url,
            "WETINK_OWNER": "",
            "WETINK_VENUES": VENUES,
        }
        self._wetinks = [Wetink(variables, folder / name) for name in ("first", "second")]
        self._http = httpx.AsyncClient(timeout=60)
        self._kills: list[asyncio.Task[None]] = []
        self._sending = asyncio.Lock()
        self._last_hash = "0x" + "11" * 32

    async def run(self, plans: int, kills: int, seconds: float | None = None) -> Report:
        with ExitStack() as stack:
            for weather in self._weather.values():
                stack.enter_context(closing(weather))
            async with self._http, asyncio.TaskGroup() as group:
                for wetink in self._wetinks:
                    group.create_task(wetink.keep_running())
                lanes = await asyncio.to_thread(self._errands, plans, kills)
                errands = [errand for lane in lanes for errand in lane]
                for wallet in dict.fromkeys(errand.wallet for errand in errands):
                    await self._link(wallet)
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._work(lanes), seconds)
                await asyncio.gather(*self._kills)
                for weather in self._weather.values():
                    weather.share = 0
                begun = [errand for errand in errands if errand.story.plan_id]
                for errand in begun:
                    await self._hear(errand, "plan_status")
                    errand.job.collect()
                for wetink in self._wetinks:
                    wetink.stop()
        report = self.report
        report.verdict = judge([errand.story for errand in begun])
        report.unfinished = [
            f"{it.wallet.name} {it.job.kind} {it.story.plan_id or 'not prepared'}"
            for it in errands
            if not it.is_done
        ]
        report.plans.update(f"{it.wallet.name} {it.job.kind}" for it in errands)
        report.released = sum(len(it.page.released) for it in begun if it.page)
        report.ends.update(it.ending for it in begun)
        report.faults = sum((each.injected for each in self._weather.values()), Counter())
        report.logs = "".join(wetink.log for wetink in self._wetinks)
        return report

    async def _link(self, wallet: Wallet) -> None:
        link = await self._wetinks[0].call("wallet_connect", name=wallet.name)
        origin = link["url"].partition("/connect")[0]
        shared = {"nonce": link["nonce"], "address": wallet.address}
        url = f"{origin}/api/connect/share"
        (await self._http.post(url, json=shared, headers={"origin": origin})).raise_for_status()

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
            for chain in self._chains.values():
                pass_time(chain, LAPSE_SECONDS)
                # Or a node that is a few blocks behind would be days behind, and still look fresh.
                chain.rpc("anvil_mine", hex(MOST_BLOCKS_BEHIND))

    def _errands(self, plans: int, kills: int) -> list[list[Errand]]:
        world, random = self._world, Random(self._seed)  # noqa: S311
        names = dict.fromkeys(name for name, _ in LANES[:plans])
        wallets = {name: open_wallet(name, world.chains[0]) for name in names}
        for wallet in wallets.values():
            invest(world, wallet)
        for chain in world.chains:
            # So that a node which lags has the wallets too.
            chain.rpc("anvil_mine", hex(MOST_BLOCKS_BEHIND))
        doomed = random.sample(range(plans), min(kills, plans))
        lanes: list[list[Errand]] = [[] for _ in LANES]
        for number in range(plans):
            turn, lane = divmod(number, len(LANES))
            name, kinds = LANES[lane]
            job = (random.choice(kinds) if turn else kinds[0])(world, wallets[name], number)
            job.story.lane = lane
            kill_at = random.choice(MOMENTS) if number in doomed else None
            own = Random(random.random())  # noqa: S311
            lanes[lane].append(Errand(job, wallets[name], self._wetinks[lane % 2], own, kill_at))
        return lanes

    async def _carry_out(self, errand: Errand) -> bool:
        """False if the plan is left with a request that no wallet will send."""
        errand.page = errand.page or await self._prepare(errand)
        view = await errand.page.follow()
        self._note(errand.story, view["status"])
        await self._hear(errand, "await_signature", wait_seconds=0)
        errand.is_done = all(each["is_message"] for each in view["attempts"])
        return errand.is_done

    async def _prepare(self, errand: Errand) -> Page:
        wetink, job = errand.wetink, errand.job
        arguments = job.arguments | {"wallet": errand.wallet.name}

        async def origin() -> str:
            return (await wetink.call("wallet_status"))["console_url"].partition("/#")[0]

        await origin()
        self._reached(errand, "prepare")
        while (plan := await wetink.call(job.tool, **arguments))["status"] == "halted":
            self.report.refusals[f"halted: {plan['warnings'][0]['code']}"] += 1
        errand.story.plan_id = plan["plan_id"]
        link = await wetink.call("request_signature", plan_id=plan["plan_id"])
        return Page(
            Caller(self._http, link["url"]),
            lambda opened: self._wallet(errand, opened),
            lambda moment: self._reached(errand, moment),
            origin,
            self.report.refusals,
            errand.wallet.batches,
        )

    async def _hear(self, errand: Errand, tool: str, **arguments: object) -> None:
        said = await errand.wetink.call(tool, plan_id=errand.story.plan_id, **arguments)
        errand.story.hashes = [each["hash"] for each in said["transactions"]]
        self._note(errand.story, said["status"])

    def _note(self, story: Story, status: str) -> None:
        story.status = status
        if status == "confirmed" and story.confirmed_by is None:
            story.confirmed_by = height(self._chains[story.spends[-1][0]])

    async def _wallet(self, errand: Errand, opened: Json) -> Json | None:
        [conduct] = errand.random.choices(list(CONDUCT), list(CONDUCT.values()))
        if "typed_data" in opened:
            return await self._sign(errand, opened["typed_data"], conduct)
        wallet, request = errand.wallet, opened.get("batch") or opened["transaction"]
        chain, calls = self._chains[int(request["chainId"], 16)], request.get("calls", [request])
        if conduct == "fail" and (not wallet.fail or calls[-1]["data"].startswith(APPROVE)):
            conduct = "send"
        self.report.wallet[conduct] += 1
        if conduct == "reject":
            return {"state": "rejected"}
        if conduct == "lie":
            return {"hash": self._last_hash}
        send = wallet.fail if conduct == "fail" else wallet.send
        async with self._sending:
            self._last_hash = await asyncio.to_thread(send, chain, calls)
            steps = [(call["to"], call["data"][:10]) for call in calls]
            errand.story.sent.append(Sent(chain, self._last_hash, steps))
        self.report.batches += len(calls) > 1
        errand.page.sent.add(opened["attempt"])
        return None if conduct == "silent" else {"hash": self._last_hash}

    async def _sign(self, errand: Errand, message: Json, conduct: str) -> Json:
        """A message that is not answered is given up by the page, like one that is rejected."""
        levers = self._world.markets
        self.report.wallet["reject" if conduct == "reject" else "sign"] += 1
        if conduct == "reject":
            return {"state": "rejected"}
        [levers.next_order] = errand.random.choices(list(MISHAPS), list(MISHAPS.values()))
        asked = ("eth_signTypedData_v4", errand.wallet.address, message)
        return {"signature": await asyncio.to_thread(levers.chain.rpc, *asked)}

    def _reached(self, errand: Errand, moment: str) -> None:
        if errand.kill_at == moment:
            errand.kill_at = None
            delay, first = errand.random.uniform(0, KILL_WITHIN_SECONDS), errand.random.random()
            self._kills.append(asyncio.create_task(self._kill(delay, moment, first)))

    async def _kill(self, delay: float, moment: str, pick: float) -> None:
        await asyncio.sleep(delay)
        if alive := [each for each in self._wetinks if each.is_up]:
            alive[int(pick * len(alive))].kill()
            self.report.kills[moment] += 1


def _without_breaker(config: Path, folder: Path) -> Path:
    """The wallet makes calls revert on purpose, which would stop all the others."""
    changed = folder / "stress.toml"
    changed.write_text(config.read_text("utf-8") + "\n[policy]\nbreaker_failures = 1000\n", "utf-8")
    return changed
