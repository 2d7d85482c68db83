"""Fitting a running sandbox for tests: on loopback only, and the same for each test."""

import time
from contextlib import contextmanager
from typing import get_args

from planner import registry
from planner.config.builtin import builtin_chains
from planner.config.catalog import ServiceName

# The others are off until a test switches them on, and their tables then point at loopback.
EVM_CHAINS = [key for key in builtin_chains() if not registry.family_of_chain(int(key)).chain_id]


def keep_services_on_loopback(sandbox):
    """The built-in chains name public APIs, and no variable overrides those."""
    urls = "".join(
        f'{name} = "{sandbox.services.url(name, 31337)}"\n' for name in get_args(ServiceName)
    )
    tables = "".join(f"[chain.{chain_id}.services]\n{urls}" for chain_id in EVM_CHAINS)
    text = sandbox.config.read_text("utf-8")
    first = f"[chain.{sandbox.chains[0].chain_id}]"
    sandbox.config.write_text(text.replace(first, tables + first), "utf-8")


def variables_for(sandbox, folder):
    """Wetink's variables. Every built-in chain points at loopback, where it is the wrong chain."""
    return {
        "WETINK_CONFIG": str(sandbox.config),
        "WETINK_STATE_DIR": str(folder / "state"),
        "WETINK_DESKTOP_NOTICES": "off",
        "WETINK_OWNER": sandbox.owner,
        **{f"WETINK_RPC_{chain_id}": sandbox.chains[0].rpc_url for chain_id in EVM_CHAINS},
    }


@contextmanager
def restored(chain):
    height, snapshot = chain.rpc("eth_blockNumber"), chain.rpc("evm_snapshot")
    # Going back to a snapshot turns anvil's clock back too.
    chain.rpc("evm_setTime", max(int(time.time()), block_time(chain)))
    # Or in a long run the last block would come to look like a stuck node's.
    chain.rpc("evm_mine")
    yield chain
    # A block that is being mined during the revert lands after it, and leaves a gap in the chain.
    chain.rpc("evm_setAutomine", False)
    chain.rpc("anvil_dropAllTransactions")
    chain.rpc("evm_mine")
    assert chain.rpc("evm_revert", snapshot)
    chain.rpc("evm_setAutomine", True)
    assert chain.rpc("eth_blockNumber") == height


def block_time(chain):
    return int(chain.rpc("eth_getBlockByNumber", "latest", False)["timestamp"], 16)
