"""Exits from an Autopool whose previews revert, and the words for what its router refuses."""

from planner.chains.evm.abi.erc4626 import PREVIEW_REDEEM, PREVIEW_WITHDRAW
from planner.venues.autopools.abi import ERRORS, ROUTES_RESULT
from tests.planner.venues.autopools.envelopes import (
    USDC,
    assert_as_promised,
    hold_shares,
    levels,
    sign,
)
from tests.sandbox import real_autopools


def break_exit_previews(proxy):
    """Swaps their selectors for one that the pool lacks."""

    def call(params):
        data = params[0]["data"]
        for preview in (PREVIEW_REDEEM, PREVIEW_WITHDRAW):
            data = data.replace(preview.selector.hex(), "ffffffff")
        return proxy.forward("eth_call", [params[0] | {"data": data}, *params[1:]])

    proxy.overrides["eth_call"] = call


async def test_an_exit_is_quoted_by_a_dry_run_when_its_preview_reverts(
    start_agent, new_proxy, chain
):
    at, proxy = chain.addresses, new_proxy()
    break_exit_previews(proxy)
    agent = await start_agent(WETINK_RPC_31337=proxy.url)
    chain.send(at.usd_pool, "setExitCostBps(uint256)", 30)

    hold_shares(chain, 100 * USDC)
    await assert_as_promised(agent, chain, await agent.withdraw(amount="40"))
    await sign(agent, chain, await agent.deposit())
    await assert_as_promised(agent, chain, await agent.withdraw(shares="500"))

    chain.send(at.usd_pool, "setPaused(bool)", True)
    assert levels(await agent.withdraw(shares="1"))["no_quote"] == "halt"


def test_every_error_of_the_router_has_words():
    raised = real_autopools.ERRORS["Router"].keys() - {ROUTES_RESULT.signature}
    assert raised - ERRORS.keys() == set()
