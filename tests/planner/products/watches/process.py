"""A Wetink process whose clock a file sets: python -m tests.planner.products.watches.process FILE.

It prints a line after each round, with the offset that the round began under.
"""

import asyncio
import sys
import time
from pathlib import Path

from planner.config.settings import load_settings
from planner.tools import watcher
from wetink.process import running


async def main(offset):
    def clock():
        return time.time() + float(offset())

    watcher.ROUND_SECONDS = 3600
    async with running(load_settings(), clock) as tool_context:
        own, told = watcher.Watcher(tool_context, "serve"), None
        while True:
            began = offset()
            await own.round()
            if began != told:
                sys.stdout.write(f"{(told := began)}\n")
                sys.stdout.flush()
            await asyncio.sleep(0.02)


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1]).read_text))
