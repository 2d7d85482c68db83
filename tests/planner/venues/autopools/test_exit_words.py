"""What an agent is told of an exit: its shares, its unit, the most there is, and no route."""

import re
from decimal import Decimal
from http import HTTPStatus

from planner.values import ZERO_ADDRESS
from sandbox.chain import ETHER
from sandbox.services.server import Server
from tests.planner.venues.autopools.envelopes import (
    USDC,
    assert_halted,
    effect,
    hold_shares,
    promised,
)
from tests.support.stories import APPROVE


def rounded_up(amount):
    return f"{Decimal(amount['decimal']).quantize(Decimal('1e-6'), 'ROUND_UP').normalize():f}"


async def test_an_exit_by_amount_always_gives_its_shares(agent, chain):
    hold_shares(chain, 1000 * USDC)
    ask = "Withdraw 777.12 USDC from sbUSD on Sandbox for"
    plan = await agent.withdraw(amount="777.12")
    about, most = (rounded_up(effect(plan, "spend")[it]) for it in ("expected", "at_most"))
    assert plan["summary"] == f"{ask} about {about} sbUSD (at most {most} sbUSD)."
    plan = await agent.withdraw(amount="777.12", slippage_bps=0)
    assert plan["summary"] == f"{ask} at most {about} sbUSD."
    assert (await agent.withdraw(amount="1001"))["summary"].endswith(" sbUSD.")


async def test_the_most_of_an_over_ask_is_exactly_what_works(agent, chain, owner):
    at = chain.addresses
    hold_shares(chain, 777_123_457)
    hold_shares(chain, 777_123_457, at.vault)
    chain.send(at.weth, APPROVE, at.eth_pool, ETHER, sender=owner)
    chain.send(at.eth_pool, "deposit(uint256,address)", ETHER, owner, sender=owner)
    chain.move_price(at.vault, 7)
    chain.deploy_capital(at.usd_pool, idle_bps=10, routed_cost_bps=0)
    chain.send(at.usd_pool, "setExitCostBps(uint256)", 30)

    # The first is past the pool's idle assets, so its price is not that of the most.
    for vault, asked, unit in (
        ("sbUSD", "5000", 6),
        ("sbVault", "778", 6),
        ("sbETH", "2000000", 18),
    ):
        plan = await agent.withdraw(vault=vault, amount=asked)
        await assert_halted(agent, plan, "insufficient_balance")
        (halt,) = [each["message"] for each in plan["warnings"] if each["level"] == "halt"]
        most = Decimal(re.search(r"now is ([\d.]+) ", halt)[1])
        for amount, status in ((most, "prepared"), (most + Decimal(10) ** -unit, "halted")):
            assert (await agent.withdraw(vault=vault, amount=f"{amount:f}"))["status"] == status


async def test_an_amount_beside_another_token_says_its_unit(agent, chain):
    hold_shares(chain, 1000 * USDC)
    plan = await agent.withdraw(amount="0.1", token="ETH")
    assert plan["summary"].startswith("Withdraw 0.1 USDC from sbUSD")
    assert plan["summary"].endswith("The amount is in USDC, not in ETH.")
    why = plan["next_action"]["why"]
    assert why.startswith("Check the unit: this takes out 0.1 USDC, not 0.1 ETH.")

    meant = await agent.withdraw(amount=re.search(r"about ([\d.]+ USDC)", why)[1], token="ETH")
    assert abs(promised(meant)[ZERO_ADDRESS] - ETHER // 10) < 10**13
    assert "unit" not in meant["next_action"]["why"]

    await (await agent.caller(await agent.deposit("1", vault="sbETH"))).sign_all(chain)
    unwrapped = await agent.withdraw(vault="sbETH", amount="0.1", token="ETH")
    assert unwrapped["summary"].endswith(", to get 0.1 ETH.")
    assert "unit" not in unwrapped["next_action"]["why"]


async def test_a_swap_with_no_route_is_not_an_outage(agent, chain, monkeypatch):
    hold_shares(chain, 1000 * USDC)
    asked = {"chain": 31337, "vault": "sbUSD", "amount": "5"}
    for tool in ("prepare_deposit", "prepare_withdraw"):
        refusal = await agent.refused(tool, **asked, token="sbRWD")
        assert (refusal["code"], "later" in refusal["hint"]) == ("no_quote", False)
    assert refusal["message"].endswith("no way to swap 5 USDC for sbRWD on Sandbox.")

    for error, code in (
        ("No swaps found", "no_quote"),
        ("no route to host", "service_unavailable"),
    ):
        reply = HTTPStatus.INTERNAL_SERVER_ERROR, {"error": error}
        monkeypatch.setattr(Server, "answer", lambda *_, reply=reply: reply)
        assert (await agent.refused("prepare_deposit", **asked, token="DAI"))["code"] == code
