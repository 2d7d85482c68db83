"""Aave's own bytecode behind the vault tools. One module, so that it is deployed once."""

import re
from decimal import Decimal

import pytest
from playwright.async_api import expect

from planner.diagnosis.run import diagnose
from planner.products.earnings.books import open_books
from planner.products.earnings.own_plans import mined_on
from planner.products.earnings.plan_records import as_recorded
from planner.products.vaults.insights import Unknown
from planner.products.vaults.risk import Liquidity, read_liquidity
from tests.browser.pages import expect_confirmed
from tests.planner.products.earnings.stories import figures
from tests.planner.venues.aave.stories import (
    ETHER,
    USDC,
    debtor,
    raw,
    said,
    saver,
    sign,
    supplied,
    supply,
    withdraw,
)
from tests.planner.venues.erc4626.plain_vaults import follow, halt, usdc
from tests.support.caller import send, send_prepared
from tests.support.stories import wait

E_MODE = "setEModeCategory(uint8,uint16,uint16,uint16,address,string)"
NO_ORACLE = "0x" + "00" * 20


def health_after(plan):
    (message,) = [it["message"] for it in plan["warnings"] if it["code"].startswith("health")]
    return Decimal(re.search(r"from [\d.]+ to (\d+\.\d\d)", message)[1])


def health(aave, chain):
    return Decimal(aave.health(chain.owner) // 10**16) / 100


async def test_a_supply_is_signed_in_the_browser(aave, agent, person, chain):
    saver(aave, chain)
    # The aToken will log this interest as part of the next mint.
    aave.pay_interest(chain.addresses.usdc, 200)
    wallet, held = usdc(chain), supplied(aave, chain)
    plan = await supply(agent)
    assert plan["warnings"] == []
    assert "no contract enforces a minimum" in plan["summary"]

    page = await person.open(plan["url"])
    await expect(page.locator("[data-kind=receive]")).to_contain_text("$1,000.00")
    await page.click("#sign")
    await expect_confirmed(page)

    report = await agent.status(plan)
    assert [raw(each["actual"]) for each in report["moved"][-2:]] == [1_000 * USDC] * 2
    assert report["warnings"] == []
    assert wallet - usdc(chain) == 1_000 * USDC
    assert -2 <= supplied(aave, chain) - held - 1_000 * USDC < USDC // 100
    allowance = "allowance(address,address)"
    assert chain.call(chain.addresses.usdc, allowance, chain.owner, aave.pool) == 0


async def test_a_withdrawal_that_logs_a_mint_is_found_and_read_rightly(aave, agent, chain):
    saver(aave, chain)
    aave.pay_interest(chain.addresses.usdc, 200)
    wallet, plan = usdc(chain), await withdraw(agent, "1")
    assert plan["warnings"] == []
    send_prepared(chain, plan)
    report = await agent.outcome(plan)
    assert (report["status"], said(report)) == ("confirmed", {"sent_outside_page": "warn"})
    assert [raw(each["actual"]) for each in report["moved"]] == [USDC, USDC]
    assert usdc(chain) - wallet == USDC


async def test_max_leaves_nothing_though_interest_accrues_until_it_is_mined(aave, agent, chain):
    saver(aave, chain)
    wallet, plan = usdc(chain), await withdraw(agent, "max")
    assert plan["warnings"] == []
    wait(agent, chain, 600)
    caller = await agent.caller(plan)
    view = await caller.view()
    assert view["drift"]["kind"] == "better"
    assert [each["usd"] for each in view["figures"]] == ["about $5,000.00"] * 2
    opened, asked = await caller.open(), supplied(aave, chain)
    wait(agent, chain, 300)
    await caller.answer(opened, hash=send(chain, opened["transaction"]))

    report = await agent.outcome(plan)
    assert (report["status"], report["warnings"]) == ("confirmed", [])
    assert chain.call(aave.a_usdc, "scaledBalanceOf(address)", chain.owner) == 0
    paid = usdc(chain) - wallet
    assert paid == raw(report["moved"][-1]["actual"]) > asked > raw(plan["effects"][1]["expected"])


async def test_max_does_not_take_a_later_deposit_without_a_new_yes(aave, agent, chain):
    saver(aave, chain)
    plan = await withdraw(agent, "max")
    saver(aave, chain, 1_000 * USDC)
    view = await (await agent.caller(plan)).view()
    assert (view["drift"]["kind"], view["terms"]) == ("beyond", None)
    assert view["drift"]["accept"].startswith("Accept a new maximum of 6006.")


async def test_a_part_is_exact_and_too_much_is_halted(aave, agent, chain):
    saver(aave, chain)
    wallet, held = usdc(chain), supplied(aave, chain)
    await sign(agent, chain, await withdraw(agent, "50%"))
    assert usdc(chain) - wallet == held // 2
    code, message = halt(await withdraw(agent, "2600"))
    assert code == "insufficient_balance"
    assert re.search(r"now is 2(500|499\.9)", message)


async def test_what_is_already_held_is_seen(aave, agent, chain):
    at = chain.addresses
    saver(aave, chain)
    await agent.call("checkup")
    before = supplied(aave, chain)
    aave.pay_interest(at.usdc, 100)
    held = supplied(aave, chain)

    [position] = (await agent.call("get_positions", chain=31337))["positions"]
    assert (raw(position["wallet_shares"]), raw(position["value"])) == (held, held)
    assert position["usd"] == "5050"
    checkup = await agent.call("checkup")
    assert (checkup["items"], checkup["gaps"]) == ([], [])
    assert abs(raw(checkup["earnings"][0]["earned"]) - (held - before)) <= 2

    chain.send(aave.a_usdc, "transfer(address,uint256)", chain.stranger, USDC, sender=chain.owner)
    aave.act(chain.owner, "withdraw(address,uint256,address)", at.usdc, 7 * USDC, chain.owner)
    [item] = (await agent.call("checkup"))["items"]
    assert [round(Decimal(it)) for it in re.findall(r"([\d.]+) aUSDC", item["message"])] == (
        [5_050, 5_042]
    )
    history = await agent.call("get_history", chain=31337)
    assert [
        (it["kind"], round(Decimal(it["assets"]["decimal"]), 5)) for it in history["events"]
    ] == ([("withdraw", 7), ("transfer_out", 1), ("deposit", 5_000)])


async def test_exposure_counts_the_balance(aave, start_agent, environment, chain, tmp_path):
    saver(aave, chain)
    config = tmp_path / "aave.toml"
    config.write_text(
        f"{config.read_text('utf-8')}\n[policy]\nvault_exposure_usd = 5500\n", "utf-8"
    )
    agent = await start_agent()
    statuses = [(await supply(agent, amount))["status"] for amount in ("499", "501")]
    assert [each == "halted" for each in statuses] == [False, True]


async def test_the_apy_is_what_a_day_really_pays(aave, agent, chain):
    saver(aave, chain)
    vault = await agent.call("get_vault", chain=31337, vault="aUSDC")
    assert abs(raw(vault["total_assets"]) - chain.call(aave.a_usdc, "totalSupply()")) <= 1
    before = supplied(aave, chain)
    wait(agent, chain, 86_400)
    paid = ((Decimal(supplied(aave, chain)) / before) ** 365 - 1) * 100
    assert paid > Decimal("0.5")
    assert abs(Decimal(vault["apy"]["total"]) - paid) < Decimal("0.01")
    later = await agent.call("get_vault", chain=31337, vault="aUSDC")
    assert abs(Decimal(later["history"][-1]["apy"]) - paid) <= Decimal("0.01")
    assert raw(later["risk"]["wallet_can_withdraw"]["value"]) == supplied(aave, chain)


async def test_frozen_paused_and_inactive_are_said_plainly(aave, agent, chain):
    asset = chain.addresses.usdc
    saver(aave, chain)
    aave.configure("setReserveFreeze(address,bool)", asset, True)
    assert halt(await supply(agent))[0] == "vault_frozen"
    leaving = await withdraw(agent, "10")
    assert said(leaving) == {"vault_frozen": "warn"}

    caller = await agent.caller(leaving)
    opened = await caller.open()
    aave.configure("setReservePause(address,bool)", asset, True)
    await caller.answer(opened, hash=send(chain, opened["transaction"]))
    assert "Aave has paused deposits and withdrawals" in (await agent.outcome(leaving))["message"]
    assert halt(await withdraw(agent, "11"))[0] == halt(await supply(agent))[0] == "vault_paused"

    # Aave switches off only an empty reserve, so this sets the flags as its configurator would.
    flags = chain.call(aave.pool, "getConfiguration(address)", asset) & ~(1 << 56)
    configurator = chain.call(aave.provider, "getPoolConfigurator()", returns="address")
    chain.rpc("anvil_impersonateAccount", configurator)
    chain.rpc("anvil_setBalance", configurator, hex(ETHER))
    aave.act(configurator, "setConfiguration(address,(uint256))", asset, (flags,))
    chain.rpc("anvil_stopImpersonatingAccount", configurator)
    assert halt(await withdraw(agent, "12"))[0] == "vault_inactive"


async def test_a_deposit_over_the_cap_is_offered_smaller(aave, agent, chain):
    total = chain.call(aave.a_usdc, "totalSupply()") // USDC
    aave.configure("setSupplyCap(address,uint256)", chain.addresses.usdc, total + 600)
    plan = await supply(agent)
    assert halt(plan)[0] == "vault_full"
    smaller = await follow(agent, plan)
    wait(agent, chain, 600)
    await sign(agent, chain, smaller)
    assert 550 * USDC < supplied(aave, chain) < 601 * USDC


async def test_too_little_cash_offers_what_can_leave(aave, agent, chain):
    saver(aave, chain)
    aave.leave_cash(chain.addresses.usdc, 300 * USDC)
    wallet, plan = usdc(chain), await withdraw(agent, "max")
    code, message = halt(plan)
    assert (code, message[:29]) == ("vault_illiquid", "Only 300 USDC can leave aUSDC")
    await sign(agent, chain, await follow(agent, plan))
    assert usdc(chain) - wallet == 300 * USDC


async def test_a_debtor_sees_the_health_factor_that_the_chain_then_has(aave, agent, person, chain):
    debtor(aave, chain)
    plan = await withdraw(agent, "2400")
    assert (said(plan), health_after(plan)) == ({"health_factor_low": "review"}, Decimal("1.38"))
    page = await person.open(plan["url"])
    await expect(page.locator("main")).to_contain_text("2.66 before this, 1.38 after it")
    await expect(page.locator("#sign")).to_be_disabled()
    await page.close()
    await sign(agent, chain, plan)
    assert health(aave, chain) == Decimal("1.38")


async def test_a_dangerous_withdrawal_halts_though_aave_would_allow_it(aave, agent, chain):
    debtor(aave, chain)
    plan = await withdraw(agent, "3100")
    assert (halt(plan)[0], plan["simulation"]["status"]) == ("health_factor_unsafe", "passed")
    assert halt(await withdraw(agent, "max"))[0] == "health_factor_unsafe"
    onward = {"chain": 31337, "from_vault": "aUSDC", "amount": "3100"}
    for tool, arguments in (
        ("prepare_move", {"to_vault": "sbVault"}),
        ("prepare_move", {"to_vault": "aWETH"}),
        ("prepare_send", {"token": "USDC", "receiver": chain.stranger}),
    ):
        assert said(await agent.call(tool, **onward | arguments))["health_factor_unsafe"] == "halt"

    smaller = await follow(agent, plan)
    assert said(smaller) == {"health_factor": "warn"}
    await sign(agent, chain, smaller)
    assert health(aave, chain) == Decimal("1.50")


async def test_the_health_factor_is_checked_again_at_each_rebuild(aave, agent, chain):
    saver(aave, chain)
    plan = await withdraw(agent, "2000")
    assert plan["warnings"] == []
    caller = await agent.caller(plan)
    aave.borrow(chain.addresses.weth, ETHER // 2, chain.owner)
    assert said(await caller.view()) == {"health_factor": "warn"}
    aave.set_price(chain.addresses.weth, 4_500)
    view = await caller.view()
    assert (said(view), view["terms"]) == ({"health_factor_unsafe": "halt"}, None)


async def test_a_broken_oracle_halts_a_debtor_and_no_saver(aave, agent, chain):
    debtor(aave, chain)
    chain.send(aave.provider, "setPriceOracle(address)", chain.stranger, sender=chain.provider)
    assert halt(await withdraw(agent, "1"))[0] == "health_factor_unknown"
    repay = "repay(address,uint256,uint256,address)"
    weth = chain.addresses.weth
    chain.send(weth, "approve(address,uint256)", aave.pool, ETHER, sender=chain.owner)
    aave.act(chain.owner, repay, weth, ETHER, 2, chain.owner)
    assert (await withdraw(agent, "max"))["warnings"] == []


@pytest.mark.parametrize("member", [True, False])
async def test_e_mode_sets_the_threshold_of_its_members(aave, agent, chain, member):
    at = chain.addresses
    aave.configure(E_MODE, 1, 9_000, 9_500, 10_100, NO_ORACLE, "Both")
    for asset in (at.weth, at.usdc)[: 1 + member]:
        aave.configure("setAssetEModeCategory(address,uint8)", asset, 1)
    aave.act(chain.owner, "setUserEMode(uint8)", 1)
    debtor(aave, chain)
    plan = await withdraw(agent, "2100")
    send_prepared(chain, plan)
    assert health_after(plan) == health(aave, chain) == Decimal("1.83" if member else "1.54")


async def test_a_deposit_that_backs_no_loan_can_all_leave(aave, agent, chain):
    at = chain.addresses
    aave.supply(at.weth, ETHER, chain.owner)
    saver(aave, chain)
    aave.act(chain.owner, "setUserUseReserveAsCollateral(address,bool)", at.usdc, False)
    aave.borrow(at.usdc, 2_100 * USDC, chain.owner)
    plan = await withdraw(agent, "max")
    assert said(plan) == {"health_factor": "warn"}
    assert "stays at 1.14" in plan["warnings"][0]["message"]


async def test_a_move_out_and_back_spends_only_what_it_withdrew(aave, agent, chain):
    saver(aave, chain)
    wallet, vault = usdc(chain), chain.addresses.vault
    ask = {"chain": 31337, "amount": "max"}
    out = await agent.call("prepare_move", from_vault="aUSDC", to_vault="sbVault", **ask)
    assert abs(raw(out["comparison"]["exit_cost"])) <= 3
    wait(agent, chain, 600)
    await sign(agent, chain, out)
    assert (supplied(aave, chain), usdc(chain)) == (0, wallet)
    worth = chain.call(vault, "convertToAssets(uint256)", chain.balance(vault, chain.owner))
    assert worth > 5_000 * USDC

    back = await agent.call("prepare_move", from_vault="sbVault", to_vault="aUSDC", **ask)
    await sign(agent, chain, back)
    assert (chain.balance(vault, chain.owner), usdc(chain)) == (0, wallet)
    assert abs(supplied(aave, chain) - worth) <= 2


async def test_a_payment_comes_out_of_it(aave, agent, chain):
    saver(aave, chain)
    wallet, theirs = usdc(chain), usdc(chain, chain.stranger)
    payment = {"token": "USDC", "amount": "120", "receiver": chain.stranger}
    plan = await agent.call("prepare_send", chain=31337, from_vault="aUSDC", **payment)
    await sign(agent, chain, plan)
    assert usdc(chain, chain.stranger) - theirs == 120 * USDC
    assert 0 <= usdc(chain) - wallet <= 1
    everything = await withdraw(agent, "max", receiver=chain.stranger)
    assert said(everything)["limit_not_enforced"] == "warn"


async def test_earnings_are_the_interest_and_nothing_else(aave, agent, chain):
    at = chain.addresses
    debtor(aave, chain)
    aave.borrow(at.usdc, 100 * USDC, chain.owner)
    aave.pay_interest(at.usdc, 200)
    send_prepared(chain, await withdraw(agent, "1"))
    chain.send(aave.a_usdc, "transfer(address,uint256)", chain.stranger, USDC, sender=chain.owner)
    aave.act(chain.owner, "repayWithATokens(address,uint256,uint256)", at.usdc, 40 * USDC, 2)
    aave.set_price(at.weth, 9_000)
    chain.send(at.weth, "approve(address,uint256)", aave.pool, ETHER, sender=chain.stranger)
    liquidate = "liquidationCall(address,address,address,uint256,bool)"
    # Each takes $90 and a bonus of 5%: one in aTokens, and one in the asset.
    for in_a_tokens in (True, False):
        aave.act(
            chain.stranger, liquidate, at.usdc, at.weth, chain.owner, ETHER // 100, in_a_tokens
        )

    result = await agent.call("get_earnings", since="all")
    row, out = figures(result, "aUSDC"), (1 + 1 + 40) * USDC + 2 * 94_500_000
    assert (row["money_in"], row["unexplained"], row["fees"]) == (5_000 * USDC, 0, 0)
    assert abs(row["money_out"] - out) <= 2
    assert abs(row["closing"] - supplied(aave, chain)) <= 1
    assert abs(row["yield"] - 100 * USDC) < USDC // 100


async def test_a_plans_own_record_is_not_taken_for_scaled_units(aave, agent, chain):
    context = agent.tool_context.context
    await sign(agent, chain, await supply(agent))
    mined = mined_on(31337, await context.plans.newest(1, ()))
    books = await open_books(context, context.node(31337), chain.owner, mined)
    [moved] = as_recorded(mined[-1:], 0, books.by_vault).movements
    assert (moved.kind, moved.shares, moved.assets) == ("deposit", None, 1_000 * USDC)


async def test_risk_facts_say_what_could_leave_now(aave, agent, chain):
    asset, context = chain.addresses.usdc, agent.tool_context.context
    venue, node = context.venue("aave"), context.node(31337)
    tokens = await venue.tokens(node, aave.a_usdc)

    async def can_leave():
        return (await read_liquidity(node, {venue: [tokens]}, chain.owner))[aave.a_usdc]

    saver(aave, chain)
    assert await can_leave() == Liquidity(usdc(chain, aave.a_usdc), supplied(aave, chain))
    aave.borrow(chain.addresses.weth, ETHER // 2, chain.owner)
    # A health factor of 1.2 on $1,500 takes 2,250 USDC.
    assert abs((await can_leave()).holder - 2_750 * USDC) < USDC // 100
    aave.leave_cash(asset, 300 * USDC)
    assert await can_leave() == Liquidity(300 * USDC, 300 * USDC)
    aave.configure("setReservePause(address,bool)", asset, True)
    assert await can_leave() == Liquidity(0, 0)

    facts = await venue.risk_facts(node, tokens)
    assert {each.address for each in facts.controllers.value} == {chain.provider}
    assert isinstance(facts.bad_debt, Unknown)


async def test_a_warm_deposit_takes_two_round_trips(aave, start_agent, new_proxy, chain):
    proxy = new_proxy()
    agent = await start_agent(WETINK_RPC_31337=proxy.url)
    context, vaults = agent.tool_context.context, [aave.a_usdc, aave.a_weth]
    venue, node = context.venue("aave"), context.node(31337)
    await supply(agent)
    await venue.states(node, vaults, None)
    proxy.seen.clear()
    assert list(await venue.states(node, vaults, chain.owner)) == vaults
    assert [each.method for each in proxy.seen] == ["eth_call"]

    # Requests that are sent together must overlap in the proxy, even on a busy machine.
    proxy.delay = 0.3
    proxy.seen.clear()
    assert (await supply(agent, "200"))["simulation"]["effects_checked"]
    assert proxy.round_trips() == 2


async def test_check_probes_the_pool_and_each_reserve(aave, environment, chain, tmp_path):
    aave.configure("setReserveFreeze(address,bool)", chain.addresses.weth, True)
    config, plain = tmp_path / "aave.toml", '"erc4626", symbol = "sbVault"'
    text = config.read_text("utf-8").replace(plain, '"aave", symbol = "aWrong"')
    config.write_text(text, "utf-8")
    report = await diagnose(environment, lambda _line: None)
    found = {it.name: it.status for it in report.checks if re.match("Aave|vault a", it.name)}
    assert found == {
        "Aave pool": "ok",
        "vault aUSDC": "ok",
        "vault aWETH": "warning",
        "vault aWrong": "problem",
    }


async def test_a_watch_counts_what_a_loan_holds_back(aave, chain, watching):
    debtor(aave, chain)
    await watching.watch("vault_illiquid", target="aUSDC", level=90)
    [message] = await watching.after()
    assert "could leave aUSDC on Sandbox now, and you hold 5000" in message


async def test_sending_the_a_token_itself_says_that_no_loan_was_checked(aave, chain, agent):
    debtor(aave, chain)
    payment = {"token": aave.a_usdc, "amount": "3000", "receiver": "0x" + "12" * 20}
    plan = await agent.call("prepare_send", chain=31337, **payment)
    assert said(plan)["loan_unchecked"] == "review"
