"""A scripted agent that walks a person through the whole loop, over real MCP and real pages."""

import asyncio
import json
import shlex
import threading
import webbrowser
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from mcp import Client, StdioServerParameters
from rich.console import Console

from planner.errors import WetinkError
from sandbox.node import CHAIN_NAMES
from sandbox.world import Sandbox

PRICE_MOVE_BPS = 20
# Time for the page to show the outcome before its server goes away.
LINGER_SECONDS = 3
# Outcomes that leave the page open for the person, and what they are told.
PAUSES = {
    "rejected": "You rejected it in the wallet. Sign on the same page, or decline there.",
    "partial": "The money is in your wallet. Finish on the same page, or stop there.",
    "settling": "Circle has not sent the mint. Sign it on the same page.",
}


class Demo:
    def __init__(self, world: Sandbox, agent: Client, *, browser: bool) -> None:
        self._chain, self._destination = world.chains
        self._agent = agent
        self._browser = browser
        self._console = Console(highlight=False, markup=False, soft_wrap=True)

    def say(self, text: str, style: str = "") -> None:
        self._console.print(text, style=style)

    async def connect(self) -> None:
        self.say("\n1. Link a wallet", "bold")
        status = await self._call("wallet_status")
        self._open(status["url"], 'Open this link and share the address of the "Demo wallet":')
        linked = await self._wait("wallet_await_connection", nonce=status["nonce"])
        if linked["outcome"] != "connected":
            raise WetinkError("link_expired", "No address was shared.", "Run the demo again.")
        if linked["owner"] != self._chain.owner:
            await asyncio.to_thread(self._chain.fund, linked["owner"])
        self.say(f"   Linked {linked['owner']}")

    async def deposit(self) -> bool:
        chain = self._chain
        self.say('\n2. You ask: "Put 1,000 USDC into the sbUSD vault."', "bold")
        for vault in (await self._call("list_vaults", chain=chain.name))["vaults"]:
            self.say(f"   {vault['symbol']} takes {vault['asset']} and is {vault['status']}.")
        plan = await self._call("prepare_deposit", chain=chain.name, vault="sbUSD", amount="1000")
        self.say(f"   {plan['summary']}\n   Simulation {plan['simulation']['status']}.")
        self.say("   This is only a draft: the agent holds no key and cannot send it.")

        self.say("\n3. Before you sign, the share price rises by 0.2%", "bold")
        await asyncio.to_thread(chain.move_price, chain.addresses.usd_pool, PRICE_MOVE_BPS)
        self.say("   Your USDC now buys fewer shares. The page shows that and keeps your minimum.")
        self._open(plan["url"], "Sign here. The wallet asks twice, to approve and then to deposit:")
        outcome = await self._outcome(plan["plan_id"])
        self.say("\n4. The chain has the last word", "bold")
        return await self._conclude(outcome)

    async def move(self) -> bool:
        here, there = self._chain.name, self._destination.name
        self.say(f'\n5. You ask: "Move 500 of it to the ETH vault on {there}."', "bold")
        plan = await self._call(
            "prepare_move",
            chain=here,
            from_vault="sbUSD",
            to_chain=there,
            to_vault="sbETH",
            amount="500",
        )
        self.say(f"   {plan['summary']}\n   {plan['comparison']['summary']}")
        self._open(plan["url"], f"One link does it all. Sign on {here}, and then on {there}:")
        outcome = await self._outcome(plan["plan_id"])
        self.say(f"\n6. It is done only once {there} shows the deposit", "bold")
        if passed := [each["stage"] for each in outcome["journey"] if each["done"]]:
            self.say(f"   {' > '.join(passed)}")
        return await self._conclude(outcome)

    async def _outcome(self, plan_id: str) -> Any:
        report = await self._wait("await_signature", plan_id=plan_id)
        while (paused := report["outcome"]) in PAUSES:
            self.say(f"   {PAUSES[paused]}")
            while report["outcome"] == paused:
                await asyncio.sleep(1)
                report = await self._quietly("plan_status", {"plan_id": plan_id})
            report = await self._wait("await_signature", plan_id=plan_id)
        return report

    async def _conclude(self, outcome: Any) -> bool:
        confirmed: bool = outcome["status"] == "confirmed"
        self.say(f"   {outcome['message']}", "green" if confirmed else "yellow")
        for step in outcome["steps"]:
            if step["transaction"]:
                self.say(f"   {step['description']}: {step['transaction']['hash']}", "dim")
        for held in (await self._call("get_positions"))["positions"]:
            where = CHAIN_NAMES[held["chain_id"]]
            self.say(f"   Your {held['symbol']} on {where} is worth ${Decimal(held['usd']):,.2f}.")
        return confirmed

    async def _call(self, tool: str, **arguments: object) -> Any:
        self._narrate(tool, arguments)
        return await self._quietly(tool, arguments)

    async def _wait(self, tool: str, **arguments: object) -> Any:
        result = await self._call(tool, **arguments)
        while result["outcome"] == "pending":
            result = await self._quietly(tool, arguments)
        return result

    async def _quietly(self, tool: str, arguments: dict[str, object]) -> Any:
        result = await self._agent.call_tool(tool, arguments)
        if result.is_error:
            raise WetinkError(**result.structured_content)
        return result.structured_content

    def _narrate(self, tool: str, arguments: dict[str, object]) -> None:
        shown = ", ".join(f"{name}={json.dumps(value)}" for name, value in arguments.items())
        self.say(f"   agent > {tool}({shown})", "cyan")

    def _open(self, url: str, words: str) -> None:
        self.say(f"   {words}\n\n     {url}\n")
        if self._browser:
            # Some browsers do not return until they are closed.
            threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()


async def run_demo(
    world: Sandbox, server_command: Sequence[str], sandbox_command: Sequence[str], *, browser: bool
) -> bool:
    command, *arguments = server_command
    server = StdioServerParameters(
        command=command, args=arguments, env={"WETINK_CONFIG": str(world.config)}
    )
    async with Client(server) as agent:
        demo = Demo(world, agent, browser=browser)
        demo.say("Wetink: your agent drafts the transaction; you sign it.", "bold")
        demo.say("A script plays the agent, on local chains with play money. Ctrl-C stops it.")
        try:
            await demo.connect()
            confirmed = await demo.deposit() and await demo.move()
        except WetinkError as error:
            demo.say(f"   {error.message} {error.hint}", "red")
            return False
        demo.say("\nTo attach your own agent to a sandbox, run this and follow what it prints:")
        demo.say(f"\n     {shlex.join(sandbox_command)}\n")
        await asyncio.sleep(LINGER_SECONDS)
        return confirmed
