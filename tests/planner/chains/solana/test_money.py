"""Solana's money in limits, positions, pages and exports."""

from base64 import b64decode
from decimal import Decimal
from pathlib import Path

import pytest

from planner.chains.solana import CHAIN_ID
from planner.products.earnings.account import read_accounts
from planner.products.earnings.statement import statement
from planner.toolkit.export import spreadsheet_row
from sandbox.solana.chain import SOL
from tests.support.solana import SolanaWallet
from tests.support.stories import codes

SOURCE = "SOL is priced by DefiLlama."


@pytest.fixture
def start(start_agent, environment, solana_wallet):
    """A Wetink whose store has the Solana wallet, under the given limits."""

    async def start(policy="", **variables):
        if policy:
            edit_config(environment, f"[policy]\n{policy}\n[chain.solana]")
        agent = await start_agent(WETINK_OWNER="", **variables)
        await link(agent, solana_wallet.address)
        return agent

    return start


@pytest.fixture
def friend(solana):
    return SolanaWallet(solana, 2).address


def edit_config(environment, heading):
    config = Path(environment["WETINK_CONFIG"])
    config.write_text(config.read_text().replace("[chain.solana]", heading))


async def link(agent, address, name=None):
    await agent.tool_context.context.connections.link(address, name)


async def send(agent, receiver, amount, token="SOL"):
    arguments = {"chain": "solana", "token": token, "amount": amount, "receiver": receiver}
    return await agent.call("prepare_send", **arguments)


async def sign(agent, wallet, plan):
    caller = await agent.caller(plan)
    opened = await caller.open()
    await caller.answer(opened, hash=wallet.send(b64decode(opened["request"]["transaction"])))
    assert (await agent.outcome(plan))["status"] == "confirmed"


def halt(plan):
    assert plan["status"] == "halted"
    return plan["warnings"][0]["code"], plan["warnings"][0]["message"]


def balances(held):
    return {each["symbol"]: (each["decimal"], each["usd"]) for each in held["balances"]}


async def console_of(agent, plan):
    caller = await agent.caller(plan)

    async def ask(route, **body):
        url, headers = f"{caller.origin}/api/console/{route}", {"origin": caller.origin}
        response = await agent.http.post(url, json=body, headers=headers)
        assert response.status_code == 200, response.text
        return response.json()

    key = (await ask("enter", token=caller.token))["key"]
    return lambda route, **body: ask(route, key=key, **body)


async def test_sol_and_usdc_draw_on_one_cap_and_budget(start, solana, solana_wallet, friend):
    agent = await start("plan_cap_usd = 300\ndaily_budget_usd = 500")
    # One lamport over is over, though it is worth less than the smallest unit of a dollar.
    code, message = halt(await send(agent, friend, "2.000000001"))
    assert (code, message.endswith(SOURCE)) == ("policy_plan_cap", True)
    code, message = halt(await send(agent, friend, "300.01", "USDC"))
    assert (code, SOURCE in message) == ("policy_plan_cap", False)

    await sign(agent, solana_wallet, await send(agent, friend, "2"))
    await sign(agent, solana_wallet, await send(agent, friend, "150", "USDC"))
    assert (solana.balance(friend), solana.token_balance(friend)) == (2 * SOL, 150 * 10**6)
    status = await agent.call("policy_status")
    assert (status["budget"]["spent_usd"], status["budget"]["left_usd"]) == ("450", "50")
    assert "1 SOL counts as $150, by DefiLlama's price." in status["summary"]
    for amount, token in (("0.34", "SOL"), ("51", "USDC")):
        assert halt(await send(agent, friend, amount, token))[0] == "policy_daily_budget"


async def test_without_a_sound_price_sol_halts_under_a_cap(start, chain, solana, friend):
    agent, services = await start("plan_cap_usd = 300"), chain.services
    plan = await send(agent, friend, "1")
    for name, value, cause in (
        ("sol_usd", None, "has no price for SOL."),
        ("sol_usd", 0, "not between $1 and"),
        ("sol_usd", 1e9, "not between $1 and"),
        ("sol_usd", float("nan"), "sent no usable answer"),
        ("sol_confidence", 0.5, "not confident"),
        ("sol_price_age", 3600, "from the last 30 minutes"),
        ("sol_price_age", -3600, "from the last 30 minutes"),
        ("down", {"coin_prices"}, "HTTP 503"),
    ):
        usual = getattr(services, name)
        setattr(services, name, value)
        solana.pass_time(61)
        agent.clock.ahead += 61
        code, message = halt(await send(agent, friend, "1.5"))
        assert (code, cause in message) == ("policy_unpriced", True), message
        setattr(services, name, usual)

    assert "no price for SOL now" in (await agent.call("policy_status"))["summary"]
    assert (await send(agent, friend, "5", "USDC"))["status"] == "prepared"
    # A plan that had a price is held to the one at its signing.
    view = await (await agent.caller(plan)).view()
    assert (view["terms"], codes(view)[0]) == (None, "policy_unpriced")


async def test_without_a_limit_no_price_is_needed(start, chain, solana, solana_wallet, friend):
    chain.services.down.add("coin_prices")
    agent = await start()
    await sign(agent, solana_wallet, await send(agent, friend, "1"))
    assert solana.balance(friend) == SOL
    held = await agent.call("get_positions")
    assert (balances(held)["SOL"][1], held["total"]["usd"]) == (None, None)
    assert (held["total"]["at_least_usd"], held["total"]["unpriced"]) == ("10000", ["SOL"])
    assert "HTTP 503" in held["gaps"][0]["reason"]


async def test_pages_and_exports_show_what_sol_is_worth(start, chain, solana_wallet, friend):
    agent = await start()
    plan = await send(agent, friend, "10")
    caller = await agent.caller(plan)
    view = await caller.view()
    assert view["figures"][0]["usd"] == "about $1,500.00"
    facts = dict(view["facts"])
    assert ("Under $0.01" in facts["Network fee"], facts["Dollar figures"]) == (True, SOURCE)
    assert len([it for it in chain.services.requests if it[0] == "coin_prices"]) == 1

    trial = await caller.ok("test-payment", address=friend)
    context = agent.tool_context.context
    newest = await context.plans.newest(2)
    drafted = next(it for it in newest if it.id != plan["plan_id"])
    assert ("0.03 SOL" in drafted.baseline.summary, drafted.link_token in str(trial)) == (
        True,
        True,
    )

    console = await console_of(agent, plan)
    await sign(agent, solana_wallet, plan)
    row = spreadsheet_row(await context.plans.get(plan["plan_id"]))
    assert (row["paid"], row["gas_paid"]) == ("10", "0.000007")
    assert (await console("waiting"))["owner"] == solana_wallet.address
    assert (await console("signed"))["plans"][0]["fee"] == "0.000007 SOL"
    held = await console("positions")
    assert [each["usd"] for each in held["balances"]] == ["$13,500.00", "$10,000.00"]
    for route in ("positions", "history", "earnings"):
        assert "none on Solana" in (await console(route))["no_vaults"]


async def test_a_group_is_valued_and_cannot_spend_the_same_sol_twice(start, friend):
    agent = await start()
    plans = [await send(agent, friend, *it) for it in (["60"], ["50"], ["100", "USDC"])]
    large, other, usdc = (each["plan_id"] for each in plans)
    assert (await agent.refused("group_plans", plan_ids=[large, other]))["code"] == "same_money"
    group = await agent.call("group_plans", plan_ids=[large, usdc])
    origin, token = group["url"].split("/group#")
    url, headers = f"{origin}/api/group/view", {"origin": origin}
    assert "$9,100.00" in (await agent.http.post(url, json={"token": token}, headers=headers)).text


async def test_positions_cover_every_wallet(start, solana, solana_wallet, owner, friend):
    agent = await start()
    alone = await agent.call("get_positions")
    assert balances(alone) == {"SOL": ("100", "15000"), "USDC": ("10000", "10000")}
    assert (alone["total"]["usd"], SOURCE in alone["total"]["note"]) == ("25000", True)
    assert (await agent.refused("get_positions", chain=31337))["code"] == "no_wallet"

    solana.fund(friend, SOL)
    await link(agent, owner)
    await link(agent, friend, "spare")
    held = await agent.call("get_positions")
    assert held["address"] == owner
    assert [it["total"]["usd"] for it in held["other_wallets"]] == ["25000", "150"]
    assert Decimal(held["all_wallets"]["usd"]) == Decimal(held["total"]["usd"]) + 25_150
    there = await agent.call("get_positions", chain="solana")
    assert (there["wallet"], there["all_wallets"]["usd"]) == ("solana", "25150")
    assert "other_wallets" not in await agent.call("get_positions", chain=31337)
    for whose in ({"wallet": "spare"}, {"address": friend}):
        assert (await agent.call("get_positions", **whose))["total"]["usd"] == "150"
    for wrong, code in (
        ({"wallet": "spare", "chain": 31337}, "wrong_wallet"),
        ({"wallet": "main", "chain": "solana"}, "wrong_wallet"),
        ({"address": owner, "chain": "solana"}, "invalid_address"),
    ):
        assert (await agent.refused("get_positions", **wrong))["code"] == code
    found = await statement(await read_accounts(agent.tool_context.context, "1d", None))
    assert CHAIN_ID in [each.chain_id for each in found.gaps]

    solana.node.down = True
    held = await agent.call("get_positions")
    unread = held["other_wallets"][0]
    assert (unread["balances"], unread["total"]["usd"]) == ([], None)
    assert ("HTTP 503" in unread["gaps"][0]["reason"], held["all_wallets"]["usd"]) == (True, None)
    assert (await agent.refused("get_positions", chain="solana"))["code"] == "rpc_unavailable"


async def test_what_solana_lacks_is_refused(start, solana_wallet, owner):
    agent = await start()
    await link(agent, owner)
    vault = {"vault": "sbUSD", "amount": "1"}
    for tool, arguments in {
        "list_vaults": {},
        "get_vault": {"vault": "sbUSD"},
        "get_history": {},
        "tx_status": {"hash": str(solana_wallet.sign_message("any"))},
        "prepare_deposit": vault,
        "prepare_withdraw": vault,
        "prepare_stake": {"vault": "sbUSD", "shares": "1"},
        "prepare_claim": {},
        "prepare_swap": {"sell": "SOL", "buy": "USDC", "amount": "1"},
        "prepare_revoke": {},
    }.items():
        refused = await agent.refused(tool, chain="solana", **arguments)
        assert refused["code"] == "chain_not_supported", (tool, refused)
    for tool, arguments in {
        "get_history": {},
        "get_earnings": {},
        "prepare_deposit": vault | {"chain": 31337},
        "prepare_revoke": {"chain": 31337},
    }.items():
        refused = await agent.refused(tool, wallet="solana", **arguments)
        assert refused["code"] == "wrong_wallet", (tool, refused)
    refused = await agent.refused("get_history", address=solana_wallet.address)
    assert refused["code"] == "chain_not_supported"


async def test_solana_can_be_the_only_chain(start, solana_wallet, owner, friend):
    agent = await start("total_exposure_usd = 1", WETINK_CHAINS="solana")
    await link(agent, owner)
    plan = await send(agent, friend, "1")
    console = await console_of(agent, plan)
    await sign(agent, solana_wallet, plan)
    held = await agent.call("get_positions")
    assert (held["wallet"], '"main" is not read' in held["total"]["note"]) == ("solana", True)
    assert (await agent.call("policy_status"))["budget"]["spent_usd"] == "150"
    for tool in ("list_vaults", "get_history", "get_earnings"):
        assert (await agent.refused(tool))["code"] == "chain_not_supported"
    for where in ({}, {"chain": "solana"}):
        error = await agent.refused("set_watch", when="apy_below", level="5", **where)
        assert error["code"] == "chain_not_supported"
    worth = (await console("positions"))["wallets"]
    assert (worth["each"][owner], worth["together"]) == ("Unknown", "At least $24,850.00")


async def test_a_process_with_solana_off_shares_the_store(
    start, start_agent, solana, solana_wallet, owner, friend
):
    agent = await start("daily_budget_usd = 200")
    await link(agent, owner)
    other = await start_agent(WETINK_OWNER="", WETINK_CHAINS="31337")
    await sign(other, solana_wallet, await send(agent, friend, "1"))
    assert solana.balance(friend) == SOL
    assert halt(await other.deposit("51"))[0] == "policy_daily_budget"
    held = await other.call("get_positions")
    assert "Solana is switched off" in held["total"]["note"]
    assert (await other.refused("get_positions", wallet="solana"))["code"] == "unknown_chain"


async def test_a_token_that_is_listed_meanwhile_is_read(start, environment, solana, solana_wallet):
    agent, mint = await start(), SolanaWallet(solana, 3).address
    token = f'tokens = [{{ symbol = "NEW", address = "{mint}", decimals = 6 }}]'
    edit_config(environment, f"[chain.solana]\n{token}")
    assert list(balances(await agent.call("get_positions"))) == ["SOL", "USDC", "NEW"]
    assert (await agent.call("policy_status"))["warnings"] == []
