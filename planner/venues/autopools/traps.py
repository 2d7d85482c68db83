"""The Autopool contracts that no config names, at which a payment would be lost."""

from planner.chains.evm.abi.codec import checksum
from planner.chains.evm.rpc.multicall import Read
from planner.chains.evm.rpc.node import Node
from planner.chains.evm.rpc.speculative_reads import ReadSet, SpeculativeReads
from planner.context import Context
from planner.core.intent import Intent
from planner.policy.receivers import lost_at
from planner.values import ZERO_ADDRESS
from planner.venues.autopools import abi
from planner.venues.autopools.layout import REGISTRY_SETTING, registry


async def trap(_context: Context, node: Node, intent: Intent) -> str | None:
    address = intent.receiver
    if REGISTRY_SETTING not in node.chain.contracts:
        return None
    look, _ = await SpeculativeReads().read(node, ZERO_ADDRESS, lambda look: _names(look, address))
    name = _names(look, address).get(address)
    return lost_at(name) if name else None


def _names(look: ReadSet, address: str) -> dict[str, str]:
    router, pools = (look(Read(registry(look), each)) for each in (abi.ROUTER, abi.POOL_REGISTRY))
    listed = [each.address for each in look.chain.vaults if each.venue == "autopools"]
    rewarders = [it for pool in listed if (it := look(Read(pool, abi.REWARDER)))]
    # One that was replaced, or whose pool is not listed, is known by what it stakes.
    staked = look(Read(address, abi.STAKING_TOKEN))
    if staked and (staked in listed or (pools and look(Read(pools, abi.IS_VAULT, (staked,))))):
        rewarders.append(address)
    extra = [checksum(it) for main in rewarders for it in look(Read(main, abi.EXTRA_REWARDS)) or ()]
    names = dict.fromkeys([*rewarders, *extra], "an Autopool's rewarder contract")
    if pools and look(Read(pools, abi.IS_VAULT, (address,))):
        names[address] = "an Autopool's own contract"
    return names | {router: "the Autopool router", pools: "the Autopool registry"}
