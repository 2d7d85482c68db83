"""list_vaults, get_positions and tx_status."""

from sandbox.chain import PLAY_DAI, PLAY_USDC, PLAY_WETH
from tests.planner.config.editing import edited_config, with_vault
from tests.planner.venues.autopools.envelopes import hold_shares, raw, sign
from tests.support.caller import send


async def test_list_vaults(agent, chain):
    at = chain.addresses
    chain.send(at.usd_pool, "setPaused(bool)", True)
    result = await agent.call("list_vaults")
    eth, plain, usd = result["vaults"]
    assert (eth["symbol"], eth["status"], plain["symbol"]) == ("sbETH", "open", "sbVault")
    assert (usd["address"], usd["asset"], usd["status"]) == (at.usd_pool, "USDC", "paused")
    assert usd["total_assets"] == {
        "raw": "1043700000000",
        "decimal": "1043700",
        "symbol": "USDC",
        "token": at.usdc,
    }
    price = chain.call(at.usd_pool, "convertToAssets(uint256)", 10**18)
    assert usd["share_price"]["raw"] == str(price)

    for asset in (" usdc", at.usdc.lower(), f"sandbox:{at.usdc}"):
        filtered = await agent.call("list_vaults", chain="sandbox", asset=asset)
        assert filtered["vaults"] == [plain, usd]
    assert "USDC, WETH" in (await agent.refused("list_vaults", asset="DAI"))["hint"]


async def test_positions_count_wallet_and_staked_shares(agent, chain, owner):
    assert (await agent.call("get_positions"))["positions"] == []
    wallet = hold_shares(chain, 300 * 10**6)
    plan = await agent.deposit("1000")
    await sign(agent, chain, plan)

    result = await agent.call("get_positions")
    (position,) = result["positions"]
    staked = raw(plan, "receive")
    value = chain.call(chain.addresses.usd_pool, "convertToAssets(uint256)", wallet + staked)
    figures = [int(position[key]["raw"]) for key in ("wallet_shares", "staked_shares", "value")]
    assert (result["address"], figures, result["gaps"]) == (owner, [wallet, staked, value], [])
    assert {each["symbol"]: int(each["raw"]) for each in result["balances"]} == {
        "USDC": PLAY_USDC - 1300 * 10**6,
        "WETH": PLAY_WETH,
        "DAI": PLAY_DAI,
        "USDC.e": 0,
        "ETH": int(chain.rpc("eth_getBalance", owner, "latest"), 16),
    }
    other = await agent.call("get_positions", address=f"sandbox:{chain.stranger}")
    assert (other["address"], other["positions"]) == (chain.stranger, [])


async def test_what_cannot_be_read_is_a_named_gap(start_agent, world, chain, tmp_path):
    hold_shares(chain, 300 * 10**6)
    config = edited_config(world, tmp_path, with_vault("ghost", chain.stranger))
    agent = await start_agent(WETINK_CONFIG=config, WETINK_CHAINS="sandbox,base")
    for tool, key, count in [("get_positions", "positions", 1), ("list_vaults", "vaults", 3)]:
        result = await agent.call(tool)
        assert len(result[key]) == count
        gaps = {(gap["chain_id"], gap["vault"]): gap["reason"] for gap in result["gaps"]}
        assert set(gaps) - {(31337, chain.addresses.vault)} == {
            (8453, None),
            (31337, chain.stranger),
        }
        assert "No Base node answered" in gaps[8453, None]
        assert (await agent.refused(tool, chain="base"))["code"] == "rpc_unavailable"


async def test_tx_status(agent, chain, owner):
    async def status(tx_hash):
        return await agent.call("tx_status", chain=31337, hash=tx_hash)

    assert (await status("0x" + "12" * 32))["status"] == "unknown"
    reverting = send(chain, {"from": owner, "to": chain.addresses.usdc, "data": "0x12"})
    assert (await status(reverting))["status"] == "reverted"

    plan = await agent.deposit()
    deposit = (await sign(agent, chain, plan))[-1]
    result = await status(f"http://127.0.0.1/tx/{deposit}")
    receipt = chain.rpc("eth_getTransactionReceipt", deposit)
    fee = int(receipt["gasUsed"], 16) * int(receipt["effectiveGasPrice"], 16)
    assert (result["status"], result["sender"], result["final"]) == ("succeeded", owner, False)
    assert (result["plan_ids"], result["gas_paid"]["raw"]) == ([plan["plan_id"]], str(fee))
    chain.rpc("anvil_mine", hex(65))
    assert (await status(deposit))["final"]

    chain.rpc("evm_setAutomine", False)
    waiting = await status(send(chain, {"from": owner, "to": owner}))
    assert (waiting["status"], waiting["gas_paid"]) == ("pending", None)
