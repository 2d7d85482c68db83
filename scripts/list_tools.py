"""Writes the tool list that the stdio server gives before it has loaded the tools themselves."""

import asyncio
import json
import tempfile
from pathlib import Path
from typing import Any

from planner import registry
from planner.config.settings import load_settings
from planner.tools.lazy_server import LISTING
from planner.tools.server import build_server
from wetink.process import running


async def offered(mode: str, venues: tuple[str, ...]) -> dict[str, dict[str, Any]]:
    with tempfile.TemporaryDirectory() as folder:
        config = Path(folder) / "config.toml"
        needed = {it.family for it in registry.built_in() if it.name in venues} - {registry.EVM}
        tables = "".join(f"\n[chain.{family}]" for family in needed)
        config.write_text(f'port = 0\nstate_dir = "state"{tables}')
        variables = {"CONFIG": str(config), "MODE": mode, "VENUES": ",".join(venues)}
        settings = load_settings({f"WETINK_{name}": value for name, value in variables.items()})
        async with running(settings) as tool_context:
            tools = await build_server(tool_context).list_tools()
    return {tool.name: tool.model_dump(mode="json", exclude_none=True) for tool in tools}


async def listing() -> str:
    """One line for each tool, with what must be switched on for it to be offered."""
    opt_in = tuple(registry.opt_in_names())
    without = {"write": await offered("read", opt_in)}
    for venue in opt_in:
        without[venue] = await offered("write", tuple(set(opt_in) - {venue}))
    entries = [
        {"needs": [switch for switch, left in without.items() if name not in left], "tool": tool}
        for name, tool in (await offered("write", opt_in)).items()
    ]
    tools = ",\n".join(json.dumps(each, separators=(",", ":")) for each in entries)
    return f'{{"venues":{json.dumps(registry.BUILT_IN)},"tools":[\n{tools}\n]}}\n'


if __name__ == "__main__":
    Path(str(LISTING)).write_text(asyncio.run(listing()), "utf-8", newline="\n")
