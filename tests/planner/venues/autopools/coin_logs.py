"""A node of a chain with EIP-7708, made from anvil's traces of who paid whom."""

from planner.chains.evm.abi.codec import address_topic
from planner.chains.evm.abi.erc20 import TRANSFER_TOPIC

SYSTEM = "0xfffffffffffffffffffffffffffffffffffffffe"
# The emitter of `eth_simulateV1`'s own traced transfers.
TRACED = "0x" + "ee" * 20


def coin_log(sender, receiver, wei):
    topics = [TRANSFER_TOPIC, address_topic(sender), address_topic(receiver)]
    return {"address": SYSTEM, "topics": topics, "data": f"0x{wei:064x}"}


def log_coin_transfers(proxy, chain, alter=lambda logs: logs):
    """`alter` may change the logs of each call and receipt."""

    def simulate(params):
        reply = proxy.forward("eth_simulateV1", [params[0] | {"traceTransfers": True}, *params[1:]])
        for call in (call for block in reply.body.get("result", ()) for call in block["calls"]):
            moved = [e | {"address": SYSTEM} if e["address"] == TRACED else e for e in call["logs"]]
            call["logs"] = alter(moved)
        return reply

    def receipt(params):
        found = chain.rpc("eth_getTransactionReceipt", *params)
        if found:
            trace = chain.rpc("debug_traceTransaction", *params, {"tracer": "callTracer"})
            logs = alter([*_transfers(trace), *found["logs"]])
            found["logs"] = [log | {"logIndex": hex(at)} for at, log in enumerate(logs)]
        return found

    proxy.overrides |= {"eth_simulateV1": simulate, "eth_getTransactionReceipt": receipt}


def _transfers(frame):
    if "error" in frame:
        return
    wei = int(frame.get("value", "0x0"), 16)
    if wei and frame["type"] == "CALL" and frame["from"] != frame["to"]:
        yield coin_log(frame["from"], frame["to"], wei)
    for inner in frame.get("calls", ()):
        yield from _transfers(inner)
