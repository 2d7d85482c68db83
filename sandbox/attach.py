"""How to point your own agent at a running sandbox."""

import json
import shlex
from collections.abc import Sequence

from sandbox.world import Sandbox


def how_to_attach(world: Sandbox, server_command: Sequence[str]) -> str:
    command, *arguments = server_command
    server = {"command": command, "args": arguments, "env": {"WETINK_CONFIG": str(world.config)}}
    claude_code = ["claude", "mcp", "add", "wetink-sandbox", "-e", f"WETINK_CONFIG={world.config}"]
    chains = "\n".join(f"  {c.name} (chain {c.chain_id}) at {c.rpc_url}" for c in world.chains)
    if world.pnl:
        chains += f"\n  Solana sandbox at {world.pnl.chain.rpc_url}, with a few ideas on PNL"
    venues = "autopools,erc4626,cctp,uniswap,polymarket" + (",pnl" if world.pnl else "")
    return f"""\
The sandbox is running. Ctrl-C stops it and forgets everything.

{chains}
  The demo wallet's account, {world.owner}, holds play money.

Attach Claude Code:

  {shlex.join([*claude_code, "--", *server_command])}

Or any other MCP client:

  {json.dumps({"mcpServers": {"wetink-sandbox": server}})}

Then ask: "Deposit 250 USDC into sbUSD on the Sandbox chain."
On each page that the agent links to, the "Demo wallet" is built in: no extension is needed.
For play prediction markets too, also set WETINK_VENUES={venues}.
"""
