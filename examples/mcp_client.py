"""Deposit into a vault through Wetink: python examples/mcp_client.py CHAIN VAULT AMOUNT"""

import asyncio
import os
import sys
from typing import Any

from mcp import Client, StdioServerParameters


class ToolError(Exception):
    pass


async def call(wetink: Client, tool: str, **arguments: str) -> dict[str, Any]:
    """Returns the tool's result. A tool that waits is called again until it has an outcome."""
    while True:
        reply = await wetink.call_tool(tool, arguments)
        result: dict[str, Any] = reply.structured_content
        if reply.is_error:
            raise ToolError(f"{result['code']}: {result['message']} {result['hint']}")
        if result.get("outcome") != "pending":
            return result


async def deposit(wetink: Client, chain: str, vault: str, amount: str) -> bool:
    status = await call(wetink, "wallet_status")
    if status["owner"] is None:
        print("Share your address at", status["url"], flush=True)
        await call(wetink, "wallet_await_connection", nonce=status["nonce"])

    plan = await call(wetink, "prepare_deposit", chain=chain, vault=vault, amount=amount)
    print(plan["summary"])
    for warning in plan["warnings"]:
        print(f"{warning['level']}: {warning['message']}")
    if plan["status"] == "halted":
        return False

    print("Sign at", plan["url"], flush=True)
    report = await call(wetink, "await_signature", plan_id=plan["plan_id"])
    print(report["message"])
    return bool(report["status"] == "confirmed")


async def main(chain: str, vault: str, amount: str) -> bool:
    # The SDK passes on only a few variables by itself, and Wetink's settings are not among them.
    variables = {**os.environ, "WETINK_MODE": "write"}
    server = StdioServerParameters(
        command=sys.executable, args=["-P", "-m", "wetink"], env=variables
    )
    async with Client(server) as wetink:
        try:
            return await deposit(wetink, chain, vault, amount)
        except ToolError as error:
            print(error, file=sys.stderr)
            return False


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    sys.exit(0 if asyncio.run(main(*sys.argv[1:])) else 1)
