"""Contracts that no config names, and that would keep a plain transfer for good."""

from tests.support.stories import codes


async def test_a_transfer_to_a_router_a_rewarder_or_the_minter_halts(agent, chain):
    at = chain.addresses
    chain.add_extra_reward(at.eth_rewarder)
    (extra,) = chain.call(at.eth_rewarder, "extraRewards()", returns="address[]")
    successor = chain.set_rewarder(at.usd_pool)

    async def send(receiver):
        here = {"chain": chain.chain_id, "to_chain": chain.chain_id}
        return await agent.call("prepare_cash_out", amount="5", receiver=receiver, **here)

    for receiver, name in (
        (at.router, "router"),
        (at.usd_rewarder, "rewarder"),
        (successor, "rewarder"),
        (extra, "rewarder"),
        (at.minter, "minter"),
    ):
        plan = await send(receiver)
        assert (plan["status"], codes(plan)) == ("halted", ["receiver_unsafe"])
        assert name in plan["warnings"][0]["message"]
    assert codes(await send(chain.stranger)) == ["receiver_not_owner"]
