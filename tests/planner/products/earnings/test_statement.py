"""Statements of bridges and trades, for several wallets, and from the terminal."""

import csv
import io
from functools import partial

from planner.products.earnings.layouts import as_csv
from planner.products.earnings.statement import Row, Statement
from planner.store.wallets import LinkedWallet
from planner.values import Token
from tests.planner.products.cash_out.stories import burned, usdc_of
from tests.planner.products.earnings.stories import figures, net, rows_of
from tests.planner.venues.autopools.envelopes import USDC, hold_shares
from tests.planner.venues.polymarket.stories import done, funded, order
from tests.wetink.command import run


async def test_a_bridge_is_a_row_on_each_chain(bridge_agent, bridge):
    chains = (bridge.source, bridge.destination)
    before = [usdc_of(each) for each in chains]
    plan, _ = await burned(bridge_agent, bridge)
    assert (await bridge_agent.outcome(plan))["status"] == "confirmed"
    rows = await rows_of(bridge_agent)
    for chain, had in zip(chains, before, strict=True):
        (row,) = [
            it for it in rows if (it["chain_id"], it["kind"]) == (str(chain.chain_id), "bridge")
        ]
        assert net([row])["USDC"] == (usdc_of(chain) - had) * 10**12
    assert (row["gas"], "Circle's fees" in row["description"]) == ("", True)


async def test_a_fill_is_a_trade_priced_by_its_cash(market_agent, polymarket):
    wallet, levers = funded(polymarket), polymarket.levers
    cash = levers.cash(wallet)
    await done(market_agent, polymarket.chain, "prepare_order", **order(amount="20"))
    rows = await rows_of(market_agent)
    assert {(it["kind"], it["price_source"], it["usd"] == it["sent"]) for it in rows} == {
        ("trade", "$1 peg", True)
    }
    assert net(rows) == {
        "pUSD": (levers.cash(wallet) - cash) * 10**12,
        rows[0]["received_symbol"]: levers.shares(wallet, "rain", "Yes") * 10**12,
    }


async def test_every_linked_wallet_or_the_one_named(start_agent, environment, chain, tmp_path):
    at, other = chain.addresses, chain.stranger
    hold_shares(chain, 100 * USDC, at.vault)
    chain.send(at.usdc, "approve(address,uint256)", at.vault, 7 * USDC, sender=other)
    chain.send(at.vault, "deposit(uint256,address)", 7 * USDC, other, sender=other)
    environment = environment | {"WETINK_OWNER": ""}
    agent = await start_agent(WETINK_OWNER="")
    context = agent.tool_context.context
    for name, address in (("main", chain.owner), ("rent", other)):
        await context.database.write(partial(context.wallets.link_in, address=address, name=name))
    both = await agent.call("get_earnings")
    assert [(it["wallet"], it["money_in"]) for it in both["positions"]] == [
        ("main", "100"),
        ("rent", "7"),
    ]
    assert both["total"]["money_in_usd"] == "107"
    assert (
        figures(await agent.call("get_earnings", wallet="rent"), "sbVault")["money_in"] == 7 * USDC
    )
    assert (await agent.refused("get_earnings", since="whenever"))["code"] == "invalid_period"

    arguments = ("statement", "--wallet", "rent", "--format", "koinly")
    status, out, errors = await run(*arguments, environment=environment)
    (row,) = csv.DictReader(io.StringIO(out))
    assert (status, errors, row["Sent Amount"], row["Net Worth Amount"]) == (0, "", "7", "7")


async def test_the_tool_is_small(agent):
    (tool,) = [it for it in (await agent.client.list_tools()).tools if it.name == "get_earnings"]
    listed = tool.model_dump_json(include={"name", "description", "input_schema"}, by_alias=True)
    assert len(listed.encode()) < 650


async def test_text_stays_text_in_a_spreadsheet(agent, owner):
    token = Token(address=owner, symbol='=HYPERLINK("x")', decimals=0)
    chain = agent.tool_context.context.chain(31337)
    wallet = LinkedWallet("+1", owner, default=True)
    row = Row(0, wallet, chain, "payment", "@sum;=1\n", sent=(token, None))
    for layout in ("csv", "koinly"):
        _, *lines = csv.reader(io.StringIO(as_csv(Statement([row], []), layout, ["-1"])))
        cells = [cell for line in lines for cell in line]
        assert {"unknown", '\'=HYPERLINK("x")'} <= set(cells)
        assert not [it for cell in cells for it in cell.split(";") if it.startswith(tuple("=+-@"))]
