"""A month of saving behind a public node, against sums that are taken from the chain alone."""

import json
from decimal import Decimal

from planner.text import timestamp
from sandbox.chain import ETHER
from tests.planner.products.earnings.stories import DAY, figures, finalize, net, rows_of, units, usd
from tests.planner.venues.autopools.envelopes import USDC, hold_shares, sign
from tests.support.stories import wait
from tests.support.worlds import block_time


def worth(chain, vault, *ledgers):
    shares = sum(chain.balance(each, chain.owner) for each in (vault, *ledgers))
    return chain.call(vault, "convertToAssets(uint256)", shares)


def wallet(chain):
    """By symbol, in units of 10**-18."""
    at, owner = chain.addresses, chain.owner
    ledgers = {
        "USDC": [at.usdc],
        "DAI": [at.dai],
        "sbRWD": [at.reward_token],
        "sbVault": [at.vault],
        "sbUSD": [at.usd_pool, at.usd_rewarder],
    }
    held = {
        symbol: sum(chain.balance(it, owner) for it in its)
        * 10 ** (18 - chain.call(its[0], "decimals()"))
        for symbol, its in ledgers.items()
    }
    return held | {"ETH": int(chain.rpc("eth_getBalance", owner, "latest"), 16)}


async def test_a_month_equals_the_chain_and_the_statement_adds_up(saver, chain, owner):
    at = chain.addresses
    # An approval made outside Wetink touches no vault, so its gas is in no statement.
    chain.send(at.usdc, "approve(address,uint256)", at.vault, 700 * USDC, sender=owner)
    start, began, gains = wallet(chain), block_time(chain), {"sbUSD": 0, "sbVault": 0}

    def values():
        pool = worth(chain, at.usd_pool, at.usd_rewarder)
        return {"sbUSD": pool, "sbVault": worth(chain, at.vault)}

    def days_pass(days, pool_bps, vault_bps):
        before = values()
        wait(saver, chain, days * DAY)
        chain.move_price(at.usd_pool, pool_bps)
        chain.move_price(at.vault, vault_bps)
        for symbol, value in values().items():
            gains[symbol] += value - before[symbol]

    await sign(saver, chain, await saver.deposit("3000"))
    days_pass(6, 40, 10)
    chain.send(at.vault, "deposit(uint256,address)", 700 * USDC, owner, sender=owner)
    days_pass(6, 25, 30)
    await saver.call("get_positions")
    middle, at_middle = block_time(chain) + 1, values()
    days_pass(3, 10, 10)
    await sign(saver, chain, await saver.withdraw(amount="500"))
    days_pass(5, -120, 20)
    move = {"from_vault": "sbUSD", "to_vault": "sbVault", "amount": "400"}
    await sign(saver, chain, await saver.call("prepare_move", chain=31337, **move))
    await sign(saver, chain, await saver.call("prepare_claim", chain=31337))
    days_pass(10, 15, 15)
    finalize(chain)

    result = await saver.call("get_earnings", since=timestamp(began))
    assert (result["complete"], result["gaps"]) == (True, [])
    pool, vault, end = figures(result, "sbUSD"), figures(result, "sbVault"), wallet(chain)
    assert (pool["money_in"], pool["money_out"]) == (3000 * USDC, 900 * USDC)
    assert (vault["money_in"], vault["money_out"]) == (1100 * USDC, 0)
    assert {"sbUSD": pool["closing"], "sbVault": vault["closing"]} == values()
    earned = sum(it["yield"] - it["fees"] for it in (pool, vault))
    assert earned == sum(values().values()) + (end["USDC"] - start["USDC"]) // 10**12
    # Each deposit and exit rounds by a unit or so.
    assert gains["sbUSD"] < 0 < gains["sbVault"]
    assert all(abs(it["yield"] - gains[it["symbol"]]) <= 5 for it in (pool, vault))
    assert [int(it["raw"]) for it in pool["rewards"]] == [end["sbRWD"]]
    gas = start["ETH"] - end["ETH"]
    assert int(pool["gas"]["raw"]) + int(vault["gas"]["raw"]) == gas
    expected = Decimal(earned) / USDC + (Decimal(end["sbRWD"]) / 2 - gas * 3000) / ETHER
    assert abs(usd(result, "earned") - expected) <= Decimal("0.02")
    assert result["price_sources"] == {
        "USDC": "$1 peg, checked by Chainlink",
        "sbRWD": "DefiLlama",
        "ETH": "Chainlink",
    }
    assert len(json.dumps(result)) < 2_000

    halves = [
        await saver.call("get_earnings", since=timestamp(began), until=timestamp(middle)),
        await saver.call("get_earnings", since=timestamp(middle)),
    ]
    for whole in (pool, vault):
        first, second = (figures(it, whole["symbol"]) for it in halves)
        assert first["closing"] == second["opening"] == at_middle[whole["symbol"]]
        assert second["opening_price"] == "recorded"
        assert first["yield"] + second["yield"] == whole["yield"]
    again = await saver.call("get_earnings", since=timestamp(began))
    assert again | {"until": None} == result | {"until": None}

    await sign(saver, chain, await saver.deposit("50", token="DAI"))
    swap = {"sell": "USDC", "buy": "DAI", "amount": "20"}
    await sign(saver, chain, await saver.call("prepare_swap", chain=31337, **swap))
    payment = {"token": "ETH", "amount": "0.01", "receiver": chain.stranger}
    await sign(saver, chain, await saver.call("prepare_send", chain=31337, **payment))
    rows = await rows_of(saver)
    assert net(rows) == {symbol: it - start[symbol] for symbol, it in wallet(chain).items()}
    assert [it["kind"] for it in rows if it["kind"] != "gas"] == [
        *("deposit", "deposit", "exit", "exit", "deposit", "claim"),
        *("swap", "deposit", "swap", "payment"),
    ]
    assert (rows[-1]["usd"], rows[-1]["counterparty"]) == ("30", chain.stranger)
    koinly = await rows_of(saver, layout="koinly")
    assert {it["Tag"] for it in koinly} == {"liquidity in", "liquidity out", "reward", "cost", ""}
    lone = [it["Sent Amount"] for it in koinly if it["Tag"] == "cost"]
    fees = sum(units(it, 18) for it in (*lone, *(it["Fee Amount"] or "0" for it in koinly)))
    assert fees == start["ETH"] - wallet(chain)["ETH"] - ETHER // 100


async def test_the_cost_of_leaving_is_a_fee_where_the_price_was_seen(saver, chain, owner):
    pool = chain.addresses.usd_pool
    shares = hold_shares(chain, 1000 * USDC)
    chain.send(pool, "setExitCostBps(uint256)", 50)
    wait(saver, chain, DAY)
    await saver.call("get_positions")
    before, cash = worth(chain, pool), chain.balance(chain.addresses.usdc, owner)
    chain.send(pool, "redeem(uint256,address,address)", shares, owner, owner, sender=owner)
    paid = chain.balance(chain.addresses.usdc, owner) - cash
    found = figures(await saver.call("get_earnings"), "sbUSD")
    assert found["fees"] == before - paid > 4 * USDC
    assert (found["yield"], found["fees_in_yield"]) == (before - 1000 * USDC, 1)


async def test_a_harvest_just_before_a_deposit_is_no_fee_and_no_yield(saver, chain):
    await saver.call("get_positions")
    chain.move_price(chain.addresses.usd_pool, 100)
    hold_shares(chain, 5000 * USDC)
    found = figures(await saver.call("get_earnings"), "sbUSD")
    assert found["fees"] <= 1
    assert abs(found["yield"]) <= 1
