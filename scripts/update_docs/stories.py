"""The calls and commands that the docs show, made on a sandbox of their own."""

import asyncio
import shutil
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mcp.types import Tool

from planner import registry
from sandbox.config import add_solana, add_starknet
from sandbox.polymarket.sample_crowd import add_sample_crowd
from sandbox.solana.chain import start_solana
from sandbox.solana.pnl.api import open_pnl
from sandbox.starknet.chain import start_starknet
from sandbox.world import Sandbox, start_sandbox
from scripts.update_docs.ideas import ideas
from scripts.update_docs.privacy_pool import privacy_pool
from tests.planner.venues.polymarket.stories import sign as sign_with_messages
from tests.support.agent import Agent, in_process_agent
from tests.support.groups import ids_of, page_of
from tests.support.sellers import start_seller
from tests.support.stories import pass_time
from tests.support.worlds import keep_services_on_loopback, variables_for
from tests.wetink.command import run

ROOT = Path(__file__).parents[2]
HERE, THERE = "Sandbox", "Sandbox 2"
POOL = {"chain": HERE, "vault": "sbUSD"}
# What the tutorial deposits, in its words and in its pictures.
FIRST_DEPOSIT = POOL | {"amount": "250"}


@dataclass(frozen=True)
class Call:
    tool: str
    arguments: dict[str, Any]
    result: Any


@dataclass
class Recording:
    folder: Path
    tools: list[Tool] = field(default_factory=list)
    # The names of the tools that read mode offers, and of those that need no opt-in venue.
    in_read_mode: set[str] = field(default_factory=set)
    by_default: set[str] = field(default_factory=set)
    calls: dict[str, Call] = field(default_factory=dict)
    # Each command's words, and what it printed.
    outputs: dict[str, tuple[tuple[str, ...], str]] = field(default_factory=dict)


@dataclass(frozen=True)
class Narrator:
    recording: Recording
    agent: Agent

    async def call(self, tool: str, name: str = "", /, **arguments: Any) -> Any:
        """Records the call under `name`. The reference shows the one that is named as its tool."""
        return self._keep(name or tool, tool, arguments, await self.agent.call(tool, **arguments))

    async def refused(self, tool: str, name: str, /, **arguments: Any) -> Any:
        return self._keep(name, tool, arguments, await self.agent.refused(tool, **arguments))

    async def confirmed(self, plan: Any, name: str = "") -> Any:
        report = await self.call("await_signature", name, plan_id=plan["plan_id"])
        assert report["status"] == "confirmed", report["message"]
        return report

    def _keep(self, name: str, tool: str, arguments: dict[str, Any], result: Any) -> Any:
        assert name not in self.recording.calls, f"Two calls are named {name}"
        self.recording.calls[name] = Call(tool, arguments, result)
        return result


async def record(folder: Path) -> Recording:
    recording = Recording(folder)
    with start_sandbox(folder, stage_seconds=0) as sandbox:
        keep_services_on_loopback(sandbox)

        def variables(store: str, **changes: str) -> dict[str, str]:
            return {**variables_for(sandbox, folder / store), **changes}

        async with in_process_agent(variables("tutorial", WETINK_OWNER=""), {}) as agent:
            recording.by_default = await _tool_names(agent)
            narrator = Narrator(recording, agent)
            for story in (first_deposit, vaults, cash_out, mishaps, sending, group, route):
                await story(narrator, sandbox)

        with_markets = {"WETINK_VENUES": "autopools,erc4626,cctp,uniswap,polymarket,x402"}
        async with in_process_agent(variables("markets", **with_markets), {}) as agent:
            await markets(Narrator(recording, agent), sandbox)
            await market_research(Narrator(recording, agent), sandbox)

        with start_solana() as solana, open_pnl(solana) as pnl, start_starknet() as starknet:
            config = Path(shutil.copy(sandbox.config, folder / "solana.toml"))
            add_solana(config, sandbox.chains[0], solana, pnl.url)
            add_starknet(config, sandbox.chains[0], starknet.rpc_url)
            every = {"WETINK_CONFIG": str(config), "WETINK_VENUES": ",".join(registry.BUILT_IN)}
            async with in_process_agent(variables("ideas", WETINK_OWNER="", **every), {}) as agent:
                recording.tools = (await agent.client.list_tools()).tools
                await ideas(Narrator(recording, agent), pnl)
                await privacy_pool(Narrator(recording, agent), sandbox.chains[0], starknet)
            reading = variables("reading", WETINK_MODE="read", **every)
            async with in_process_agent(reading, {}) as agent:
                recording.in_read_mode = await _tool_names(agent)

        async with in_process_agent(variables("swaps"), {}) as agent:
            await swaps(Narrator(recording, agent), sandbox)

        with start_seller(sandbox.chains[0]) as seller:
            seller.payee = seller.named_payee = sandbox.chains[0].stranger
            buying = variables("purchases", **seller.config(sandbox.config, folder))
            async with in_process_agent(buying, {}) as agent:
                asked = {"source": "weather", "query": "Will it rain in Lisbon tomorrow?"}
                await Narrator(recording, agent).call("prepare_purchase", **asked)

        careful = variables("guardrails", WETINK_PROFILE="conservative")
        await commands(recording, sandbox, careful)
        async with in_process_agent(careful, {}) as agent:
            await guardrails(Narrator(recording, agent), sandbox)
    return recording


async def swaps(say: Narrator, sandbox: Sandbox) -> None:
    chain = sandbox.chains[0]
    await say.call("prepare_swap", chain=HERE, sell="DAI", buy="ETH", amount="300")
    await say.call("prepare_swap", "exact_swap", chain=HERE, sell="USDC", buy="DAI", receive="50")
    chain.feeds.depeg(chain.addresses.dai, -800)
    await say.call("prepare_swap", "lost_peg", chain=HERE, sell="USDC", buy="DAI", amount="100")
    chain.feeds.depeg(chain.addresses.dai, 0)


async def first_deposit(say: Narrator, sandbox: Sandbox) -> None:
    agent, chain = say.agent, sandbox.chains[0]
    status = await say.call("wallet_status")
    origin = status["url"].partition("/connect")[0]
    shared = {"nonce": status["nonce"], "address": sandbox.owner}
    await agent.http.post(f"{origin}/api/connect/share", json=shared, headers={"origin": origin})
    await say.call("wallet_await_connection", nonce=status["nonce"])
    await say.call("wallet_connect")
    await say.call("list_vaults", chain=HERE, asset="USDC")
    await say.call("get_vault", **POOL, days=2)

    plan = await say.call("prepare_deposit", **FIRST_DEPOSIT)
    await say.call("request_signature", plan_id=plan["plan_id"])
    hashes = await (await agent.caller(plan)).sign_all(chain)
    await say.confirmed(plan)
    await say.call("plan_status", plan_id=plan["plan_id"])
    await say.call("report_hashes", plan_id=plan["plan_id"], hashes=hashes[-1:])
    await say.call("tx_status", chain=HERE, hash=hashes[-1])
    await say.call("get_positions", chain=HERE)
    await say.call("get_history", chain=HERE)
    await say.call("get_earnings", since="30d")
    await say.call("list_plans", status="confirmed")
    weekly = {"schedule": "0 9 * * MON", "time_zone": "Europe/Berlin", "request": "prepare_deposit"}
    made = await say.call("set_watch", **weekly, arguments=POOL | {"amount": "200"})
    await say.call("list_watches")
    await say.call("delete_watch", watch_id=made["watch"]["watch_id"])


async def vaults(say: Narrator, sandbox: Sandbox) -> None:
    agent, chain = say.agent, sandbox.chains[0]
    await say.call("prepare_deposit", "swap_in", **POOL, amount="100", token="DAI")
    await say.call("prepare_withdraw", **POOL, amount="100")
    await say.call("prepare_withdraw", "withdraw_all", **POOL, amount="max")
    await say.call("prepare_move", chain=HERE, from_vault="sbUSD", to_vault="sbVault", amount="50")
    unstaking = await say.call("prepare_unstake", **POOL, shares="50%")
    await (await agent.caller(unstaking)).sign_all(chain)
    await say.call("prepare_stake", **POOL)
    pass_time(chain, 10)
    await say.call("prepare_claim", chain=HERE)
    await say.refused("prepare_deposit", "misspelt", chain=HERE, vault="sbUDS", amount="250")
    await say.refused("prepare_deposit", "ambiguous", **POOL, amount="1,250")


async def cash_out(say: Narrator, sandbox: Sandbox) -> None:
    route = {"chain": HERE, "to_chain": THERE, "amount": "500"}
    await say.call("quote_cash_out", **route)
    plan = await say.call("prepare_cash_out", **route)
    await (await say.agent.caller(plan)).sign_all(sandbox.chains[0])
    await say.confirmed(plan, "cashed_out")


async def sending(say: Narrator, sandbox: Sandbox) -> None:
    chain = sandbox.chains[0]
    friends = chain.rpc("eth_accounts")[-3:]
    await say.call("prepare_send", chain=HERE, token="ETH", amount="0.1", receiver=friends[0])
    payments = [{"receiver": to, "amount": str(10 * n)} for n, to in enumerate(friends, 1)]
    plan = await say.call("prepare_send", "paid_three", chain=HERE, token="USDC", payments=payments)
    caller = await say.agent.caller(plan)
    await caller.sign_next(chain)
    await say.call("plan_status", "half_paid", plan_id=plan["plan_id"])
    await caller.sign_all(chain)


async def mishaps(say: Narrator, sandbox: Sandbox) -> None:
    """The owner approves a deposit, and then rejects the deposit itself."""
    agent, chain = say.agent, sandbox.chains[0]
    for each in (await agent.call("list_plans", status="prepared"))["plans"]:
        await agent.call("cancel_plan", plan_id=each["plan_id"])
    plan = await agent.call("prepare_deposit", **POOL, amount="75")
    caller = await agent.caller(plan)
    await caller.sign_next(chain)
    await caller.answer(await caller.open(), state="rejected")
    await say.call("plan_status", "rejected", plan_id=plan["plan_id"])
    await say.call("cancel_plan", plan_id=plan["plan_id"])
    await say.call("checkup")
    await say.call("prepare_revoke", chain=HERE)


async def group(say: Narrator, sandbox: Sandbox) -> None:
    agent = say.agent
    plans = [
        await agent.call("prepare_deposit", chain=name, vault="sbVault", amount=amount)
        for name, amount in ((HERE, "300"), (THERE, "200"))
    ]
    everything = await agent.call("prepare_deposit", **POOL, amount="max")
    await say.refused("group_plans", "same_money", plan_ids=ids_of([plans[0], everything]))
    made = await say.call("group_plans", plan_ids=ids_of(plans))
    for plan, chain in zip(plans, sandbox.chains, strict=True):
        await page_of(agent, plan).sign_all(chain)
    await say.confirmed(made, "group_done")


async def route(say: Narrator, sandbox: Sandbox) -> None:
    agent, (here, there) = say.agent, sandbox.chains
    await page_of(agent, await agent.call("prepare_deposit", **POOL, amount="1000")).sign_all(here)
    ask = {"chain": HERE, "from_vault": "sbUSD", "to_chain": THERE, "to_vault": "sbETH"}

    async def across_the_bridge(plan: dict[str, Any]) -> None:
        caller = page_of(agent, plan)
        while (view := await caller.view())["chain"]["id"] == here.chain_id:
            await (caller.sign_next(here) if view["signable"] else agent.status(plan))

    plan = await say.call("prepare_move", "route", **ask, amount="300")
    await across_the_bridge(plan)
    await page_of(agent, plan).sign_all(there)
    await say.confirmed(plan, "route_done")

    plan = await agent.call("prepare_move", **ask, amount="200")
    await across_the_bridge(plan)
    await say.call("cancel_plan", "route_stopped", plan_id=plan["plan_id"])


async def markets(say: Narrator, sandbox: Sandbox) -> None:
    agent, chain = say.agent, sandbox.chains[1]
    yes = {"market": "rain", "outcome": "Yes"}
    await say.call("search_markets", text="rain")
    await say.call("get_market", **yes)
    funding = await say.call("prepare_market_transfer", direction="fund", amount="200")
    await sign_with_messages(agent, chain, funding)
    order = await say.call("prepare_order", **yes, side="buy", amount="20")
    await sign_with_messages(agent, chain, order)
    await say.confirmed(order, "order_filled")
    resting = await agent.call("prepare_order", **yes, side="buy", shares="20", price="0.1")
    await sign_with_messages(agent, chain, resting)
    await say.call("plan_status", "order_resting", plan_id=resting["plan_id"])
    await say.call("get_market_account")
    await say.call("paper_order", **yes, side="buy", amount="20")
    await say.call("prepare_cancel_orders", market="rain")
    await say.call("prepare_outcome_action", market="rain", action="split", amount="10")


async def market_research(say: Narrator, sandbox: Sandbox) -> None:
    levers = sandbox.markets
    assert levers is not None
    add_sample_crowd(levers)
    await say.call("find_traders", sort="return")
    await say.call("get_trader", trader=levers.trader("flattered"))
    await say.call("get_trader", "replay", trader=levers.trader("steady"), replay=True)
    await say.call("scan_markets", "agreement", kind="agreement")
    for boat, ask in (("home", "0.49"), ("away", "0.5")):
        final = {"event": "final", "neg_risk": True}
        levers.add_market(f"{boat}-boat", f"Will the {boat} boat win the final?", "0.05", **final)
        levers.set_book(f"{boat}-boat", bids=[("0.45", 100)], asks=[(ask, 100)])
    await say.call("scan_markets")
    await say.call("get_market_account", "sale_value", include=["sale_value"])


async def commands(recording: Recording, sandbox: Sandbox, variables: dict[str, str]) -> None:
    async def keep(name: str, settings: dict[str, str], *words: str) -> None:
        environment = settings | {"HOME": str(recording.folder), "PYTHONPATH": str(ROOT)}
        status, stdout, stderr = await run(*words, environment=environment)
        assert status == 0, stderr or stdout
        recording.outputs[name] = (words, stdout)

    address = sandbox.chains[0].stranger
    terms = ("--chain", HERE, "--token", "USDC", "--least", "10")
    await asyncio.gather(
        keep("install", {}, "install", "--client", "cursor", "--mode", "write"),
        keep("policy", variables, "policy"),
        keep("receiver", variables, "receivers", "add", "Exchange", address, *terms),
    )


async def guardrails(say: Narrator, sandbox: Sandbox) -> None:
    await say.call("policy_status")
    await say.call("prepare_deposit", "over_cap", chain=HERE, vault="sbETH", amount="5")
    transfer = {"chain": HERE, "to_chain": HERE, "amount": "50", "receiver": "Exchange"}
    await say.call("prepare_cash_out", "to_saved", **transfer)


async def _tool_names(agent: Agent) -> set[str]:
    return {tool.name for tool in (await agent.client.list_tools()).tools}
