"""Arguments as they arrive from a real client, after JSON and the SDK have had their turn."""

from ens.constants import UNIVERSAL_RESOLVER_ADDR
from ens.utils import dns_encode_name, raw_name_to_hash
from eth_abi import abi

from planner.values import ZERO_ADDRESS
from sandbox.chain import PLAY_USDC
from tests.planner.venues.autopools.envelopes import effect, hold_shares, levels, raw, sign
from tests.support.proxy import rpc_error

DEPOSIT = {"chain": 31337, "vault": "sbUSD", "amount": "100"}


async def test_ordinary_spellings_give_the_clean_plan(agent, chain):
    at = chain.addresses
    clean = await agent.deposit("1250.5")
    for changes in (
        {"amount": 1250.5},
        {"amount": "1,250.50 usdc"},
        {"chain": "31337", "vault": " SBUSD "},
        {"chain": "0x7a69", "vault": at.usd_pool.lower()},
        {"chain": "sandbox", "vault": f"sandbox:{at.usd_pool}", "token": "usdc"},
        {"token": at.usdc.lower(), "stake": "true", "slippage_bps": "50"},
        {"token": None, "stake": None, "slippage_bps": None},
        {"token": "", "stake": "", "slippage_bps": " "},
    ):
        plan = await agent.deposit(**{"amount": "1250.5"} | changes)
        assert (plan["summary"], plan["effects"]) == (clean["summary"], clean["effects"]), changes

    for typed, spent in [(100, 10**8), ("ALL", PLAY_USDC), ("50%", PLAY_USDC // 2)]:
        assert raw(await agent.deposit(typed), "spend") == spent
    # Through a float, the last digit would be lost.
    assert raw(await agent.deposit("1.000000000000000001", vault="sbETH"), "spend") == 10**18 + 1


async def test_refusals_are_coded_name_their_cause_and_store_nothing(agent, chain):
    for changes, code, cause in (
        ({"amount": True}, "invalid_argument", "amount"),
        ({"amount": None}, "invalid_argument", "amount"),
        ({"amount": [100]}, "invalid_argument", "amount"),
        ({"amount": ""}, "invalid_amount", "not a number"),
        ({"amount": "NaN"}, "invalid_amount", "not a number"),
        ({"amount": "1e400"}, "invalid_amount", "exponent"),
        ({"amount": "9" * 5000}, "invalid_amount", "refused"),
        ({"amount": "[" * 5000}, "invalid_amount", "refused"),
        ({"amount": 12345678901234567}, "invalid_amount", "15 digits"),
        ({"amount": "1,250"}, "invalid_amount", "comma"),
        ({"chain": True}, "invalid_argument", "chain"),
        ({"chain": "base"}, "unknown_chain", "switched off"),
        ({"vault": "sbUDS"}, "unknown_vault", "sbUDS"),
        ({"amount": "$100"}, "invalid_amount", "currency sign"),
        ({"amount": "100 €"}, "invalid_amount", "currency sign"),
        ({"token": chain.addresses.usd_pool}, "token_not_supported", "cannot take or pay sbUSD"),
        ({"vault": "sbVault", "stake": True}, "staking_unavailable", "cannot be staked"),
        ({"slippage_bps": True}, "invalid_argument", "slippage_bps"),
        ({"slippage_bps": 0.5}, "invalid_slippage", "50 is 0.5%"),
        ({"slippage_bps": "1%"}, "invalid_slippage", "50 is 0.5%"),
        ({"stake": "maybe"}, "invalid_argument", "stake"),
        ({"slipage_bps": 10}, "unknown_argument", "slipage_bps"),
        ({"owner": ZERO_ADDRESS}, "unknown_argument", "owner"),
    ):
        refusal = await agent.refused("prepare_deposit", **DEPOSIT | changes)
        assert (refusal["code"], cause in refusal["message"]) == (code, True), refusal

    missing = await agent.refused("prepare_deposit", chain=31337, vault="sbUSD")
    assert missing["message"] == "prepare_deposit needs the argument amount."
    for sizes in ({}, {"amount": "", "shares": None}, {"amount": "1", "shares": "1"}):
        refusal = await agent.refused("prepare_withdraw", chain=31337, vault="sbUSD", **sizes)
        assert "either amount or shares" in refusal["message"]
        assert ("not both" in refusal["message"]) == (sizes.get("amount") == "1")
    for tool in ("prepare_deposit", "prepare_withdraw"):
        refusal = await agent.refused(tool, chain=31337, vault="sbETH", amount="1 ETH")
        assert 'token: "ETH"' in refusal["hint"]
    assert (await agent.refused("prepare_loan"))["code"] == "unknown_tool"
    assert (await agent.call("list_plans"))["plans"] == []


async def test_an_ens_name_is_resolved_once_and_shown(start_agent, new_proxy, chain):
    records = {"friend.eth": chain.stranger, "blank.eth": ZERO_ADDRESS}

    keys = {(dns_encode_name(name), raw_name_to_hash(name)): name for name in records}

    def universal_resolver(params):
        assert params[0]["to"] == UNIVERSAL_RESOLVER_ADDR
        encoded, question = abi.decode(["bytes", "bytes"], bytes.fromhex(params[0]["data"][10:]))
        if name := keys.get((encoded, question[4:])):
            answer = [abi.encode(["address"], [records[name]]), ZERO_ADDRESS]
            return "0x" + abi.encode(["bytes", "address"], answer).hex()
        return rpc_error(3, "execution reverted")

    ethereum = new_proxy()
    ethereum.overrides = {"eth_chainId": lambda _: "0x1", "eth_call": universal_resolver}
    agent = await start_agent(WETINK_RPC_1=ethereum.url)
    hold_shares(chain, 1000 * 10**6)

    plan = await agent.withdraw(amount="10", receiver=" Friend.ETH ")
    assert levels(plan) == {"receiver_not_owner": "review"}
    assert f"{chain.stranger} (friend.eth)" in plan["summary"]
    assert effect(plan, "receive")["party_name"] == "friend.eth"
    assert (await agent.call("get_positions", address="friend.eth"))["address"] == chain.stranger

    records["friend.eth"] = chain.deployer
    await sign(agent, chain, plan)
    assert chain.balance(chain.addresses.usdc, chain.stranger) == PLAY_USDC + 10 * 10**6

    for name, code in [
        ("blank.eth", "unknown_name"),
        ("nobody.eth", "unknown_name"),
        ("no body.eth", "invalid_address"),
        ("x" * 300 + ".eth", "invalid_address"),
        (f"base:{chain.stranger}", "wrong_chain_prefix"),
    ]:
        refusal = await agent.refused("prepare_withdraw", **DEPOSIT, receiver=name)
        assert refusal["code"] == code, name


async def test_the_argument_that_gemini_cli_adds_is_ignored(agent):
    assert await agent.call("list_plans", wait_for_previous=True) == await agent.call("list_plans")
