"""How many requests the true state takes after a long sleep with a prompt open."""

import time
from contextlib import closing

from planner.chains.evm.abi.codec import checksum
from scripts.bench.rig import Figure, Rig
from tests.support.agent import in_process_agent
from tests.support.caller import send
from tests.support.proxy import Proxy
from tests.support.public_node import keep_state, limit_logs
from tests.support.stories import APPROVE, approve_ahead, codes
from tests.support.worlds import block_time

BLOCKS = 115_000
LOG_SPAN = 2_000
# What those blocks take on Base.
SECONDS = BLOCKS // 5
MOST_IF_UNSENT, MOST_IF_SENT = 10, 100
# anvil mines slowly, so the cases share one sleep. The last is sent at its very end.
CASES = [("sbUSD", None), ("sbVault", None), ("sbUSD", "early"), ("sbVault", "late")]
AT_ONCE = 2_500


async def measure(rig: Rig) -> list[Figure]:
    chain, at = rig.chain, rig.chain.addresses
    owners = [*map(checksum, chain.rpc("eth_accounts")[3:5]), chain.owner, chain.stranger]
    asked = []
    for number, ((vault, _), owner) in enumerate(zip(CASES, owners, strict=True)):
        chain.fund(owner)
        approve_ahead(chain, owner)
        chain.send(at.usdc, APPROVE, at.vault, 10**10, sender=owner)
        variables = {"WETINK_OWNER": owner, "WETINK_STATE_DIR": str(rig.folder / str(number))}
        async with in_process_agent(rig.environment | variables, {}) as agent:
            plan = await agent.deposit("100", vault=vault)
            asked.append((variables, plan, await (await agent.caller(plan)).open()))

    # Its storage grows with each block, and makes mining ten times slower.
    history = chain.rpc("eth_config")["current"]["systemContracts"]["HISTORY_STORAGE_ADDRESS"]
    chain.rpc("anvil_setCode", history, "0x")
    send(chain, asked[2][2]["transaction"])
    for mined in range(0, BLOCKS, AT_ONCE):
        if mined + AT_ONCE >= BLOCKS:
            send(chain, asked[3][2]["transaction"])
        chain.rpc("anvil_mine", hex(AT_ONCE), hex(0))
        chain.rpc("evm_increaseTime", SECONDS * AT_ONCE // BLOCKS)
    chain.rpc("evm_mine")

    return [
        await wake(rig, vault, sent, variables, plan)
        for (vault, sent), (variables, plan, _) in zip(CASES, asked, strict=True)
    ]


async def wake(rig: Rig, vault: str, sent: str | None, variables: dict, plan: dict) -> Figure:
    """A new process, so that every request counts, the first one's check of the chain too."""
    with closing(Proxy(rig.chain.rpc_url)) as node:
        keep_state(node, rig.chain)
        limit_logs(node, LOG_SPAN)
        variables = rig.environment | variables | {"WETINK_RPC_31337": node.url}
        async with in_process_agent(variables, {}) as agent:
            agent.clock.ahead = node.ahead = block_time(rig.chain) - time.time()
            while "chain_unreachable" in codes(report := await agent.status(plan)):
                assert len(node.seen) < 10 * MOST_IF_SENT, report
            requests = len(node.seen)
    # A call with no deadline can still be mined, so its request stays open.
    unsent = "expired" if vault == "sbUSD" else "awaiting_signature"
    most, true = (MOST_IF_SENT, "confirmed") if sent else (MOST_IF_UNSENT, unsent)
    call = "a call with a deadline" if vault == "sbUSD" else "a call with none"
    return Figure(
        f"Requests after {BLOCKS:,} blocks asleep: {call}, {f'sent {sent}' if sent else 'unsent'}",
        f"at most {most}",
        f"{requests}, and `{report['status']}`",
        requests <= most and report["status"] == true,
    )
