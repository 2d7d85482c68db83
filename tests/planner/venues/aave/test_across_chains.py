"""Aave at both ends of a bridge."""

from sandbox.aave import Aave
from tests.planner.products.routes.stories import sign, wallet
from tests.planner.venues.aave.stories import USDC, debtor, raw, said, saver, supplied


async def test_a_route_and_a_cash_out_cross_chains(
    bridge, bridge_world, start_bridge_agent, tmp_path
):
    source, destination = bridge.source, bridge.destination
    here, there, config = Aave(source), Aave(destination), tmp_path / "aave.toml"
    text = here.listed_in(there.listed_in(bridge_world.config.read_text("utf-8")))
    config.write_text(text, "utf-8")
    agent = await start_bridge_agent(WETINK_CONFIG=str(config))
    ask = {"chain": 31337, "to_chain": 31338, "from_vault": "aUSDC", "amount": "max"}

    saver(here, source, 1_000 * USDC)
    before, plan = wallet(bridge), await agent.call("prepare_move", to_vault="aUSDC", **ask)
    assert set(said(plan).values()) == {"info"}
    here.pay_interest(source.addresses.usdc, 1)
    await sign(agent, bridge, plan)
    report = await agent.status(plan)
    arrived = raw(report["moved"][-1]["actual"])
    assert (report["status"], supplied(here, source)) == ("confirmed", 0)
    assert wallet(bridge) == before
    assert abs(supplied(there, destination) - arrived) <= 2
    assert arrived >= raw(plan["effects"][-1]["at_least"]) > 990 * USDC

    saver(here, source, 500 * USDC)
    before, plan = wallet(bridge), await agent.call("prepare_cash_out", **ask)
    here.pay_interest(source.addresses.usdc, 1)
    await sign(agent, bridge, plan)
    after = wallet(bridge)
    assert (supplied(here, source), after[0]) == (0, before[0])
    assert after[3] - before[3] >= raw(plan["effects"][-1]["at_least"]) > 495 * USDC

    debtor(here, source)
    for tool, more in (("prepare_cash_out", {}), ("prepare_move", {"to_vault": "aUSDC"})):
        plan = await agent.call(tool, **ask | more | {"amount": "3100"})
        assert said(plan)["health_factor_unsafe"] == "halt"
