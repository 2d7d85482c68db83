"""An order has no dry run, so the exchange's pauses are read before one is signed."""

import pytest

from tests.planner.venues.erc4626.plain_vaults import halt
from tests.planner.venues.polymarket.stories import funded, order


@pytest.mark.parametrize("paused", ["exchange", "wallet"])
async def test_no_order_is_signed_that_the_exchange_would_refuse(market_agent, polymarket, paused):
    chain, exchange, wallet = polymarket.chain, polymarket.levers.at.exchange, funded(polymarket)
    if paused == "exchange":
        chain.send(exchange, "setPaused(bool)", True)
    else:
        chain.rpc("anvil_impersonateAccount", wallet)
        chain.rpc("anvil_setBalance", wallet, hex(10**18))
        chain.send(exchange, "pauseUser()", sender=wallet)
        chain.rpc("anvil_stopImpersonatingAccount", wallet)
    plan = await market_agent.call("prepare_order", **order(amount="10"))
    assert (halt(plan)[0], plan["steps"]) == ("trading_paused", [])
