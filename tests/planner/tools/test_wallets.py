"""Several wallets stay linked, and `wallet` chooses among them."""

import gzip
import json
from decimal import Decimal
from pathlib import Path

import pytest
from eth_utils import to_checksum_address

from planner.store.wallets import MOST_WALLETS
from tests.planner.config.editing import edited_config
from tests.planner.venues.erc4626.test_capacity import illiquid
from tests.support.portfolio import sign
from tests.support.proxy import rpc_error
from tests.support.stories import APPROVE, codes
from tests.support.wallets import share, three_wallets
from tests.wetink.command import run

RELEASE = Path(__file__).parents[2] / "releases" / "0.1.0"


@pytest.fixture
async def agent(start_agent):
    return await start_agent(WETINK_OWNER="")


async def linked(agent):
    wallets = (await agent.call("wallet_status"))["wallets"]
    assert [each["default"] for each in wallets] == [True] + [False] * (len(wallets) - 1)
    return [(each["name"], each["address"]) for each in wallets]


def made_up(number):
    return to_checksum_address(f"0x{number + 0xABC:040x}")


async def test_three_wallets_give_each_and_the_total_that_the_chain_has(agent, chain):
    addresses = await three_wallets(agent, chain)
    found = await agent.call("get_positions")
    each = [found, *found["other_wallets"]]
    assert {it["wallet"]: it["address"] for it in each} == addresses
    assert found["address"] == chain.owner

    # Each had the same play money, and a deposit only moved USDC into the vault at $1.
    at, in_vaults = chain.addresses, {"main": "1000", "Phone": "250.5", "Family Safe": "4000"}
    for it in each:
        assert it["total"]["positions_usd"] == in_vaults[it["wallet"]]
        usdc = next(row for row in it["balances"] if row["symbol"] == "USDC")
        assert int(usdc["raw"]) == chain.balance(at.usdc, it["address"])
        shares = it["positions"][0]["wallet_shares"]
        assert int(shares["raw"]) == chain.balance(shares["token"], it["address"])
    total = found["all_wallets"]
    assert total["positions_usd"] == "5250.5"
    rows = [row for it in each for row in (*it["positions"], *it["balances"])]
    assert Decimal(total["usd"]) == sum(Decimal(row["usd"]) for row in rows)

    one = await agent.call("get_positions", wallet="PHONE")
    assert (one["total"], "all_wallets" in one) == (each[1]["total"], False)
    plans = (await agent.call("list_plans"))["plans"]
    assert [it["wallet"] for it in plans] == ["Family Safe", "Phone", "main"]

    # What needs doing in any wallet is found, and its advice acts on that wallet.
    chain.send(at.usdc, APPROVE, at.router, 75_000_000, sender=chain.stranger)
    checkup = await agent.call("checkup")
    assert checkup["all_wallets"]["positions_usd"] == "5250.5"
    assert [it["needs_attention"] for it in checkup["wallets"]] == [False, True, False]
    [item] = [it for it in checkup["items"] if it["code"] == "leftover_allowance"]
    plan = await agent.call(item["next_action"]["tool"], **item["next_action"]["arguments"])
    assert (item["wallet"], plan["wallet"], plan["owner"]) == ("Phone", "Phone", chain.stranger)


async def test_a_wallet_that_cannot_be_read_leaves_the_total_unknown(start_agent, chain, new_proxy):
    proxy = new_proxy()
    agent = await start_agent(WETINK_OWNER="", WETINK_RPC_31337=proxy.url)
    await share(agent, chain.owner)
    await share(agent, chain.stranger, name="Phone")

    def call(params):
        if chain.stranger[2:].lower() in json.dumps(params).lower():
            return rpc_error(-32000, "header not found")
        return proxy.forward("eth_call", params)

    proxy.overrides["eth_call"] = call
    found = await agent.call("get_positions")
    total = found["all_wallets"]
    assert (total["usd"], total["complete"]) == (None, False)
    assert total["at_least_usd"] == found["total"]["usd"]
    assert found["other_wallets"][0]["gaps"]


async def test_wallet_is_never_a_free_address(agent, chain):
    await share(agent, chain.owner, name="Ledger")
    for typed in (chain.stranger, "ledgr", "vitalik.eth"):
        refusal = await agent.refused("prepare_claim", chain=31337, wallet=typed)
        assert (refusal["code"], '"Ledger"' in refusal["hint"]) == ("unknown_wallet", True)
    assert (await agent.deposit(wallet=chain.owner.lower()))["wallet"] == "Ledger"
    both = await agent.refused("get_positions", wallet="Ledger", address=chain.stranger)
    assert both["code"] == "invalid_argument"
    for name in (chain.stranger, "mum.eth", "<b>"):
        assert (await agent.refused("wallet_connect", name=name))["code"] == "invalid_label"


async def test_a_name_adds_a_wallet_and_no_name_replaces_the_default(agent):
    a, b, c, d = map(made_up, range(4))
    await share(agent, a)
    waiting = await agent.call("wallet_connect")
    assert (await share(agent, b, name="Phone"))["wallet"] == "Phone"
    assert await linked(agent) == [("main", a), ("Phone", b)]
    # A link for the default wallet is not answered by one for another name.
    answer = await agent.call("wallet_await_connection", nonce=waiting["nonce"], wait_seconds=0)
    assert answer["outcome"] == "pending"

    await share(agent, c)
    assert await linked(agent) == [("main", c), ("Phone", b)]
    await share(agent, d, name="PHONE")
    await share(agent, c, name="Ledger")
    assert await linked(agent) == [("Ledger", c), ("PHONE", d)]
    await share(agent, d)
    assert await linked(agent) == [("PHONE", d), ("Ledger", c)]

    connections = agent.tool_context.context.connections
    for number in range(MOST_WALLETS - 2):
        await connections.link(made_up(10 + number), f"Spare {number}")
    with pytest.raises(Exception, match="the most that Wetink keeps"):
        await connections.link(a, "One more")
    assert len(await linked(agent)) == MOST_WALLETS


async def test_one_budget_and_one_exposure_cover_all(start_agent, chain, world, tmp_path):
    table = '[policy]\ndaily_budget_usd = "1000"\nvault_exposure_usd = "800"'
    config = edited_config(world, tmp_path, append=table)
    agent = await start_agent(WETINK_OWNER="", WETINK_CONFIG=config)
    chain.fund(chain.stranger)
    await share(agent, chain.owner)
    await share(agent, chain.stranger, name="Phone")
    await sign(agent, chain, await agent.deposit("700"))

    halted = await agent.deposit("400", vault="sbVault", wallet="Phone")
    assert "policy_daily_budget" in codes(halted)
    halted = await agent.deposit("200", wallet="Phone")
    assert "policy_vault_exposure" in codes(halted)
    assert (await agent.call("policy_status"))["exposure"]["vaults"][0]["usd"].startswith("699.99")


async def test_a_smaller_request_stays_with_its_wallet(agent, chain):
    await share(agent, chain.stranger)
    await share(agent, chain.owner, name="Ledger")
    halted = await agent.withdraw(vault=illiquid(chain), amount="max", wallet="ledger")
    instead = halted["next_action"]
    plan = await agent.call(instead["tool"], **instead["arguments"])
    assert (plan["status"], plan["owner"]) == ("prepared", chain.owner)


async def test_a_store_from_the_first_release_has_its_owner_as_the_default(
    start_agent, chain, tmp_path
):
    file = tmp_path / "released.db"
    file.write_bytes(gzip.decompress((RELEASE / "wetink.db.gz").read_bytes()))
    owner = json.loads((RELEASE / "contents.json").read_text())["owner"]
    agent = await start_agent(WETINK_OWNER="", WETINK_DATABASE_URL=f"sqlite:///{file}")
    assert await linked(agent) == [("main", owner)]
    await share(agent, made_up(0), name="Phone")
    assert await linked(agent) == [("main", owner), ("Phone", made_up(0))]


async def test_the_commands_link_list_choose_and_remove(agent, environment):
    async def wetink(*arguments):
        return await run(*arguments, environment=environment | {"WETINK_OWNER": ""})

    a, b = made_up(0), made_up(1)
    await share(agent, a)
    assert (await wetink("connect", b, "--name", "Phone"))[1] == f'Linked {b} as "Phone"\n'
    assert (await wetink("wallets", "default", "phone"))[0] == 0
    listed = (await wetink("wallets"))[1].splitlines()
    assert [line.split() for line in listed[1:]] == [["Phone", b, "default"], ["main", a]]
    status, _, errors = await wetink("wallets", "remove", "Phone")
    assert (status, "Make another one the default" in errors) == (1, True)
    assert (await wetink("wallets", "remove", "main"))[0] == 0
    assert await linked(agent) == [("Phone", b)]


@pytest.mark.parametrize(("waiting", "used"), [({}, {"name": "Main"}), ({"name": "Main"}, {})])
async def test_linking_main_uses_up_each_link_that_would_replace_it(agent, waiting, used):
    await share(agent, made_up(0), name="Ledger")
    link = await agent.call("wallet_connect", **waiting)
    await share(agent, made_up(1), **used)
    answer = await agent.call("wallet_await_connection", nonce=link["nonce"], wait_seconds=0)
    assert answer["outcome"] == "connected"
