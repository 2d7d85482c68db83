"""Arbitrum's two block numbers, and the OP stack's fee for data."""

import pytest

from planner.chains.evm.rpc.fees import L1_FEE_UPPER_BOUND, gas_limit
from planner.chains.evm.rpc.multicall import ARB_BLOCK_NUMBER, ARB_SYS
from planner.config.builtin import builtin_chains
from planner.values import Call
from sandbox.chain import MULTICALL3
from tests.planner.config.editing import edited_config
from tests.planner.venues.autopools.envelopes import raw, sign
from tests.support.proxy import rpc_error

NUMBER, CHAINID, PUSH1, PUSH32 = 0x43, 0x46, 0x60, 0x7F
# PUSH0 MSTORE PUSH1 32 PUSH0 RETURN
RETURN_TOP_OF_STACK = "5f5260205ff3"
# PUSH1 4 CALLDATALOAD PUSH2 1000 MUL
THOUSAND_TIMES_ARGUMENT = "6004356103e802"


def misreport_block_number(chain):
    """Makes `block.number` inside Multicall3 a figure that is not this chain's height."""
    code, position = bytearray.fromhex(chain.rpc("eth_getCode", MULTICALL3, "latest")[2:]), 0
    while position < len(code):
        opcode = code[position]
        code[position] = CHAINID if opcode == NUMBER else opcode
        position += 1 + (opcode - PUSH1 + 1 if PUSH1 <= opcode <= PUSH32 else 0)
    chain.rpc("anvil_setCode", MULTICALL3, "0x" + code.hex())


async def test_on_arbitrum_the_height_comes_from_arbsys(start_agent, world, chain, tmp_path):
    assert (int(ARB_SYS, 16), ARB_BLOCK_NUMBER.selector.hex()) == (0x64, "a3b1b31d")
    assert builtin_chains()["42161"]["arbitrum"]
    misreport_block_number(chain)
    chain.rpc("anvil_setCode", ARB_SYS, f"0x{NUMBER:x}{RETURN_TOP_OF_STACK}")
    unaware = await start_agent(WETINK_STATE_DIR=str(tmp_path / "unaware"))
    assert (await unaware.deposit())["simulation"]["status"] == "skipped"

    config = edited_config(world, tmp_path, append="arbitrum = true")
    agent = await start_agent(WETINK_CONFIG=config)
    plan = await agent.deposit()
    assert (plan["simulation"]["status"], plan["warnings"]) == ("passed", [])
    await sign(agent, chain, plan)
    assert chain.balance(chain.addresses.usd_rewarder, chain.owner) == raw(plan, "receive")


async def test_the_fee_includes_data_or_is_unknown(start_agent, new_proxy, world, chain, tmp_path):
    assert L1_FEE_UPPER_BOUND.selector.hex() == "f1c7a58b"
    oracle, proxy = builtin_chains()["8453"]["contracts"]["l1_fee_oracle"], new_proxy()
    config = edited_config(
        world, tmp_path, {"contracts = {": f'contracts = {{l1_fee_oracle = "{oracle}", '}
    )
    agent = await start_agent(WETINK_CONFIG=config, WETINK_RPC_31337=proxy.url)
    assert (await agent.deposit())["network_fee"] is None

    chain.rpc("anvil_setCode", oracle, f"0x{THOUSAND_TIMES_ARGUMENT}{RETURN_TOP_OF_STACK}")
    proxy.overrides["eth_gasPrice"] = lambda _: hex(10**9)
    plan = await agent.deposit()
    gas, data_fee = divmod(int(plan["network_fee"]["raw"]), 10**9)
    calldata = sum(len(step["data"]) // 2 for step in plan["steps"])
    assert 100_000 < gas < 1_000_000
    assert calldata < data_fee // 1000 < calldata + 200

    proxy.overrides["eth_gasPrice"] = lambda _: rpc_error(-32000, "busy")
    assert (await agent.deposit())["network_fee"] is None


@pytest.mark.parametrize(
    ("estimate", "limit"),
    [(400_000, 1_500_000), (16_000_000, 16_777_216), (20_000_000, 26_000_000)],
)
async def test_ethereums_gas_cap_never_cuts_below_a_rollups_estimate(
    start_agent, new_proxy, estimate, limit
):
    proxy = new_proxy()
    proxy.overrides["eth_estimateGas"] = lambda _: hex(estimate)
    node = (await start_agent(WETINK_RPC_31337=proxy.url)).tool_context.context.node(31337)
    assert await gas_limit(node, MULTICALL3, Call(to=MULTICALL3, data="0x00")) == limit
