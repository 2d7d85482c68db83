"""The pools that the sandbox opens, and their levers."""

import pytest

from planner.venues.uniswap.paths import Hop, pool_of
from sandbox.world import start_sandbox


def test_both_chains_have_stocked_pools_and_one_holds_the_markets_collateral(tmp_path):
    with start_sandbox(tmp_path) as sandbox:
        for chain in sandbox.chains:
            at = chain.addresses
            pairs = [(at.usdc, other) for other in (at.weth, at.dai, at.bridged_usdc)]
            for token, other in (*pairs, (at.reward_token, at.weth)):
                [(fee, pool)] = chain.uniswap.pools(token, other).items()
                assert pool == pool_of(chain.uniswap.factory, Hop(token, fee, other))
                assert chain.balance(token, pool) > 0 < chain.balance(other, pool)
        chain = sandbox.markets.chain
        assert chain.uniswap.pools(chain.addresses.usdc, sandbox.markets.contracts.collateral)
        assert len({each.uniswap.router for each in sandbox.chains}) == 2


@pytest.mark.parametrize("bps", [250, -250])
def test_a_price_moves_by_what_was_asked(chain, bps):
    token0, token1 = sorted((chain.addresses.usdc, chain.addresses.weth), key=str.lower)
    [pool] = chain.uniswap.pools(token0, token1).values()
    start = chain.call(pool, "slot0()")
    chain.uniswap.move_price(token0, token1, bps)
    assert (chain.call(pool, "slot0()") / start) ** 2 == pytest.approx(1 + bps / 10_000)
    chain.uniswap.move_price(token1, token0, bps)
    assert chain.call(pool, "slot0()") == pytest.approx(start)
