"""Takes the installed plug-in through a deposit and a withdrawal, on a local chain."""

import asyncio
import os
import sys
import tempfile
from pathlib import Path
from typing import Any

from mcp import Client, StdioServerParameters

from sandbox.chain import LocalChain
from sandbox.world import start_sandbox

VENUE, SYMBOL = "thrift", "thUSD"


def deploy(chain: LocalChain) -> str:
    """Puts the vault on the chain, and returns its address."""
    return chain.deploy("ThriftPool", chain.addresses.usdc)


async def call(client: Client, tool: str, **arguments: object) -> Any:
    result = await client.call_tool(tool, arguments)
    if result.is_error:
        sys.exit(f"{tool}: {result.structured_content}")
    return result.structured_content


async def run(client: Client, chain: LocalChain, tool: str, amount: str) -> None:
    plan = await call(client, tool, chain=chain.chain_id, vault=SYMBOL, amount=amount)
    print(plan["summary"], *(each["message"] for each in plan["warnings"]), sep="\n  ")
    if plan["status"] == "halted":
        sys.exit("halted")
    # The local chain signs for its play account. A real owner signs on the page instead.
    calls = [{"from": chain.owner, "to": it["to"], "data": it["data"]} for it in plan["steps"]]
    hashes = [chain.rpc("eth_sendTransactionSync", each)["transactionHash"] for each in calls]
    report = await call(client, "report_hashes", plan_id=plan["plan_id"], hashes=hashes)
    print(f"  {report['status']}: {report['message']}")
    if report["status"] != "confirmed":
        sys.exit(1)


async def try_it(chain: LocalChain, variables: dict[str, str]) -> None:
    server = StdioServerParameters(command=sys.executable, args=["-m", "wetink"], env=variables)
    async with Client(server) as client:
        await run(client, chain, "prepare_deposit", "100")
        await run(client, chain, "prepare_withdraw", "40")
        await run(client, chain, "prepare_withdraw", "max")


with tempfile.TemporaryDirectory() as folder, start_sandbox(Path(folder), [31337]) as sandbox:
    chain, config = sandbox.chains[0], sandbox.config
    listed = f'{{venue = "{VENUE}", symbol = "{SYMBOL}", address = "{deploy(chain)}"}},'
    config.write_text(
        config.read_text("utf-8").replace("vaults = [", f"vaults = [{listed}"), "utf-8"
    )
    variables = {"WETINK_CONFIG": str(config), "WETINK_OWNER": chain.owner, "WETINK_VENUES": VENUE}
    # Settings of your own Wetink must not reach this one.
    inherited = {name: it for name, it in os.environ.items() if not name.startswith("WETINK_")}
    asyncio.run(try_it(chain, inherited | variables))
