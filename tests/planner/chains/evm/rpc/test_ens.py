import subprocess
import sys

RESOLVE_A_NAME = """
import asyncio, sys
from planner.chains.evm.rpc.ens import resolve_name
from planner.errors import WetinkError

class EmptyEthereum:
    async def call(self, *_):
        return b""

limit = sys.getrecursionlimit()
try:
    asyncio.run(resolve_name(EmptyEthereum(), "Caf\\u00e9.eth"))
except WetinkError as error:
    print(error.code, "eth_account" in sys.modules, sys.getrecursionlimit() - limit)
"""


def test_resolving_a_name_loads_no_signer_and_keeps_the_recursion_limit():
    printed = subprocess.check_output([sys.executable, "-c", RESOLVE_A_NAME], text=True)
    assert printed.split() == ["unknown_name", "False", "0"]
